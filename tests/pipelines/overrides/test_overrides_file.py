import io
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import UsageError
from pipelines.model.video import Price, Restriction
from pipelines.overrides import load_overrides
from pipelines.tables import tables_in

CLEAN = 'page,title,expiration_date,allowed_countries\n/w/a,São João,2030-01-25,"US, CA"\n'
VALUES = {
    "title": "São João",
    "expiration_date": "2030-01-25",
    "restriction": Restriction("allow", ["US", "CA"]),
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("overrides") / "rights.csv"

    def load(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_overrides([path])

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r").encode("cp1252"),
        "URL\tName\tExpires\tCountries\n/w/a\tSão João\t25-Jan-30\tus ca\n".encode("utf-16"),
        "sep=;\nLoc;TITLE;Expiry date (UTC);Allow\n/w/a;São João;25.01.2030;USA, Canada\n",
        "Rights, by page;;\n\n;;;;\n;Page URL;Video title;End date;Territories;Notes\n"
        '\n; /w/a ;São João;1/25/2030 0:00;"US;CA";ask Ana\n;;;;;\n',
        "page|title|expires|restriction\n# a remark\n/w/a|São João|47508|Allow: US CA",
        'page,title,expires,allow,deny\n/w/a,São João,"January 25, 2030",US CA MX,Mexico\n',
    ],
)
def test_a_file_as_people_save_it(load, content):
    overrides = load(content)
    assert [(row.page, row.values) for row in overrides.rows] == [("/w/a", VALUES)]


@pytest.mark.parametrize(
    ("other", "meant"), [("25/12/2030", "2030-02-01"), ("12/25/2030", "2030-01-02")]
)
def test_the_column_settles_an_ambiguous_date(load, other, meant):
    rows = load(f"page,expires\n/a,01/02/2030\n/b,{other}\n").rows
    assert [row.values["expiration_date"] for row in rows] == [meant, "2030-12-25"]


