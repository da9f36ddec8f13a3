"""The browser is bound by whatever binds the crawler."""

import json
import select
import socket

import pytest

from tests.crawler.render.apps import add_app, data, shell
from tests.support.pages import OFFLINE, listed
from tests.support.server import Answer, redirect


@pytest.fixture
def bystander():
    """A port on loopback that notices any connection or datagram."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        yield f"127.0.0.1:{tcp.getsockname()[1]}"
        assert select.select([tcp, udp], [], [], 0)[0] == []


def test_no_external_leaves_a_page_no_way_out(site, crawl, bystander):
    site["/hop"] = redirect(f"http://{bystander}/")
    site["/worker.js"] = f'fetch("http://{bystander}/").catch(() => postMessage("a"))'
    head = "".join(
        f'<link rel="{rel}" href="http://{bystander}/">'
        for rel in ("preconnect", "prefetch", "stylesheet")
    )
    script = f"""
        fetch("http://{bystander}/"); fetch("/hop"); import("http://{bystander}/a.js");
        navigator.sendBeacon("http://{bystander}/"); open("http://{bystander}/");
        new WebSocket("ws://{bystander}/"); new EventSource("http://{bystander}/");
        new Worker("/worker.js"); show("a");
        document.body.insertAdjacentHTML("beforeend", '<iframe src="http://{bystander}/">');
        const peer = new RTCPeerConnection({{iceServers: [{{urls: "stun:{bystander}"}}]}});
        peer.createDataChannel(""); peer.setLocalDescription();"""
    site["/"] = shell(script, head)
    assert crawl() == {"/": ["/v/a.mp4"]}
    assert "/hop" in site.paths()


def test_only_what_can_show_a_video_is_requested(site, crawl):
    site["/robots.txt"] = "User-agent: *\nDisallow: /closed"
    site["/style.css"] = "@font-face {font-family: a; src: url(/a.woff2)} body {font-family: a}"
    script = """
        show("a"); app.innerHTML += '<img src="/picture">'; fetch("/closed"); import("/matomo.js");
        navigator.sendBeacon("/beacon"); fetch("/cart", {method: "DELETE"}); fetch("/v/a.mp4");
        fetch("/next-page", {headers: {purpose: "prefetch"}})"""
    site["/"] = shell(script, '<link rel="stylesheet" href="/style.css">')
    assert crawl() == {"/": ["/v/a.mp4"]}
    assert {path for path in site.paths() if "sitemap" not in path} == {
        "/robots.txt",
        "/",
        "/style.css",
    }


def test_credentials_reach_the_site_and_no_other_host(site, serve, vidmap):
    cdn = serve()
    cdn["/lib.js"] = 'fetch("/api").then((reply) => reply.json()).then((it) => show(it.video))'
    site["/"] = shell(
        'document.cookie = "own=1"', f'<script defer src="{cdn.url}/lib.js"></script>'
    )
    site["/api"] = lambda hit: data(video="a") if hit.headers["Authorization"] else Answer("", 401)
    options = ("--render", "auto", "--no-check", "--json", "--cookie", "user=2")
    done = vidmap("inspect", site.url, *options, env={"VIDMAP_AUTH": "user:secret"})
    assert json.loads(done.stdout)["videos"][0]["content_loc"] == f"{site.url}/v/a.mp4"
    assert [hit.headers["Authorization"] for hit in cdn.hits] == [None, None]
    assert [hit.headers["Cookie"] for hit in site.hits if hit.path == "/api"] == ["user=2; own=1"]
    assert all("vidmap" in hit.headers["User-Agent"] for hit in site.hits + cdn.hits)


def test_a_page_that_is_not_private_cannot_reach_a_private_address(vidmap, tmp_path, bystander):
    (tmp_path / "saved.html").write_text(shell(f'fetch("http://{bystander}/api")'))
    done = vidmap("inspect", "saved.html", "--render", "always", "--no-check", "--json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert finding["rule"] == "not-rendered"
    assert "private address" in finding["message"]


def test_a_staging_site_stands_in_for_the_public_one(site, vidmap, out):
    public = "https://knots.example"
    add_app(site, ["a"])
    site["/app.js"] = site.routes["/app.js"].replace('"/api"', f'"{public}/api"')
    vidmap("crawl", site.url, "--public-url", public, "-o", out, "--render", "auto", *OFFLINE)
    assert listed(out, public)["/w/a"][0]["content_loc"] == f"{public}/v/a.mp4"
    assert site.host not in (out / "video-sitemap.xml").read_text()
