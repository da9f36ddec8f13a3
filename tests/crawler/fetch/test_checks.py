"""Checks that need more than a response's first bytes: its headers, the whole image, the time."""

import io
import json
import random
import time

import pytest
from PIL import Image

from crawler import reactor
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import parse_target
from crawler.fetch.checker import Checker
from crawler.net.client import Client
from crawler.net.session import Session
from crawler.spiders.download import connect
from pipelines.model.tasks import Kind, Task
from tests.support.pages import MP4, png
from tests.support.server import Answer, redirect


@pytest.fixture
def check(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")

    def run(kind, response, **options):
        site["/file"] = response
        session = Session(Options(**options), parse_target(site.url), Scope(f"{site.url}/"))
        with connect(session) as fetch:
            checker = Checker(Client(fetch, session), session)
            return reactor.submit(checker.check(Task(0, kind, f"{site.url}/file"))).result()

    return run


def rule(item):
    return item.check.fault and item.check.fault.rule


def image(kind, clear_share):
    """Noise, so that the file is longer than the first request. Its lowest rows are transparent."""
    picture = Image.frombytes("RGB", (400, 300), random.Random(0).randbytes(400 * 300 * 3))
    picture.putalpha(255)
    picture.paste((0, 0, 0, 0), (0, round(300 * (1 - clear_share)), 400, 300))
    file = io.BytesIO()
    picture.save(file, kind, quality=90, speed=10)
    return file.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "GIF", "WEBP", "AVIF"])
@pytest.mark.parametrize(("share", "expected"), [(0.15, None), (0.25, "thumbnail-transparent")])
def test_a_fifth_of_a_thumbnail_may_be_transparent(check, kind, share, expected):
    assert rule(check(Kind.THUMBNAIL, image(kind, share))) == expected


def test_an_image_without_alpha_or_a_damaged_one_is_not_measured(check, site):
    assert rule(check(Kind.THUMBNAIL, png() + bytes(100_000))) is None
    assert site.paths().count("/file") == 1
    assert rule(check(Kind.THUMBNAIL, image("PNG", 1)[:60])) is None


@pytest.mark.parametrize(
    ("kind", "header", "options", "expected"),
    [
        (Kind.MEDIA, "noindex", {}, "media-noindex"),
        (Kind.MEDIA, "googlebot: none", {}, "media-noindex"),
        (Kind.MEDIA, "otherbot: noindex", {}, None),
        (Kind.MEDIA, "noindex, indexifembedded", {}, None),
        (Kind.MEDIA, "noindex", {"staging": True}, None),
        (Kind.THUMBNAIL, "NoIndex", {}, "thumbnail-noindex"),
    ],
)
def test_noindex_on_a_file(check, kind, header, options, expected):
    body = MP4 if kind is Kind.MEDIA else png()
    assert rule(check(kind, Answer(body, headers={"X-Robots-Tag": header}), **options)) == expected


def test_a_thumbnail_must_lead_where_both_googlebots_may_go(check, site):
    site["/robots.txt"] = (
        "User-agent: Googlebot\nDisallow: /t\nUser-agent: Googlebot-Image\nAllow: /"
    )
    site["/t.png"] = png()
    assert rule(check(Kind.THUMBNAIL, redirect("/t.png"))) == "thumbnail-blocked"


@pytest.mark.parametrize(("kind", "name"), [(Kind.THUMBNAIL, "thumbnail"), (Kind.MEDIA, "media")])
def test_a_url_that_its_bucket_denies_gives_way(check, kind, name):
    denial = "<?xml version='1.0'?>\n<Error><Code>AccessDenied</Code></Error>"
    item = check(kind, Answer(denial, 403))
    assert rule(item) == f"{name}-denied" and item.check.is_poor


@pytest.mark.parametrize(("hours_left", "hours_kept"), [(48, 24), (-1, 0), (2000, 168)])
def test_oembed_is_kept_for_half_the_life_of_its_thumbnail(check, hours_left, hours_kept):
    url = f"https://img.test/a.jpg?x-expires={int(time.time()) + hours_left * 3600}&x-signature=s"
    item = check(Kind.OEMBED, json.dumps({"title": "Knots", "thumbnail_url": url}))
    assert round(item.good_for / 3600) == hours_kept