def test_cells_of_every_kind(load):
    [row] = load(
        "video;price;platform;rating;live;duration;tags;views;uploader;title\n"
        "abc;2,99 € rent, 9 USD;deny TV;4,5;WAHR;4:05;a, b;1.234;(none);'=1+1\n"
    ).rows
    assert row.values == {
        "price": (Price("2.99", "EUR", "rent"), Price("9", "USD")),
        "platform": Restriction("deny", ["tv"]),
        "rating": 4.5,
        "live": True,
        "duration": 245,
        "tag": ("a", "b"),
        "view_count": 1234,
        "uploader": None,
        "title": "=1+1",
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "page,expires\n\n/a,01/02/2030\n",
            "line 3: .*'01/02/2030' could be 2030-02-01 or 2030-01",
        ),
        ("page,expires\n/a,01/02/2030\n/b,13/1/2030\n/c,1/13/2030", "line 2: .*could be"),
        ("page,expires\n/a,31-Dec-99\n", "line 2: .*could be in 1999 or 2099"),
        ("page,expires\n/a,soon\n", "line 2: expiration_date 'soon' cannot be read"),
        ("page,allow\n/a,US Narnia\n", "line 2: .*Narnia.*ISO codes"),
        ("page,restriction\n/a,US CA\n", "allow or deny"),
        ("page,allow,deny\n/a,US,US\n", "no country"),
        ("page,duration\n/a,9:00:01\n", "28800"),
        ("page,duration\n/a,1:02:03\n/b,04:05:00\n", "line 3.* 4h5m or 4m5s"),
        ("page,duration\n/a,44:30:00\n", "44h30m or 44m30s"),
        ("page,duration\n/a,00:30:00\n", "0h30m or 0m30s"),
        ("page,duration\n/a,4:05:00 AM\n", "time of day"),
        ("page;duration\n/a;0,520833333\n", "time of day"),
        ("page,duration\n/a,1.854166667\n", "time of day"),
        ("page,thumbnail\n/a,C:\\pictures\\a.jpg\n", "a URL"),
        ("page,title\n/a,Knots, hitches\n", "line 2 has more cells"),
        ('page,title\n/a,"Knots\n/b,Hitches\n', "line 2: .*quotation marks"),
        ("page,title\n,Knots\n", "line 2 names no page"),
        ("page,title\n/a,(none)\n", "cannot be removed"),
        ("page,exclude,include\n/a,x,x\n", "both excludes and includes"),
        ("page,expirey\n/a,2030-01-01\n", "Did you mean expiration_date"),
        ("page,title,name\n", "both mean title"),
        ("/a,Knots\n", "no header row"),
        ("", "no header row"),
        (b"PK\x03\x04\x14\x00", "cannot be unzipped"),
        ("page,title\n/a,#N/A\n", "line 2: title is #N/A, a spreadsheet's error"),
        ("page,title\n#REF!,Knots\n", "page is #REF!"),
        ("page;tags\n/a;#WERT!\n", "tag is #WERT!"),
        ("page;title\n/a;#Н/Д\n", "spreadsheet's error"),  # noqa: RUF001
        ("page,title\n/a,Err:502\n", "spreadsheet's error"),
        ("page,blocked\n/a,No\n", "line 2: 'blocked' is a column of countries.*NO, write its"),
        ("page,blocked\n/a,NO\n/b,NO\n", "column of countries"),
        ("page,countries\n/a,US\n/b,n.a.\n", "line 3: .*country NA"),
        ("page,allow\n/a,Sí\n", "country SI"),
        ("page,Countries (embargo)\n/a,US\n", "'embargo' is not understood"),
        ("page,Restricted countries\n/a,US\n", "allowed_countries or denied_countries"),
        ("page,Expires (yy/mm/dd)\n/a,30/01/02\n", "not understood"),
        ("URL (staging),title\n/a,Knots\n", "'staging' is not understood"),
        ("page,Price (cents)\n/a,399 USD\n", "'cents' is not understood"),
        ("page,Title (French)\n/a,Nœuds\n", "'french' is not understood"),
        ("page,published\n/a,2567-03-01\n", "year 2567.*another calendar"),
        ("page,expires\n/a,1403/05/12\n", "year 1403"),
        ("page,title\n^/(a,Knots\n", "line 2: .*regular expression"),
        ("page,title\n/a,Größe und Maße\n".encode() + b"/b,Caf\xe9", "encoding cannot be told"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, content, message):
    with pytest.raises(UsageError, match=message):
        load(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.csv: No such file"):
        load_overrides([tmp_path / "absent.csv"])


def test_an_unknown_column_is_reported(load):
    [fault] = load("page,title,Budget,Notes\n").unmatched()
    assert (fault.rule, fault.value) == ("override-column-ignored", "Budget")


def test_rules_take_the_same_keys_with_native_values():
    rule = {"page": "/w/*", "name": "São João", "expires": date(2030, 1, 25), "allow": ["US", "CA"]}
    assert load_overrides([], [rule]).rows[0].values == VALUES
    with pytest.raises(UsageError, match=r"override\]\] 1 .*'exclud'.*exclude"):
        load_overrides([], [{"page": "/a", "exclud": True}])


@given(st.binary(max_size=40) | st.text('/,;"\n\r\0 019:.-aUS(€', max_size=40).map(str.encode))
def test_any_content_is_read_or_refused(load, content):
    try:
        rows = load(b"page,expires,price,allow,duration,thumbnail\n" + content).rows
    except UsageError as error:
        assert "rights.csv" in str(error)
    else:
        assert all(row.page for row in rows)


def test_whole_minutes_are_read_where_no_spreadsheet_can_have_made_them(load):
    settled = load("page,duration\n/a,01:30:00\n/b,00:44:30\n/c,4h5m\n/d,0m30s\n").rows
    assert [row.values["duration"] for row in settled] == [5400, 2670, 14700, 30]
    (rule,) = load_overrides([], [{"page": "/a", "duration": "1:30:00"}]).rows
    assert rule.values == {"duration": 5400}


@pytest.mark.parametrize(
    ("heading", "cell", "values"),
    [
        ("Countries (blocked)", "US", {"restriction": Restriction("deny", ["US"])}),
        ("Territories [not available]", "US", {"restriction": Restriction("deny", ["US"])}),
        ("Allowed countries (ISO codes)", "NO", {"restriction": Restriction("allow", ["NO"])}),
        ("Platforms (blocked)", "tv", {"platform": Restriction("deny", ["tv"])}),
        ("Duration (minutes)", "0.5", {"duration": 30}),
        ("Duration (minutes)", "4:05", {"duration": 245}),
        ("Length in mins", "4", {"duration": 240}),
        ("duration_ms", '"245,000"', {"duration": 245}),
        ("Duration (s)", '"1,200"', {"duration": 1200}),
        ("Duration (hours)", "1:30", {"duration": 5400}),
        ("Duration (mm:ss)", "04:05:00", {"duration": 245}),
        ("Duration (hh:mm:ss)", "01:30:00", {"duration": 5400}),
        ("File size (MB)", "2.5", {"file_size": 2_500_000}),
        ("Views (thousands)", "1.2", {"view_count": 1200}),
        ("Rating (out of 10)", "4", {"rating": 2}),
        ("Rating %", "90", {"rating": 4.5}),
        ("Price (€)", "3.99 rent", {"price": (Price("3.99", "EUR", "rent"),)}),
        ("Price USD", "3 GBP; 4", {"price": (Price("3", "GBP"), Price("4", "USD"))}),
        ("Expires (mm/dd/yyyy)", "01/02/2030", {"expiration_date": "2030-01-02"}),
        ("End (dd/mm/yy, CET)", "1/2/30 18:00", {"expiration_date": "2030-02-01T18:00:00+01:00"}),
        ("Expiry (UTC)", "2030-02-01 18:00", {"expiration_date": "2030-02-01T18:00:00Z"}),
        ("Expires", "9999-12-31", {"expiration_date": "9999-12-31"}),
        ("URL (thumbnail)", "/t/a.jpg", {"thumbnail_loc": "/t/a.jpg"}),
        ("Author URL", "/about", {"uploader_info": "/about"}),
        ("Title (max 100 characters)*", "#1 knot", {"title": "#1 knot"}),
        ("Tag(s)", "#TBT", {"tag": ("#TBT",)}),
        ("Live (Y/N)", "N", {"live": False}),
    ],
)
def test_every_word_of_a_heading_counts(load, heading, cell, values):
    overrides = load(f'page,"{heading}"\n/a,{cell}\n')
    assert [row.values for row in overrides.rows] == [values]


@pytest.mark.parametrize(
    "heading",
    ["Title (old)", "Title length", "Live date", "Page date", "Page name", "Video format"],
)
def test_a_heading_with_other_words_is_another_column(load, heading):
    overrides = load(f"page,title,live,{heading}\n/a,New,no,5\n")
    assert overrides.rows[0].values == {"title": "New", "live": False}
    assert overrides.unmatched()[0].value == heading


def test_rows_that_start_with_a_hash(load):
    overrides = load('title,page\n"#Knots, day 1",/a\n#2 knot,/b\n#Off,/c\n# a remark\n')
    assert [row.values["title"] for row in overrides.rows] == ["#Knots, day 1", "#2 knot"]
    skipped = overrides.unmatched()[0]
    assert (skipped.rule, skipped.value[-6:]) == ("override-row-skipped", "line 4")
    assert load("page,title\n#/a,Off\n").unmatched() == []


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1252", "Café"),
        ("cp1250", "Jak zawiązać węzeł żeglarski"),
        ("mac_roman", "Größe und Maße für Anfänger"),
        ("gbk", "如何打称人结"),
        ("utf-8", "é"),
    ],
)
def test_one_accented_title_among_many(load, encoding, title):
    rows = "".join(f"/w/{number},Knot {number}\r\n" for number in range(500))
    assert (
        load(f"page,title\r\n{rows}/a,{title}".encode(encoding)).rows[-1].values["title"] == title
    )


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp932", "もやい結びの結び方"),
        ("cp1251", "Видео"),
        ("mac_roman", "It\u2019s “new” — €5"),
    ],
)
def test_a_title_too_short_to_show_its_encoding_is_never_misread(load, encoding, title):
    # Which of these chardet can tell differs between its releases.
    try:
        result = load(f"page,title\r\n/a,{title}\r\n".encode(encoding)).rows[0].values["title"]
    except UsageError as error:
        result = str(error)
    assert result == title or "encoding cannot be told" in result


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"Tab {number}")
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_workbook_gives_what_its_cells_show(load):
    rows = [
        ["Rights"],
        [],
        [None, "Video", "Title", "Expires", "Published (UTC)", "Duration", "Live", "Countries"],
        [None, 700000001, 1984, date(2030, 1, 2), datetime(2020, 3, 4, 5, 6), 245, False, "US"],
        [None, "b", None, datetime(2030, 1, 2), None, time(0, 4, 5)],
        [None, "c", None, None, None, timedelta(hours=1, minutes=30)],
    ]

    def change(book):
        book["Tab 1"].merge_cells("H4:H5")
        book["Tab 2"].sheet_state = "hidden"

    first, second, third = load(workbook([["Read me"]], rows, rows, change=change)).rows
    assert (first.video, first.where[-19:]) == ("700000001", "sheet 'Tab 1' row 4")
    shared = {
        "expiration_date": "2030-01-02",
        "duration": 245,
        "restriction": Restriction("allow", ["US"]),
    }
    own = {"title": "1984", "publication_date": "2020-03-04T05:06:00Z", "live": False}
    assert (first.values, second.values, third.values) == (shared | own, shared, {"duration": 5400})


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[["page", "title"], ["/a", "#N/A"]]], "row 2: title is #N/A"),
        ([[["page", "duration"], ["/a", time(4, 5)]]], "4h5m or 4m5s"),
        ([[["page", "title"]], [["page", "exclude"]]], "sheets 'Tab 0' and 'Tab 1'"),
        ([[["Read me"]]], "no header row"),
    ],
)
def test_a_bad_workbook_is_refused_with_its_cause(load, sheets, message):
    with pytest.raises(UsageError, match=message):
        load(workbook(*sheets))


@pytest.mark.parametrize("encoding", ["iso-8859-2", "cp1250"])
def test_two_encodings_of_one_alphabet_are_told_apart(encoding):
    titles = ["Jak zawiązać węzeł ratowniczy", "Świeże źródła i śnieżne łąki", "Wiązanie łodzi"]
    [table] = tables_in("\n".join(titles).encode(encoding), "titles.csv")
    assert [line.cells[0] for line in table.lines] == titles
