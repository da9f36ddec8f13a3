"""Audits of a store that is filled by hand, for cases that need no crawl."""

import json
from datetime import UTC, datetime
from urllib.parse import urljoin

from exporters.audit import audit
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import Candidate, Fields, PageVideo, Region, Sighting, Syntax
from pipelines.model.tasks import Kind, SitemapFile
from pipelines.model.video import Video
from pipelines.rules import Ignores
from pipelines.selection import Judge, Policy
from pipelines.store import Store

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
    seen = PageVideo([file.partition("://")[2]], [sighting], [Candidate(file, Syntax.ELEMENT)])
    return Page(f"{site}{folder}/{name}", Outcome.OK, 200, facts=PageFacts(), videos=[seen])


class StoredSite:
    def __init__(self, out, site=SITE):
        self.out = out
        self.site = site
        self.store = Store.open(None)
        self.store.runs.begin("audit")

    def put(self, *pages):
        for page in pages:
            self.store.pages.put(page)

    def sitemap(self, text="", path="video-sitemap.xml", status=200, fault=None):
        url = urljoin(self.site, path)
        id_ = self.store.tasks.id_of(Kind.SITEMAP, url)
        self.store.db.execute("UPDATE tasks SET named = 1 WHERE id = ?", (id_,))
        self.store.sitemaps.save(id_, SitemapFile(url, status, True, text.encode(), fault))

    def write_report(self, *ignore):
        policy = Policy(now=datetime.now(UTC), site=self.site)
        judge = Judge(self.store, policy)
        return audit(self.store, judge, self.out, self.site, Ignores(ignore))

    def audit(self, *ignore):
        self.write_report(*ignore)
        return json.loads((self.out / "audit.json").read_text(encoding="utf-8"))


def faults(findings):
    """Each error or warning as its rule and path."""
    return sorted(
        (finding["rule"], "/" + finding["url"].split("/", 3)[3])
        for finding in findings
        if finding["severity"] != "note"
    )
