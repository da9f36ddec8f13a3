"""Judge one page's HTML in this process, without checks."""

import json

from crawler.config.options import Options
from crawler.extract import extract
from crawler.run.judging import Judging
from pipelines.grouping.merge import merge
from pipelines.model.measurements import Measurements
from pipelines.model.page import Outcome, Page
from pipelines.store import Store
from pipelines.values.video_object import fields_of

SITE = "https://a.test"
TITLE = "Tying a bowline"


def judged(html, path="/bowline", checks=(), measured=None):
    """`checks` are the answers so far, each as a kind, a URL and a Check."""
    url, judging, store = SITE + path, Judging(Options()), Store.open(None)
    store.runs.begin("inspect")
    for check in checks:
        store.checks.put(*check)
    found = extract(html.encode(), url, "text/html; charset=utf-8", judging.providers)
    for sighting in found.sightings:
        sighting.fields = fields_of(sighting.raw, url)
    videos = merge(found.sightings, found.facts, url, judging.providers)
    page = Page(url, Outcome.OK, 200, facts=found.facts, videos=videos)
    try:
        judge = judging.judge(store, f"{SITE}/")
        if measured:
            judge.measurements = Measurements(players={url: measured})
        return judge.page(page)
    finally:
        store.close()


def obstacles(verdict):
    return [fault.rule for fault in verdict.obstacles]


def page(content, head="", after="", body="", heading=f"<h1>{TITLE}</h1>"):
    return (
        f'<!doctype html><html lang="en"><head><title>{TITLE}</title>{head}</head>'
        f"<body {body}><main>{heading}{content}</main>{after}</body></html>"
    )


def player(name="bowline"):
    return f'<video controls src="/v/{name}.mp4" poster="/t/{name}.jpg"></video>'


def prose(words, tag="p"):
    sentence = "The rope goes round the post and back through the loop. "
    return f"<{tag}>{sentence * 2}And then it holds.</{tag}>" * (words // 26)


def declared(kind, **properties):
    data = {"@context": "https://schema.org", "@type": kind, **properties}
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def video_object(file="bowline", **changes):
    properties = {
        "name": TITLE,
        "description": "How to tie a loop that will not slip.",
        "thumbnailUrl": f"/t/{file}.jpg",
        "contentUrl": f"/v/{file}.mp4",
        "uploadDate": "2024-03-05T10:00:00Z",
    }
    return declared("VideoObject", **properties | changes)


def meta(name, content):
    return f'<meta property="{name}" content="{content}">'
