from crawler.extract import extract
from pipelines.merge import merge
from pipelines.normalise import normalise
from pipelines.providers import Providers

PROVIDERS = Providers()
URL = "https://example.com/w/a"


def read(html, url=URL):
    return extract(html.encode() if isinstance(html, str) else html, url, "text/html", PROVIDERS)


def videos(html, url=URL, also=()):
    found = read(html, url)
    sightings = [*found.sightings, *also]
    for sighting in sightings:
        normalise(sighting, url)
    return merge(sightings, found.facts, url, PROVIDERS)


def listed(html, **options):
    """The best URL of each video that is not ignored."""
    return [(one.files or one.players)[0].url for one in videos(html, **options) if not one.ignored]
