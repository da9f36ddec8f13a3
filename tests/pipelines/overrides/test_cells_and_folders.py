"""Overrides that come in several files, in the wrong kind of file, or in formatted cells."""

import gzip

import pytest

from pipelines.errors import UsageError
from pipelines.model.video import Price
from pipelines.overrides import load_overrides
from tests.support.files import ods, ods_cell, saved, xlsx, zipped
from tests.support.pages import MP4, png, urlset

RIGHTS, TITLES = "page,exclude\n/a,yes\n", "page;title\n/b;Reef knot\n"
STILL = "https://cdn.knots.example/still.jpg"
ODS_FORMULA = (
    f'table:formula="of:=HYPERLINK(&quot;{STILL}&quot;;&quot;a.jpg&quot;)" '
    'office:value-type="string" office:string-value="a.jpg"'
)


@pytest.fixture
def read(tmp_path):
    def run(*contents):
        paths = [saved(tmp_path / str(number), each) for number, each in enumerate(contents)]
        return load_overrides(paths).rows

    return run


def one_cell(heading, cell):
    return [["page", heading], ["/a", cell]]


@pytest.mark.parametrize(
    "contents",
    [
        [RIGHTS, TITLES],
        [zipped({"a.csv": RIGHTS, "in/b.csv": TITLES, "__MACOSX/._a.csv": b"\0\5\x16\7"})],
        [zipped({"a.zip": zipped({"a.csv": RIGHTS}), "b.csv": TITLES.encode("utf-16")})],
        [{"a.csv": RIGHTS, "in/b.zip": zipped({"b.csv": TITLES}), "~$a.xlsx": "locked"}],
        [{"a.csv": RIGHTS, "b.csv": TITLES, ".trash/a.csv": "page,include\n/a,yes\n"}],
    ],
    ids=["two files", "zip", "nested zip", "folder", "hidden folder"],
)
def test_every_file_counts(read, contents):
    rows = [(row.page, row.listed, row.values) for row in read(*contents)]
    assert rows == [("/a", False, {}), ("/b", None, {"title": "Reef knot"})]


WRONG_KINDS = {
    "a video": MP4,
    "a document": zipped({"[Content_Types].xml": "<Types/>", "word/document.xml": "<document/>"}),
    "a list of URLs": "https://knots.example/a\n/b\n",
    "a picture": png(),
    "an archive that is not a zip": gzip.compress(RIGHTS.encode()),
    "a sitemap or a feed": urlset("https://knots.example/a"),
    "a web page": "<!-- Export --><table><tr><td>page<td>title".encode("utf-16"),
    "a report of clicks": "Page,Clicks,Impressions,CTR\n/a,12,480,2.5%\n",
}


@pytest.mark.parametrize("kind", WRONG_KINDS)
def test_another_kind_of_file_is_named(read, kind):
    with pytest.raises(UsageError, match=f"seems to be {kind}"):
        read(WRONG_KINDS[kind])


CELLS = {
    "percentage": (xlsx(one_cell("rating", 0.7), {"B2": "0.0%"}), {"rating": 3.5}),
    "ods percentage": (
        ods(
            one_cell(
                "rating", ods_cell("70,0 %", 'office:value-type="percentage" office:value="0.7"')
            )
        ),
        {"rating": 3.5},
    ),
    "link": (xlsx(one_cell("thumbnail", "Open"), links={"B2": STILL}), {"thumbnail_loc": STILL}),
    "linked title": (xlsx(one_cell("title", "Reef"), links={"B2": STILL}), {"title": "Reef"}),
    "retyped link": (
        xlsx(one_cell("thumbnail", "/new.jpg"), links={"B2": STILL}),
        {"thumbnail_loc": "/new.jpg"},
    ),
    "formula": (
        xlsx(one_cell("thumbnail", f'=HYPERLINK("{STILL}","still")')),
        {"thumbnail_loc": STILL},
    ),
    "ods link": (
        ods(one_cell("thumbnail", ods_cell(f'<text:a xlink:href="{STILL}">Open</text:a>'))),
        {"thumbnail_loc": STILL},
    ),
    "ods formula": (
        ods(one_cell("thumbnail", ods_cell("a.jpg", ODS_FORMULA))),
        {"thumbnail_loc": STILL},
    ),
    "formula in a CSV file": (
        f'page\tthumbnail\n/a\t=HYPERLINK("{STILL}";"still")\n',
        {"thumbnail_loc": STILL},
    ),
    "label cut short": (
        xlsx(one_cell("thumbnail", "https://cdn.kno…"), links={"B2": STILL}),
        {"thumbnail_loc": STILL},
    ),
    "link within a text": (
        ods(one_cell("title", ods_cell(f'A <text:a xlink:href="{STILL}">reef</text:a> knot'))),
        {"title": "A reef knot"},
    ),
    "currency": (
        xlsx(one_cell("price", 3.99), {"B2": "#,##0.00\\ [$€-407]"}),
        {"price": (Price("3.99", "EUR", "purchase"),)},
    ),
    "no expiry": ("page,expires\n/a,In perpetuity\n", {"expiration_date": None}),
}


@pytest.mark.parametrize("case", CELLS)
def test_a_cell_means_what_it_shows(read, case):
    content, values = CELLS[case]
    assert read(content)[0].values == values


def test_part_of_a_computed_link_is_not_taken_for_the_whole(read):
    formula = '=HYPERLINK("https://cdn.knots.example/"&C2,"a.jpg")'
    with pytest.raises(UsageError, match="a link that a formula computes"):
        read(xlsx(one_cell("thumbnail", formula), result="a.jpg"))


def test_ratings_that_may_be_shares_are_refused(read):
    with pytest.raises(UsageError, match="could be stars or a share"):
        read("page,rating\n/a,0.8\n/b,1\n")


def test_countries_may_be_joined_by_and(read):
    [row] = read('page,countries\n/a,"Peru, Trinidad and Tobago & Chile"\n')
    assert sorted(row.values["restriction"].values) == ["CL", "PE", "TT"]
