import csv
import io
import json
from datetime import timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from exporters.formats import FORMATS
from exporters.formats.rows import csv_cell
from pipelines.model.video import Entry, Price, Restriction, Video
from pipelines.urls import absolute
from tests.exporters.samples import SITE, entry
from tests.support.reference import official_schema

LEGAL = st.characters(
    min_codepoint=32, exclude_categories=["Cs"], exclude_characters="\ufffe\uffff"
)
AWKWARD = st.sampled_from(["]]>", "&amp;", "<b>", "\r\n", "\t", '"', "=", "\u2028"])


def texts(limit):
    pieces = st.lists(LEGAL | AWKWARD, min_size=1, max_size=20)
    return pieces.map(lambda parts: "".join(parts)[:limit].strip()).filter(bool)


def restrictions(*values):
    listed = st.lists(st.sampled_from(values), min_size=1, unique=True)
    return st.builds(Restriction, st.sampled_from(["allow", "deny"]), listed)


URLS = texts(100).map(lambda path: absolute(SITE + path)).filter(bool)
ZONES = st.integers(-12, 12).map(lambda hours: timezone(timedelta(hours=hours)))
DATES = st.dates().map(str) | st.datetimes(timezones=ZONES).map(
    lambda moment: moment.isoformat(timespec="seconds")
)
SIZES = st.integers(1, 10**12)
PRICES = st.builds(
    Price, st.just("9.99"), st.just("EUR"), st.sampled_from(["rent", "purchase", "package"])
)
OPTIONAL = {
    "content_loc": URLS,
    "duration": st.integers(1, 28_800),
    "expiration_date": DATES,
    "rating": st.floats(0, 5).map(lambda rating: round(rating, 7)),
    "view_count": st.integers(0, 2**63 - 1),
    "publication_date": DATES,
    "family_friendly": st.booleans(),
    "restriction": restrictions("US", "CA", "DE"),
    "requires_subscription": st.booleans(),
    "platform": restrictions("web", "mobile", "tv"),
    "live": st.booleans(),
    "mime_type": st.just("video/mp4"),
}
FEED_SIZES = ("file_size", "width", "height", "thumbnail_width", "thumbnail_height")
VIDEOS = st.builds(
    Video,
    thumbnail_loc=URLS,
    title=texts(100),
    description=texts(2048),
    player_loc=URLS,
    uploader=texts(255),
    uploader_info=st.none() | URLS,
    tag=st.lists(texts(50), max_size=3).map(tuple),
    price=st.lists(PRICES, max_size=2).map(tuple),
    **{name: st.none() | values for name, values in OPTIONAL.items()},
    **dict.fromkeys(FEED_SIZES, st.none() | SIZES),
)
ENTRIES = st.builds(Entry, URLS, st.lists(VIDEOS, min_size=1, max_size=2), st.none() | DATES)


def written(name, entry):
    format = FORMATS[name]
    return (format.head(SITE) + format.render(entry) + format.tail).encode()


def read_back(name, entry):
    [found] = FORMATS[name].read(io.BytesIO(written(name, entry)))
    return found


def without(entry, **fields):
    return replace(entry, videos=[replace(video, **fields) for video in entry.videos])


@given(ENTRIES)
def test_any_values_give_a_schema_valid_sitemap(entry):
    official_schema().assertValid(etree.fromstring(written("sitemap", entry)))


@given(ENTRIES)
def test_a_sitemap_reads_back_the_same(entry):
    expected = without(entry, price=(), mime_type=None, **dict.fromkeys(FEED_SIZES))
    assert read_back("sitemap", entry) == expected


@given(ENTRIES)
def test_a_feed_reads_back_all_that_it_has_a_place_for(entry):
    entry = without(entry, platform=None, uploader_info=None, tag=("rope", "a & b"))
    expected = [
        replace(v, live=v.live or None, requires_subscription=v.requires_subscription or None)
        for v in entry.videos
    ]
    etree.fromstring(written("mrss", entry))
    assert read_back("mrss", entry).videos == expected


