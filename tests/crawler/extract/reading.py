from crawler.extract import extract
from pipelines.grouping.merge import merge
from pipelines.urls.providers import Providers
from pipelines.values.video_object import fields_of

PROVIDERS = Providers()
URL = "https://example.com/w/a"


def read(html, url=URL):
    return extract(html.encode() if isinstance(html, str) else html, url, "text/html", PROVIDERS)


def videos(html, url=URL, also=()):
    found = read(html, url)
    sightings = [*found.sightings, *also]
    for sighting in sightings:
        sighting.fields = fields_of(sighting.raw, url)
    return merge(sightings, found.facts, url, PROVIDERS)


def best_urls(found):
    return [(one.files or one.players)[0].url for one in found if not one.ignored]


def listed(html, **options):
    return best_urls(videos(html, **options))
