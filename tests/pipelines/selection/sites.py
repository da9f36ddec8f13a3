"""Small sites, read from their HTML and judged, without a server."""

import json
from contextlib import closing

from crawler.extract import extract
from pipelines.dedupe import dedupe_page
from pipelines.model.crawl_items import PageItem
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import Kind, Task
from pipelines.normalise import normalise_page
from pipelines.selection import Judge, Policy
from pipelines.selectors import Selectors
from pipelines.store import Store
from pipelines.urls import absolute
from tests.pipelines.world import NOW, PROVIDERS, SITE


def html(body, title="Boatyard", head=""):
    return f'<!doctype html><html lang="en"><head><title>{title}</title>{head}</head><body>{body}'


def post(title, body, head=""):
    return html(f"<main><h1>{title}</h1>{body}</main>", f"{title} - Boatyard", head)


def meta(name, content):
    return f'<meta {"property" if ":" in name else "name"}="{name}" content="{content}">'


def embed(number, attributes=""):
    return (
        f'<iframe src="https://www.youtube.com/embed/Kn0t_x9Qw{number:02}" {attributes}></iframe>'
    )


def clip(name, attributes=""):
    return f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png" {attributes}></video>'


def video_object(**properties):
    node = {"@context": "https://schema.org", "@type": "VideoObject", **properties}
    return f'<script type="application/ld+json">{json.dumps(node)}</script>'


def judged(pages, rules=()):
    """Each page with videos, by its path, and the faults of the settings."""
    selectors = Selectors(rules)
    with closing(Store.open(None)) as store:
        for path, text in pages.items():
            url = SITE + path
            found = extract(text.encode(), url, "text/html", PROVIDERS, selectors.for_page(url))
            page = Page(url, Outcome.OK, 200, facts=found.facts)
            item = PageItem(Task(0, Kind.PAGE, url), page, sightings=found.sightings)
            normalise_page(item)
            dedupe_page(item, PROVIDERS)
            targets = filter(None, (absolute(href, url) for href in found.links))
            links = {store.tasks.id_of(Kind.PAGE, target) for target in targets}
            store.pages.save(store.tasks.id_of(Kind.PAGE, url), page, links)
        judge = Judge(store, Policy(now=NOW, site=f"{SITE}/", selectors=selectors))
        results = {one.page.url.removeprefix(SITE): one for one in judge.pages()}
        return results, judge.unmatched_settings()


def listed(pages, rules=()):
    """The videos that each page lists, by its path."""
    entries = {path: one.entry() for path, one in judged(pages, rules)[0].items()}
    return {path: entry.videos for path, entry in entries.items() if entry}


def videos_on(text, rules=()):
    return listed({"/films": text}, rules).get("/films", [])


def rules_of(pages):
    results = judged(pages)[0].values()
    verdicts = [verdict for one in results for verdict in one.verdicts]
    return [fault.rule for one in (*results, *verdicts) for fault in one.faults]