@given(ENTRIES)
def test_tables_read_back_the_same(entry):
    assert read_back("jsonl", entry) == entry
    assert len(written("jsonl", entry).decode().splitlines()) == len(entry.videos)
    entry = without(entry, tag=("rope", "sail"))
    if not any(
        text.startswith("'") for v in entry.videos for text in (v.title, v.description, v.uploader)
    ):
        assert read_back("csv", entry) == entry


@pytest.mark.parametrize("name", ["sitemap", "mrss"])
def test_characters_that_xml_forbids_are_dropped(name):
    root = etree.fromstring(written(name, entry(1, title="Rope\x08 work\x00\ud800\uffff")))
    assert root.findall(".//{*}title")[-1].text == "Rope work"


def test_feed_tags_stand_where_google_looks():
    page = entry(
        1,
        price=(Price("2.50", "EUR", "rent"),),
        restriction=Restriction("allow", ["US", "CA"]),
        publication_date="2024-03-05",
        expiration_date="2030-01-01",
        live=True,
    )
    item = etree.fromstring(written("mrss", page)).find("channel/item")
    assert item.findtext("pubDate") == "Tue, 05 Mar 2024 00:00:00 +0000"
    assert item.find("{*}content").get("medium") == "video"
    assert item.find("{*}content/{*}price").attrib == {
        "price": "2.50",
        "currency": "EUR",
        "type": "rent",
    }
    assert item.findtext("{*}restriction") == "us ca"
    assert item.findtext("{*}valid") == "start=2024-03-05; end=2030-01-01; scheme=W3C-DTF"
    assert item.findtext("{*}type") == "live-video"


def test_tables_are_named_by_the_tags():
    page = entry(1, title="=1+1", duration=65, tag=("a", "b"), live=False)
    record = json.loads(written("jsonl", page))
    [row] = csv.DictReader(io.StringIO(written("csv", page).decode("utf-8-sig")))
    columns = ("loc", "title", "duration", "tag", "live")
    assert [record[name] for name in columns] == [page.loc, "=1+1", 65, ["a", "b"], False]
    assert [row[name] for name in columns] == [page.loc, "'=1+1", "65", "a, b", "no"]


@pytest.mark.parametrize("formula", ["=1", "+1", "-1", "@A1", "\t1", "\r1", "  =1"])
def test_no_cell_is_a_formula(formula):
    assert csv_cell(formula) == f"'{formula}"


@given(ENTRIES)
def test_markup_reads_back_its_texts_and_urls_and_holds_no_tag(entry):
    def essentials(videos):
        return [(v.title, v.description, v.content_loc, v.player_loc, v.duration) for v in videos]

    assert essentials(read_back("jsonld", entry).videos) == essentials(entry.videos)
    assert b"<" not in written("jsonld", entry)


def guids(*videos):
    feed = etree.fromstring(written("mrss", Entry(f"{SITE}a", list(videos))))
    return [guid.text for guid in feed.iter("guid")]


def test_a_guid_outlasts_edits_signatures_and_neighbours():
    one, other = (Video(content_loc=f"{SITE}{name}.mp4", title="Knot") for name in "ab")
    signed = replace(one, title="New", content_loc=f"{SITE}a.mp4?Expires=1900000000&Signature=x")
    assert guids(other, signed)[1:] == guids(one) != guids(other)
    shared = [replace(video, player_loc=f"{SITE}player") for video in (one, other)]
    assert guids(*shared) == guids(one, other)
    assert len(set(guids(one, one))) == 2


def test_the_feeds_title_can_be_set():
    feed = FORMATS["mrss"].head(SITE, "Knots & <bends>") + FORMATS["mrss"].tail
    assert etree.fromstring(feed.encode()).findtext("channel/title") == "Knots & <bends>"
