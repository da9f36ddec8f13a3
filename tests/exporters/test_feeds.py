import io
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from exporters.feeds import VideoSitemapExporter
from exporters.formats.rows import COLUMNS, video_record
from exporters.formats.video_items import entry_of
from pipelines.model.video import Price, Restriction
from tests.exporters.samples import SITE, entry, read, tree
from tests.support.reference import official_schema

SPIDER = """
from dataclasses import dataclass
from datetime import date
import scrapy

class Clip(scrapy.Item):
    loc, title, thumbnail_loc, player_loc = (scrapy.Field() for _ in range(4))

@dataclass
class Film:
    loc: str
    title: str
    thumbnail_loc: str
    content_loc: str
    publication_date: date

class Theirs(scrapy.Spider):
    name = "theirs"
    custom_settings = {
        "FEED_EXPORTERS": {
            "sitemap": "exporters.feeds.VideoSitemapExporter",
            "mrss": "exporters.feeds.MrssExporter",
        },
        "FEEDS": {"sitemap.xml": {"format": "sitemap"}, "feed.xml": {"format": "mrss"}},
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {
            "loc": response.urljoin("b"), "title": response.css("h1").get(), "duration": "04:05",
            "thumbnail_loc": "/b.jpg", "content_loc": "/b.mp4", "family_friendly": "False",
            "restriction": "deny USA CAN", "rating": "eleven",
        }
        yield Film(response.urljoin("a"), "Film", "/a.jpg", "/a.mp4", date(2024, 3, 5))
        again = response.urljoin("b")
        yield Clip(loc=again, title=["Clip"], thumbnail_loc="/c.jpg", player_loc="/c")
        yield {"loc": response.urljoin("d"), "title": "No picture", "content_loc": "/d.mp4"}
"""
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=150)


def test_another_project_can_name_the_exporters(site, tmp_path, vidmap):
    site["/"] = "<h1>Ropes &amp; <b>knots</b></h1>"
    (tmp_path / "theirs.py").write_text(SPIDER)
    command = [sys.executable, "-m", "scrapy", "runspider", "theirs.py", "-a", f"url={site.url}/"]
    log = subprocess.run(
        command, cwd=tmp_path, env=vidmap.env, capture_output=True, text=True
    ).stderr
    assert "no usable thumbnail_loc" in log and "left out 'eleven', as rating" in log
    for name in ("sitemap.xml", "feed.xml"):
        [film], [first, clip] = (page.videos for page in read(tmp_path / name))
        assert (film.publication_date, film.content_loc) == ("2024-03-05", f"{site.url}/a.mp4")
        assert (first.title, first.duration, first.family_friendly) == ("Ropes & knots", 245, False)
        assert (first.restriction, clip.title) == (Restriction("deny", ["US", "CA"]), "Clip")
    official_schema().assertValid(tree(tmp_path / "sitemap.xml"))


def test_vidmaps_own_json_is_an_item():
    page = entry(
        1,
        rating=4.5,
        view_count=0,
        tag=("a", "b"),
        restriction=Restriction("allow", ["US"]),
        platform=Restriction("deny", ["tv"]),
        uploader="Ann",
        uploader_info=f"{SITE}ann",
        live=True,
        price=(Price("2.50", "EUR", "rent"),),
        file_size=1000,
    )
    assert entry_of({"loc": page.loc, **video_record(page.videos[0])}) == (page, [])


@given(st.dictionaries(st.sampled_from(COLUMNS), SCALARS | st.lists(SCALARS, max_size=3)))
def test_any_values_give_a_valid_sitemap(values):
    complete = {"loc": f"{SITE}a", **video_record(entry(1).videos[0])}
    exporter = VideoSitemapExporter(file := io.BytesIO())
    exporter.export_item(complete | values)
    exporter.export_item(complete)
    exporter.finish_exporting()
    official_schema().assertValid(etree.fromstring(file.getvalue()))
