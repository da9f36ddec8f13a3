import json
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.page.directives import apply_directives
from crawler.extract.syntaxes.literals import scopes_in, unquoted
from pipelines.model.page import PageFacts
from tests.crawler.extract.reading import listed, read

VIDEO = '<video src="/a.mp4"></video>'
PIECES = [*"<>\"'={}[]():,\\ \0\ud7ff", "<video ", "<iframe ", "<script>", "src=", "/a.mp4", VIDEO]


@pytest.mark.parametrize(
    ("html", "field", "value"),
    [
        ('<link rel="Canonical" href="/c">', "canonical", "https://example.com/c"),
        ('<body><link rel="canonical" href="/c">', "canonical", None),
        ('<link rel="canonical" hreflang="de" href="/c">', "canonical", None),
        ('<meta name="GoogleBot" content="NONE">', "noindex", True),
        ('<meta name="robots" content="max-image-preview: none">', "noindex", False),
        ('<meta http-equiv="refresh" content="0;url=/b">', "refresh", "https://example.com/b"),
        ('<meta http-equiv="refresh" content="30;url=/b">', "refresh", None),
        ("<title>Just a moment...</title>", "challenge", True),
        ('<p>Hi<script src="/cdn-cgi/challenge-platform/main.js"></script>', "challenge", False),
        ('<div id="root"></div><script src="/a.js"></script>', "script_built", True),
        ('<p>Hi<script src="/jwplayer.js"></script>', "unresolved_player", True),
        ('<iframe id="player" src="//example.org/album/1"></iframe>', "unresolved_player", False),
        ('<div id="player"></div><audio src="/a.mp3"></audio>', "unresolved_player", False),
        (f"<title>Knots - Example</title>{VIDEO}", "title", "Knots"),
        (f"<title>Knots - part 2</title>{VIDEO}", "title", "Knots - part 2"),
        (f'<h2><a href="/post">A post</a></h2>{VIDEO}', "listing", True),
        (f'<script type="application/ld+json">{{}}</script>{VIDEO}', "scriptless", True),
        (f'<script src="/a.js"></script>{VIDEO}', "scriptless", False),
        (f'<body onload="start()">{VIDEO}', "scriptless", False),
    ],
)
def test_facts(html, field, value):
    assert getattr(read(html).facts, field) == value


@pytest.mark.parametrize("filler", ["", "<i>word</i>" * 20_000], ids=["small", "large"])
def test_links(filler):
    found = read(f"""<base href="/b/"><link rel="alternate" hreflang="fr" href="/fr">
        <link rel="next" href="2"><link rel="sitemap" href="/s"><link rel="icon" href="i">
        <a href="?a&amp;b"></a>{filler}<a></a><area href="m"><iframe src="menu"></iframe>""")
    assert (found.base, found.feeds) == ("https://example.com/b/", ["/s"])
    assert found.links == ["?a&b", "m", "/fr", "2", "https://example.com/b/menu"]


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b'<meta charset="utf-8">\xff'])
def test_stray_bytes_cost_nothing_else(start):
    found = read(start + '<a href="/é">x</a><video title="Café" src="/a.mp4">'.encode())
    assert (found.links, found.sightings[0].raw["name"]) == (["/é"], "Café")


def test_header_directives_for_other_agents_do_not_count():
    facts = PageFacts()
    apply_directives("bingbot: noindex, googlebot: unavailable_after: 25 Jun 2030, nofollow", facts)
    assert (facts.noindex, facts.nofollow, facts.unavailable_after) == (False, True, "2030-06-25")


HOSTILE = {
    "nesting": "<div>" * 200_000,
    "links": '<a href="/x">x</a>' * 1_000_000,
    # A block that names no video is only checked for syntax, as deep as the interpreter allows.
    "json-ld": '<script type="application/ld+json">{"@type":"VideoObject","a":'
    + ("[" * 100_000 + "]" * 100_000 + "}</script>"),
    "data": "<script>" + '{"video":' * 100_000 + '"/a.mp4"</script>',
    "attributes": "<iframe " + " ".join(f"a{n}=1" for n in range(5_000)) + ">",
    "array": "<script>video = [" + '"/a.mp4",' * 30_000 + "]</script>",
    "videos": VIDEO * 5_000,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_page_costs_one_fault(name):
    facts = read(HOSTILE[name]).facts
    assert ([fault.rule for fault in facts.faults], facts.truncated) == (["page-too-large"], True)


@pytest.mark.parametrize("start", ["<font>x" * 5_000, "x" * 11_000_000], ids=["deep", "long"])
def test_extreme_but_real_pages_are_read_whole(start):
    assert listed(f"{start}</html>{VIDEO}") == ["https://example.com/a.mp4"]


def test_deeply_nested_microdata_is_read():
    item = '<div itemscope itemtype="VideoObject"><meta itemprop="contentUrl" content="/a.mp4">'
    assert listed(item + "<div itemprop=a itemscope>" * 1500) == ["https://example.com/a.mp4"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_markup_gives_only_web_addresses(html):
    assert all(url.startswith("http") for url in listed(html))


@given(st.text())
def test_json_strings_read_back(text):
    assert [unquoted(token) for _, token in next(scopes_in(json.dumps({"a": text}))).values] == [
        text
    ]


def test_a_control_character_in_a_name_costs_nothing():
    assert listed(f'<x\x01video a\x02="video">{VIDEO}') == ["https://example.com/a.mp4"]


@pytest.mark.parametrize("times_encoded", [1, 2])
def test_half_an_emoji_in_json_ld_can_be_stored(times_encoded):
    block = {
        "@type": ["VideoObject", "\udc00"],
        "name": "\U0001faa2 \ud83e",
        "contentUrl": "/a.mp4",
    }
    for _ in range(times_encoded):
        block = json.dumps(block)
    found = read(f'<script type="application/ld+json">{block}</script>')
    assert found.sightings[0].raw["name"] == "\U0001faa2 \ufffd"
    assert msgspec.json.encode(found)


def test_extruct_is_read_in_part_and_stays_importable():
    program = """
import sys, vidmap
html = '<script type="application/ld+json">{"@type":"VideoObject","contentUrl":"/a.mp4"}</script>'
assert vidmap.extract(html, "https://example.com/") and "rdflib" not in sys.modules
import extruct
assert extruct.extract(html, syntaxes=["json-ld"])["json-ld"] and extruct.jsonld
"""
    subprocess.run([sys.executable, "-c", program], check=True)
