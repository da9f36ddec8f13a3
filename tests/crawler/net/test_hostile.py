import json
import resource
import time
import zlib
from collections import Counter
from itertools import repeat

from tests.support.pages import add_videos, links, page, urlset, video_page
from tests.support.server import Answer, redirect

MEMORY_CAP = 1500 * 2**20


def bomb(megabytes):
    zipper = zlib.compressobj(1, wbits=31)
    return b"".join(zipper.compress(bytes(2**20)) for _ in range(megabytes)) + zipper.flush()


def drip():
    for _ in range(300):
        yield b"<p>"
        time.sleep(0.1)


def test_each_hostile_page_costs_one_finding(crawl, site):
    good = add_videos(site, 3)
    deep_json = '{"@type":"VideoObject","a":' + "[" * 100_000 + "]" * 100_000 + "}"
    hostile = {
        "/endless": lambda hit: Answer(repeat(b"<p>more</p>" * 10_000, 5000)),
        "/drip": lambda hit: Answer(drip()),
        "/bomb": Answer(bomb(500), headers={"Content-Encoding": "gzip"}),
        "/not-gzip": Answer("<p>", headers={"Content-Encoding": "gzip"}),
        "/cut": Answer(
            video_page("cut"), headers={"Content-Length": "99999", "Connection": "close"}
        ),
        "/nested": page("<div>" * 200_000 + '<video src="/n.mp4">'),
        "/json": page(f'<script type="application/ld+json">{deep_json}</script>'),
        "/links": page("".join(f"<a href=#{n:x}>" for n in range(1_000_000))),
        "/loop-a": redirect("/loop-b"),
        "/chain/0": redirect("/chain/1"),
    }
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    site.routes |= hostile | {
        "/": page(links(*hostile, *good)),
        "/loop-b": redirect("/loop-a"),
        "/robots.txt": f"Sitemap: {site.url}/laughs.xml\nSitemap: {site.url}/bomb.xml.gz",
        "/laughs.xml": f'<!DOCTYPE u [<!ENTITY e0 "ha">{entities}]>{urlset("&e9;")}',
        "/bomb.xml.gz": bomb(500),
    }
    missing = site.fallback
    site.fallback = lambda hit: (
        redirect(f"/chain/{int(hit.path[7:]) + 1}") if hit.path.startswith("/chain/") else missing
    )

    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    assert list(crawl("--json", "--timeout", 8, preexec_fn=cap_memory)) == good
    found = Counter(
        each["url"].removeprefix(site.url) for each in json.loads(crawl.done.stdout)["findings"]
    )
    expected = [
        *(path for path in hostile if path != "/chain/0"),
        "/chain/10",
        "/laughs.xml",
        "/bomb.xml.gz",
    ]
    assert {path: found[path] for path in expected} == dict.fromkeys(expected, 1)


def test_a_sites_control_codes_do_not_reach_the_terminal(vidmap, site):
    site["/"] = page('<video controls src="/a.mp4" title="[red]\x1b[2J\x9b\x07 x"></video>')
    shown = vidmap("inspect", site.url, "--no-check").stdout
    assert "[red]" in shown
    assert not set(shown) & set("\x1b\x9b\x07")
