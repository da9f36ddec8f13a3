import json
from urllib.parse import parse_qs, urlsplit

from lxml import etree

from tests.pipelines.checks.test_checks import MP4, png
from tests.pipelines.values.test_fields import EVERYTHING
from tests.support.reference import official_schema
from tests.support.server import Answer

PROMO = '<video controls src="/v/promo.mp4" poster="/t/promo.png" title="Our school"></video>'


def page(title, body, head=""):
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}</body>"


def clip(name, poster=None):
    return f'<video controls src="/v/{name}.mp4" poster="/t/{poster or name}.png"></video>'


def publish(site, pages, furniture=""):
    links = "".join(f'<a href="{path}">More</a>' for path in pages)
    site["/"] = page("Home", links + furniture)
    for path, html in pages.items():
        site[path] = html
    site.fallback = lambda hit: (
        Answer("Not found", 404)
        if "dead" in hit.path or not hit.path.startswith(("/t/", "/v/"))
        else (png(160, 90) if hit.path.startswith("/t/") else MP4)
    )


def listed(folder, site):
    rows = map(json.loads, (folder / "videos.jsonl").read_text().splitlines())
    return {(row["loc"].removeprefix(site.url), row["title"]): row for row in rows}


def test_a_blog_with_a_promo_archives_and_copies(site, vidmap, tmp_path):
    def post(title, body, head=""):
        return page(title, f"<h1>{title}</h1>{body}{PROMO}", head)

    pages = {f"/post-{number}": post(f"Post {number}", "<p>Words.</p>") for number in range(6)}
    pages["/knots"] = pages["/knots/amp/"] = post("Knots", clip("knots"))
    pages["/knots-too"] = post("Knots", clip("knots"), '<link rel="canonical" href="/knots">')
    pages["/tag/rope/"] = post("Rope", f'<h2><a href="/knots">Knots</a></h2>{clip("knots")}')
    pages["/school"] = post("Our school", "")
    publish(site, pages, PROMO)
    vidmap("crawl", site.url, "--no-external", "--format", "jsonl")
    assert list(listed(tmp_path, site)) == [("/knots", "Knots"), ("/school", "Our school")]

    (tmp_path / "rights.csv").write_text("URL;Expires;Blocked\n/knots;31.12.2099;de, fr\n/no;;US\n")
    site.hits.clear()
    done = vidmap("export", site.url, "--overrides", "rights.csv", "--format", "jsonl")
    knots = listed(tmp_path, site)["/knots", "Knots"]
    assert knots["expiration_date"] == "2099-12-31"
    assert knots["restriction"] == {"relationship": "deny", "values": ["DE", "FR"]}
    assert "rights.csv line 3" in done.stdout + done.stderr
    assert site.hits == []


def test_inspect_agrees_with_the_sitemap_when_it_has_the_state(site, vidmap, tmp_path):
    shared = '<meta name="description" content="Ann teaches sailing.">'
    pages = {
        f"/{name}": page(
            "Sail Co",
            f"<h1>Sail Co</h1><h2>{name}</h2>{clip(name)}<p>All about the {name}.</p>{PROMO}",
            shared,
        )
        for name in ("bowline", "hitch", "bend", "splice")
    }
    publish(site, pages)
    vidmap("crawl", site.url, "--no-external", "--format", "jsonl")
    assert listed(tmp_path, site)["/hitch", "hitch"]["description"] == "All about the hitch."
    own, promo = json.loads(
        vidmap("inspect", f"{site.url}/hitch", "--json", "--no-external").stdout
    )["videos"]
    assert (own["title"], own["description"], promo["reason"]) == (
        "hitch",
        "All about the hitch.",
        "furniture",
    )


def test_checks_complete_and_prune_the_entries(site, serve, vidmap, tmp_path):
    host = serve()
    answers = {
        "fine": json.dumps({"title": "By the host", "thumbnail_url": f"{site.url}/t/host.png"}),
        "gone": Answer("Not Found", 404),
        "busy": Answer("Try later", 500),
    }
    host["/oembed"] = lambda hit: answers[parse_qs(urlsplit(hit.path).query)["url"][0][-4:]]
    (tmp_path / "vidmap.toml").write_text(
        f"[providers.mock]\nembeds = '/embed/(?P<id>\\w+)'\noembed = '{host.url}/oembed'\n"
    )
    image = '<meta property="og:image" content="/t/page.png">'
    players = {name: f'<iframe src="{host.url}/embed/{name}"></iframe>' for name in answers}
    bodies = players | {
        "poster": clip("a", poster="dead"),
        "closed": clip("b", poster="closed"),
        "file": clip("dead", poster="c"),
    }
    publish(site, {f"/{name}": page(name, body, image) for name, body in bodies.items()})
    site["/robots.txt"] = "User-agent: Googlebot-Image\nDisallow: /t/closed"
    vidmap("crawl", site.url, "-c", "vidmap.toml", "--format", "jsonl")
    thumbnails = {key: row["thumbnail_loc"] for key, row in listed(tmp_path, site).items()}
    assert thumbnails == {
        ("/fine", "By the host"): f"{site.url}/t/host.png",
        **{(f"/{name}", name): f"{site.url}/t/page.png" for name in ("busy", "poster", "closed")},
    }


def test_values_as_sites_write_them_pass_the_official_schema(site, vidmap, tmp_path):
    stated = EVERYTHING | {"@type": "VideoObject", "contentUrl": "/v/a.mp4", "image": None}
    script = f'<script type="application/ld+json">{json.dumps(stated)}</script>'
    publish(site, {"/w/a": page("Knots", "", script)})
    vidmap("crawl", site.url, "--no-external")
    sitemap = etree.parse(tmp_path / "video-sitemap.xml")
    assert sitemap.findtext(".//{*}duration") == "3723"
    official_schema().assertValid(sitemap)
