from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import UsageError
from pipelines.model.video import Price, Restriction
from pipelines.overrides import load_overrides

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
        return load_overrides(path)

    return load


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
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
        (b"PK\x03\x04\x14\x00", "workbook.*CSV UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(load, content, message):
    with pytest.raises(UsageError, match=message):
        load(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UsageError, match=r"absent\.csv: No such file"):
        load_overrides(tmp_path / "absent.csv")


def test_an_unknown_column_is_reported(load):
    [fault] = load("page,title,Budget,Notes\n").unmatched()
    assert (fault.rule, fault.value) == ("override-column-ignored", "Budget")


def test_rules_take_the_same_keys_with_native_values():
    rule = {"page": "/w/*", "name": "São João", "expires": date(2030, 1, 25), "allow": ["US", "CA"]}
    assert load_overrides(None, [rule]).rows[0].values == VALUES
    with pytest.raises(UsageError, match=r"override\]\] 1 .*'exclud'.*exclude"):
        load_overrides(None, [{"page": "/a", "exclud": True}])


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
    (rule,) = load_overrides(None, [{"page": "/a", "duration": "1:30:00"}]).rows
    assert rule.values == {"duration": 5400}
