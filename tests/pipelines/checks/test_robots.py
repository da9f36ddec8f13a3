import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.checks import robots
from pipelines.checks.robots import MAX_BYTES, read_robots, rules_of
from pipelines.model.answers import FetchResult, State

URL = "https://example.com/a"
CLOSED = b"User-agent: *\nDisallow: /\n"


def read(status, body=CLOSED):
    return read_robots(FetchResult("https://example.com/robots.txt", status, {}, body))


@pytest.mark.parametrize("status", [301, 401, 403, 404, 410])
def test_no_file_allows_all(status):
    assert read(status).state is State.OK
    assert rules_of(read(status).text).allows(URL, "vidmap")


@pytest.mark.parametrize("status", [429, 500, 503])
def test_an_outage_is_unknown(status):
    assert read(status).state is State.UNKNOWN


def test_a_byte_order_mark_hides_no_rule():
    assert not rules_of(read(200, b"\xef\xbb\xbf" + CLOSED).text).allows(URL, "vidmap")


def test_a_rule_cut_by_the_limit_is_dropped():
    start = b"User-agent: *\n#".ljust(MAX_BYTES - len(b"\nDisallow: /"), b"#")
    assert rules_of(read(200, start + b"\nDisallow: /private\n").text).allows(URL, "vidmap")


@pytest.mark.parametrize(
    ("group", "closed_to"),
    [
        ("*", {"vidmap", "Googlebot", "Googlebot-Image", "Googlebot-Video"}),
        ("googlebot", {"Googlebot", "Googlebot-Image", "Googlebot-Video"}),
        ("Googlebot/2.1", {"Googlebot", "Googlebot-Image", "Googlebot-Video"}),
        ("Googlebot-Image", {"Googlebot-Image"}),
        ("VidMap # us", {"vidmap"}),
        *[(name, set()) for name in ("Google", "Googlebot-News", "vid", "bot", "Google-Extended")],
    ],
)
def test_a_group_binds_only_the_agents_it_names(group, closed_to):
    rules = rules_of(f"User-agent: {group}\r\nDisallow: /\r\n")
    agents = {"vidmap", "Googlebot", "Googlebot-Image", "Googlebot-Video"}
    assert {agent for agent in agents if not rules.allows(URL, agent)} == closed_to


def test_the_most_specific_group_alone_applies():
    rules = rules_of(
        "User-agent: *\nCrawl-delay: 2\nUser-agent: Googlebot\nDisallow: /\n"
        "User-agent: Googlebot-Video\nDisallow:\nSitemap: https://example.com/s.xml"
    )
    assert rules.allows(URL, "Googlebot-Video")
    assert not rules.allows(URL, "Googlebot-Image")
    assert (rules.crawl_delay("vidmap"), rules.sitemaps) == (2, ["https://example.com/s.xml"])


@pytest.mark.parametrize("between", ["Crawl-delay: 2", "Sitemap: /s.xml", "Noindex: /x", "", "# x"])
def test_only_a_rule_ends_a_group_for_google(between):
    rules = rules_of(f"User-agent: *\n{between}\n\nUser-agent: OtherBot\nDisallow: /\n")
    assert not rules.allows(URL, "Googlebot")
    assert rules.allows(URL, "vidmap") is between.startswith("Crawl-delay")


def test_groups_for_one_agent_add_up_and_an_empty_rule_ends_one():
    rules = rules_of(
        "Disallow: /early\rUser-agent: Googlebot\rDisallow:\rUser-agent: x\rDisallow: /x\r"
        "useragent googlebot\rDisalow: /a # not /b\r"
    )
    paths = ["/early", "/x", "/a", "/b"]
    assert [p for p in paths if not rules.allows(f"https://a.test{p}", "Googlebot")] == ["/a"]


@pytest.mark.parametrize(
    ("lines", "path", "allowed"),
    [
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("Disallow: /*.mp4\nAllow: /v/", "/v/a.mp4", False),
        ("Disallow: /*.mp4$", "/a.mp4?t=1", True),
        ("Disallow: /*?", "/a?", False),
        ("Disallow: /A", "/a", True),
        ("Disallow: a", "/a", True),
        ("Disallow: /café", "/caf%C3%A9/", False),
        ("Disallow: /caf%c3%a9", "/caf%C3%A9/", False),
        ("Disallow: /*?tag[]=", "/?tag%5B%5D=1", False),
        ("Disallow: /a%2Fb", "/a/b", True),
        ("Disallow: /$/embed", "/$/embed/1", False),
        ("Disallow: /a%2A", "/ab", True),
        ("Disallow: /\nAllow: /a/index.html", "/a/", True),
        ("Disallow: /\nAllow: /a/index.html", "/a/b", False),
        ("Disallow: /" + "*a" * 500 + "b", "/" + "a" * 2000, True),
    ],
    ids=lambda value: str(value)[:40],
)
def test_patterns(lines, path, allowed):
    rules = rules_of(f"User-agent: *\n{lines}")
    assert rules.allows(f"https://a.test{path}", "Googlebot") is allowed


PATTERNS = st.from_regex(r"[/*][ab/*]{0,5}\$?", fullmatch=True)


@given(st.lists(st.tuples(PATTERNS, st.booleans()), max_size=12), st.text("ab/", max_size=6))
def test_the_index_agrees_with_trying_every_rule(rules, path):
    lines = (f"{'Allow' if allows else 'Disallow'}: {pattern}\n" for pattern, allows in rules)
    matching = [
        (len(p), allows) for p, allows in rules if re.match(p.replace("*", ".*"), f"/{path}")
    ]
    found = rules_of("User-agent: *\n" + "".join(lines)).allows(f"https://a.test/{path}", "vidmap")
    assert found is max(matching, default=(0, True))[1]


@pytest.mark.parametrize(
    "shape", ["/*/part-{}/*.html$", "/*?filter{}=", "/shop/{}/", "/a-long-start/*{}x"]
)
def test_a_url_meets_few_of_many_rules(shape, monkeypatch):
    rules = rules_of(
        "User-agent: *\n" + "".join(f"Disallow: {shape.format(n)}\n" for n in range(5000))
    )
    tried = []
    matches = robots._PathRule.matches
    monkeypatch.setattr(
        robots._PathRule, "matches", lambda *args: tried.append(1) or matches(*args)
    )
    path = shape.format(4321).replace("*", "q").removesuffix("$")
    assert not rules.allows(f"https://a.test{path}", "vidmap")
    assert len(tried) < 10
