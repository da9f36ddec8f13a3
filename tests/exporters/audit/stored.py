"""Audits of a store that is filled by hand, for cases that need no crawl."""

import json
from datetime import UTC, datetime
from urllib.parse import urljoin

from msgspec.structs import replace

from exporters.audit import Auditor
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import Fields, PageVideo, Region, Sighting, Syntax
from pipelines.model.tasks import Kind, SitemapFile
from pipelines.model.video import Video, VideoUrl
from pipelines.rules import Ignores
from pipelines.selection import Judge, Policy
from pipelines.store import Store
from pipelines.urls.identity import locate
from pipelines.urls.providers import Providers
from tests.exporters.validate.samples import entry

SITE = "https://example.com/"


def video_page(name, *, title=None, thumbnail=True, hidden=None, folder="w", site=SITE, **values):
    file = f"{site}v/{name}.mp4"
    sighting = Sighting(
        Syntax.ELEMENT,
        "video src",
        Region.MAIN,
        hidden,
        fields=Fields(
            Video(title=title or f"Knot {name}", **values),
            [f"{site}t/{name}.png"] if thumbnail else [],
        ),
    )
    seen = PageVideo([file.partition("://")[2]], [sighting], [VideoUrl(file, Syntax.ELEMENT)])
    return Page(f"{site}{folder}/{name}", Outcome.OK, 200, facts=PageFacts(), videos=[seen])


def hosted_page(name, player):
    page = video_page(name)
    found = locate(player, Providers())
    page.videos[0] = replace(page.videos[0], keys=[found.key], files=[], players=[found])
    return page


def listing(name, loc=None, more="", **tags):
    tags = {
        "thumbnail_loc": f"{SITE}t/{name}.png",
        "title": f"Knot {name}",
        "description": "Tie it.",
        "content_loc": f"{SITE}v/{name}.mp4",
    } | tags
    text = "".join(f"<video:{tag}>{value}</video:{tag}>\n" for tag, value in tags.items())
    return entry(text + more, loc or f"{SITE}w/{name}")


class StoredSite:
    def __init__(self, out, site=SITE):
        self.out = out
        self.site = site
        self.store = Store.open(None)
        self.store.runs.begin("audit")

    def put(self, *pages):
        for page in pages:
            self.store.pages.put(page)

    def sitemap(self, text="", path="video-sitemap.xml", status=200, fault=None, declared=True):
        url = urljoin(self.site, path)
        id_ = self.store.tasks.id_of(Kind.SITEMAP, url)
        self.store.db.execute("UPDATE tasks SET named = ? WHERE id = ?", (declared, id_))
        self.store.sitemaps.save(id_, SitemapFile(url, status, declared, text.encode(), fault))

    def write_report(self, *ignore, measurements=None, **options):
        policy = Policy(now=datetime.now(UTC), site=self.site)
        judge = Judge(self.store, policy)
        judge.measurements = measurements or judge.measurements
        return Auditor(self.store, judge, self.site, Ignores(ignore), **options).write(self.out)

    def audit(self, *ignore, **options):
        self.alarms = self.write_report(*ignore, **options).alarms.findings
        return json.loads((self.out / "audit.json").read_text(encoding="utf-8"))


def faults(findings):
    """Each error or warning as its rule and path."""
    return sorted(
        (finding["rule"], "/" + finding["url"].split("/", 3)[3])
        for finding in findings
        if finding["severity"] != "note"
    )
