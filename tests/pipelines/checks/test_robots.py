import pytest

from pipelines.checks.robots import MAX_BYTES, read_robots, rules_of
from pipelines.model.checks import Reply, State

URL = "https://example.com/a"
CLOSED = b"User-agent: *\nDisallow: /\n"


def read(status, body=CLOSED):
    return read_robots(Reply("https://example.com/robots.txt", status, {}, body))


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
