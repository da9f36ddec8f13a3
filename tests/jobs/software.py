"""A software company's script-built site, on a staging host behind a password."""

import base64
import json
from urllib.parse import parse_qs, urlsplit

from tests.support.pages import MP4, png
from tests.support.server import Answer

PRODUCTION = "https://www.ledgerly.example"
LOGIN = "preview:s3cret-word"

SHELL = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Ledgerly</title>
<meta name="robots" content="noindex, nofollow">
<script type="module" src="/assets/index-4f2a.js"></script></head>
<body><noscript>This app needs JavaScript.</noscript><div id="root"></div></body></html>"""

BUNDLE = """
const page = await (await fetch('/api/pages?path=' + location.pathname)).json();
document.title = page.title + ' | Ledgerly';
document.head.insertAdjacentHTML('beforeend', `
  <link rel="canonical" href="${location.origin}${location.pathname}">
  <meta name="description" content="${page.title}, in two minutes.">`);
document.getElementById('root').innerHTML = `
  <nav><a href="/">Home</a><a href="/tour">Tour</a><a href="/customers/acme">Acme</a>
  <a href="/pricing">Pricing</a></nav><main><h1>${page.title}</h1>${page.body}</main>`;
"""

PAGES = {
    "/": (
        "Books that balance",
        '<section class="hero"><video autoplay muted loop playsinline src="/assets/hero.mp4" '
        'poster="/assets/hero.png"></video></section>',
    ),
    "/tour": (
        "Product tour",
        '<div class="wistia_responsive_padding"><div class="wistia_embed wistia_async_k3x9q2m7ab '
        'videoFoam=true">&nbsp;</div></div>',
    ),
    "/customers/acme": (
        "How Acme closes its month",
        '<iframe src="https://player.vimeo.com/video/812345678?h=9f8e7d6c5b&amp;badge=0&amp;'
        'app_id=58479" allow="autoplay; fullscreen"></iframe>',
    ),
    "/pricing": ("Pricing", "<p>Ten a month.</p>"),
}


def build(site):
    """Gives the settings that send the two hosts' oEmbed requests to their mocks."""

    def guarded(answer):
        def check(hit):
            if hit.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
                return Answer("Log in", 401, {"WWW-Authenticate": 'Basic realm="Staging"'})
            return answer(hit) if callable(answer) else answer

        return check

    routes = dict.fromkeys(PAGES, SHELL) | {
        "/robots.txt": "User-agent: *\nDisallow: /\n",
        "/assets/index-4f2a.js": BUNDLE,
        "/assets/hero.mp4": MP4,
        "/assets/hero.png": png(),
        "/api/pages": _page,
    }
    for path, answer in routes.items():
        site[path] = guarded(answer)
    site["/oembed"] = _oembed
    return "".join(
        f'[providers.{name}]\noembed = "{site.url}/oembed"\n' for name in ("wistia", "vimeo")
    )


def _json(**fields):
    return Answer(json.dumps(fields), headers={"Content-Type": "application/json"})


def _parameter(hit, name):
    return parse_qs(urlsplit(hit.path).query)[name][0]


def _page(hit):
    title, body = PAGES[_parameter(hit, "path")]
    return _json(title=title, body=body)


def _oembed(hit):
    url = _parameter(hit, "url")
    if "wistia" in url:
        title, thumbnail = "Ledgerly tour", "https://embed-ssl.wistia.com/deliveries/ab12.jpg"
    elif "9f8e7d6c5b" in url:
        title, thumbnail = "Acme's story", "https://i.vimeocdn.com/video/1650000000-d_640"
    else:
        return Answer("Not found", 404)
    return _json(type="video", version="1.0", title=title, thumbnail_url=thumbnail, duration=124)
