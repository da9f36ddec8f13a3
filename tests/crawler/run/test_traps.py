import json
import secrets
import zlib
from itertools import count, islice
from urllib.parse import parse_qsl, urlencode

from tests.support.pages import links, page, urlset, video_page
from tests.support.server import Answer

FILTERS = {name: [f"{name}{n}" for n in range(4)] for name in ("colour", "size", "brand", "fit")}


def calendar(hit):
    year, month = map(int, hit.path.split("/")[2:4])
    around = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
    days = (f"/events/{year}/{month}/{day}" for day in (1, 2, 3))
    echoes = (f"/login?next={hit.path}", f"/export/{year}{month}.ics")
    months = (f"/events/{y}/{m + 1}" for y, m in around)
    return page(links(*months, *days, *echoes), f"{year}-{month}")


def facets(hit):
    chosen = dict(parse_qsl(hit.path.partition("?")[2]))
    choices = (chosen | {name: value} for name, values in FILTERS.items() for value in values)
    return page(links("/w/a", *(f"/shop?{urlencode(choice)}" for choice in choices)))


def path_facets(hit):
    values = (value for values in FILTERS.values() for value in values[:2])
    return page(links(*(f"{hit.path}/{value}" for value in values if value not in hit.path)))


TRAPS = {
    "/events/2026/1": calendar,
    "/diary?month=1": lambda hit: page(links(f"?month={int(hit.path.split('=')[1]) + 1}")),
    "/shop": facets,
    "/store": path_facets,
    "/deep/": lambda hit: page(links("left/", "right/")),
    "/visit": lambda hit: page(links(*(f"/visit?s={secrets.token_hex(12)}" for _ in range(3)))),
    "/short": lambda hit: page(
        links(*(f"/short?s={secrets.randbelow(10**9) + 10**6}" for _ in "ab"))
    ),
    "/empty?page=1": lambda hit: page(links(f"?page={int(hit.path.split('=')[1]) + 1}")),
    "/token": lambda hit: page(links(*(f"/token/{secrets.token_hex(12)}" for _ in "ab"))),
    "/php": lambda hit: page(links(f"/php?PHPSESSID={secrets.token_hex(12)}")),
}


def requests_to(site, start):
    section = start.split("/")[1].partition("?")[0]
    return sum(path.startswith(f"/{section}") for path in site.paths())


def test_traps_end_by_themselves_and_stay_closed(crawl, site):
    site["/"] = page(links("/w/a", *TRAPS))
    site["/w/a"] = video_page("a")
    sections = {start.split("/")[1].partition("?")[0]: trap for start, trap in TRAPS.items()}
    other = Answer("", headers={"Content-Type": "text/calendar"})
    site.fallback = lambda hit: sections.get(
        hit.path.split("/")[1].partition("?")[0], lambda _: other
    )(hit)
    costs = []
    for _ in range(2):
        assert list(crawl("--json", "--workers", 1)) == ["/w/a"]
        costs.append({start: requests_to(site, start) for start in TRAPS})
        findings = json.loads(crawl.done.stdout)["findings"]
        reported = " ".join(each["message"] for each in findings if each["rule"] == "crawl-trap")
        assert all(f"/{section}" in reported for section in sections if section != "php")
    # What is in flight when a trap closes is still read, and a worker may hold 48 pages.
    assert max(costs[0].values()) <= 130 + 48, costs
    assert all(costs[1][start] <= costs[0][start] + 3 for start in TRAPS), costs


def test_filtered_pagination_is_no_trap(crawl, site):
    for number in range(120):
        after = f"/?cat=3&order=asc&paged={min(119, number + 1)}"
        site[f"/?cat=3&order=asc&paged={number}"] = page(links(f"/?p={number}", after))
        site[f"/?p={number}"] = video_page(number) if number > 110 else page()
    site["/"] = page(links("/?cat=3&order=asc&paged=0"))
    assert len(crawl()) == 9


def test_long_real_sequences_are_followed_to_their_end(crawl, site):
    months = [f"/{2000 + n // 12}/{n % 12 + 1:02}/" for n in range(120)]
    sequences = {
        "blog": [f"/blog/page/{n}/" for n in range(600)],
        "archive": months,
        "forum": [f"/forum.php?board=3&topic={n}" for n in range(120)],
        "gallery": [f"/gallery/{n}" for n in range(150)],
    }
    posts = []
    site.fallback = page("A post")
    for name, pages in sequences.items():
        for number, (path, after) in enumerate(
            zip(pages, [*pages[1:], f"/{name}-end"], strict=True)
        ):
            own = [f"/{name}-post-{number}"] if name in ("blog", "archive") else []
            posts += own if name == "blog" else []
            site[path] = page(links(*own, after), f"On {chr(97 + number % 26)}")
        site[f"/{name}-end"] = video_page(name)
    site["/"] = page(links(*(pages[0] for pages in sequences.values())))
    site["/sitemap.xml"] = urlset(*(site.url + post for post in posts))
    assert list(crawl("--json")) == sorted(f"/{name}-end" for name in sequences)
    assert "crawl-trap" not in crawl.done.stdout


def test_similar_pages_under_opaque_ids_are_no_trap(crawl, site):
    ids = (f"/p/{zlib.crc32(b'%d' % number):08x}9" for number in count())
    hubs = {hub: list(islice(ids, 15)) for hub in list(islice(ids, 20))}
    site.routes |= {hub: page(links(*posts)) for hub, posts in hubs.items()}
    site["/"], site.fallback = page(links(*hubs)), page("A post")
    last = list(hubs.values())[-1][-1]
    site[last] = video_page("last")
    assert list(crawl()) == [last]
