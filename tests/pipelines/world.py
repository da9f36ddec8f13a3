"""A stored site, built from observations, and what a judge makes of it."""

from datetime import UTC, datetime

from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import PageVideo, Region, Sighting, Syntax
from pipelines.model.video import UrlKind, VideoUrl
from pipelines.selection import Judge, Policy
from pipelines.store import Store
from pipelines.urls.identity import locate, ordered_keys
from pipelines.urls.providers import Providers
from pipelines.values.video_object import fields_of

SITE = "https://example.com"
NOW = datetime(2025, 6, 1, 12, tzinfo=UTC)
PROVIDERS = Providers()


def sighting(syntax=Syntax.ELEMENT, region=Region.MAIN, card=None, **raw):
    found = Sighting(syntax, region=region, card=card, raw=raw)
    found.fields = fields_of(raw, f"{SITE}/")
    return found


def markup(**raw):
    return sighting(Syntax.JSON_LD, Region.HEAD, **raw)


def video(urls, *sightings, region=Region.MAIN, **fields):
    """`urls` are its files and players; a bare word names a file."""
    urls = [url if "/" in url else f"/v/{url}.mp4" for url in urls.split()]
    places = [locate(url, PROVIDERS, f"{SITE}/") for url in urls]
    sightings = list(sightings) or [sighting(region=region)]
    seen = PageVideo(ordered_keys(places), sightings, **fields)
    for place in places:
        candidates = seen.files if place.kind is UrlKind.FILE else seen.players
        candidates.append(VideoUrl(place.url, sightings[0].syntax, place.signed))
        if place.provider:
            seen.provider = place.provider
            seen.derived_thumbnail, seen.oembed = place.thumbnail, place.oembed
    return seen


class World:
    def __init__(self):
        self.store = Store.open(None)

    def add(self, path, *videos, **stated):
        fields = {name: stated.pop(name) for name in Page.__struct_fields__ if name in stated}
        facts = PageFacts(**{"title": f"Page {path}", "image": f"{SITE}/logo.png"} | stated)
        fields = {"outcome": Outcome.OK, "status": 200} | fields
        page = Page(SITE + path, facts=facts, videos=list(videos), **fields)
        self.store.pages.put(page)
        return page

    def judge(self, **policy):
        return Judge(self.store, Policy(now=NOW, site=f"{SITE}/", providers=PROVIDERS, **policy))

    def verdict(self, *videos, **facts):
        """Of the first video of a page by itself."""
        return self.judge().page(self.add("/w/a", *videos, **facts)).verdicts[0]

    def reasons(self, name, **policy):
        """For each page that has the video, why it is not listed there."""
        return {
            judged.page.url.removeprefix(SITE): verdict.reason
            for judged in self.judge(**policy).pages()
            for verdict in judged.verdicts
            if any(name in key for key in verdict.seen.keys)
        }

    def listed(self, name, **policy):
        return [path for path, reason in self.reasons(name, **policy).items() if reason is None]
