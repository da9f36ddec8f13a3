import json
import threading

from tests.crawler.render.apps import add_app, data, shell
from tests.support.pages import OFFLINE, links, listed, page
from tests.support.server import Answer, redirect

MASTER = "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nlow.m3u8\n"
VARIANT = "#EXTM3U\n#EXTINF:4,\npart1\n#EXTINF:4,\npart2.ts\n"


def publish(site, pages):
    site["/"] = page(links(*pages), "Home")
    for path, html in pages.items():
        site[path] = html


def test_a_client_routed_app(site, crawl):
    add_app(site, ["a", "b"])
    assert crawl() == {"/w/a": ["/v/a.mp4"], "/w/b": ["/v/b.mp4"]}
    assert site.paths().count("/app.js") == site.paths().count("/w/a") == 1
    assert "--render" not in crawl.done.stdout + crawl.done.stderr


def test_without_a_browser_the_shells_are_reported(site, crawl):
    add_app(site, ["a"])
    assert crawl(render="never", status=3) == {}
    assert "--render auto" in crawl.done.stderr


def test_players_that_come_late_or_hide(site, crawl):
    site["/graphql"] = lambda hit: data(video=json.loads(hit.body)["ask"])
    site["/old.js"] = redirect("/lib/main.js")
    site["/lib/main.js"] = 'import { name } from "./name.js"; show(name);'
    site["/lib/name.js"] = 'export const name = "module";'
    scripts = {
        "late": 'setTimeout(() => show("late"), 3000)',
        "shadow": """
            const inner = document.createElement("p");
            app.attachShadow({mode: "open"}).append(inner);
            inner.attachShadow({mode: "open"}).innerHTML = player("shadow")""",
        "lazy": """
            app.style.cssText = "margin: 4000px 0; height: 300px";
            new IntersectionObserver(([it]) => it.isIntersecting && show("lazy")).observe(app)""",
        "unmounted": """
            show("unmounted"); document.body.style.height = "3000px";
            onscroll = () => app.remove()""",
        "passing": """
            app.style.cssText = "margin: 2000px 0 6000px; height: 300px";
            new IntersectionObserver(([it]) => {
              app.innerHTML = it.isIntersecting ? player("passing") : "";
            }).observe(app)""",
        "renaming": 'show("renaming"); window.Map = window.Set = window.Promise = {}',
        "post": """
            fetch("/graphql", {method: "POST", body: '{"ask": "post"}'})
              .then((reply) => reply.json()).then((data) => show(data.video))""",
        "spinning": """
            const image = Object.assign(new Image(), {src: "/t/a.png"});
            image.onload = () => setTimeout(() => {
              for (const began = Date.now(); new Date() - began < 100; );
              show("spinning");
            }, 1500)""",
        "module": 'import("/old.js")',
        "touchy": 'show("touchy"); app.lastChild.onerror = () => app.remove()',
        "reloaded": """
            if (document.cookie) show("reloaded");
            else { document.cookie = "seen=1"; location.reload(); }""",
        "restless": """
            alert("Hello"); setTimeout(() => show("restless"), 1500);
            (function poll() { fetch("/news").finally(poll); })()""",
    }
    publish(site, {f"/{name}": shell(script) for name, script in scripts.items()})
    assert crawl() == {f"/{name}": [f"/v/{name}.mp4"] for name in scripts}
    assert site.paths().count("/news") <= 10


def test_a_blob_player_is_listed_by_its_master_manifest(site, crawl, out):
    play = """
        app.innerHTML = '<video controls poster="/t/hls.png"></video>';
        app.firstChild.src = URL.createObjectURL(new MediaSource());
        (async () => { for (const url of %s) await fetch(url); })()"""
    parts = ["/s/low.m3u8", "/s/part1", "/s/part2.ts"]
    site["/s/master.m3u8"] = site["/s/stream"] = MASTER
    site["/s/low.m3u8"] = VARIANT
    site["/play?id=7"] = redirect("/s/stream", 302)
    masters = {"/named": "/s/master.m3u8", "/unnamed": "/play?id=7"}
    publish(site, {path: shell(play % [url, *parts]) for path, url in masters.items()})
    assert crawl() == {path: [url] for path, url in masters.items()}
    assert listed(out, site.url)["/named"][0]["thumbnail_loc"] == f"{site.url}/t/hls.png"
    assert not {"/s/part1", "/s/part2.ts"} & set(site.paths())


def test_a_video_stands_under_the_url_that_shows_it(site, crawl):
    move = 'history.replaceState(0, "", "%s"); show("%s");'
    pages = {
        "/old": shell('show("new"); location.replace("/new")'),
        "/7": shell(move % ("/7/slug", "slug")),
        "/timed": shell(move % ("/timed?t=0#top", "timed")),
        "/unserved": shell(move % ("/nowhere", "unserved")),
        "/first": shell(f'show("first"); setTimeout(() => {{ {move % ("/next", "next")} }}, 3000)'),
    }
    publish(site, pages)
    for path, name in (("/new", "new"), ("/7/slug", "slug"), ("/next", "next")):
        site[path] = shell(f'show("{name}")')
    paths = ["/new", "/7/slug", "/timed", "/unserved", "/first", "/next"]
    assert crawl() == {path: [f"/v/{path.rpartition('/')[2]}.mp4"] for path in paths}


def test_a_selector_is_waited_for(site, crawl):
    site["/"] = shell('setTimeout(() => show("slow"), 20000)')
    assert crawl("--wait-for", "#app video") == {"/": ["/v/slow.mp4"]}
    crawl("--wait-for", "video[", status=2)
    assert "not a CSS selector" in crawl.done.stderr


def test_a_build_folder_is_rendered_from_disk(vidmap, tmp_path, out):
    (build := tmp_path / "build").mkdir()
    (build / "index.html").write_text(shell(head='<script defer src="/app.js"></script>'))
    (build / "app.js").write_text('show("built")')
    public = "https://knots.example"
    vidmap("crawl", build, "--public-url", public, "-o", out, "--render", "auto", *OFFLINE)
    assert listed(out, public)["/"][0]["content_loc"] == f"{public}/v/built.mp4"


def test_inspect_renders_a_saved_file(vidmap, tmp_path):
    (tmp_path / "saved.html").write_text(shell('show("café")'), encoding="utf-8")
    options = ("--url", "https://knots.example/a", "--render", "always", "--json", *OFFLINE)
    report = json.loads(vidmap("inspect", "saved.html", *options).stdout)
    assert [video["content_loc"] for video in report["videos"]] == [
        "https://knots.example/v/caf%C3%A9.mp4"
    ]
    assert not {"script-only", "script-built"} & {each["rule"] for each in report["findings"]}


def test_a_call_that_never_ends_does_not_hide_a_player(site, crawl):
    released = threading.Event()
    site["/news"] = lambda hit: released.wait(600) and Answer()
    site["/"] = shell('fetch("/news"); setTimeout(() => show("a"), 2000)')
    try:
        # A run that waited for the call to time out would be killed first.
        assert crawl("--timeout", 600, timeout=120) == {"/": ["/v/a.mp4"]}
    finally:
        released.set()
