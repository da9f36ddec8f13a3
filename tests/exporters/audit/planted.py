"""A site with one fault for every rule, each on the page that is named after the rule."""

from tests.exporters.audit.pages import MP4, html, json_ld, png
from tests.support.server import Answer, redirect

LOGIN = html("Log in", '<form><input type="password"></form>')
SHELL = (
    '<html><head><script src="/app.js"></script></head><body><div id="root"></div></body></html>'
)
CHALLENGE = Answer(html("Just a moment..."), 403, {"cf-mitigated": "challenge"})
NOINDEX = '<meta name="robots" content="noindex">'
DENIED = Answer("<Error><Code>AccessDenied</Code></Error>", 403, {"Content-Type": "text/xml"})
SIGNATURE = "?Expires=1900000000&Signature=abc&Key-Pair-Id=K"


def plant(site):
    for planter in (
        _markup,
        _moments,
        _thumbnails,
        _media,
        _hosts,
        _pages,
        _visibility,
        _listings,
        _coverage,
    ):
        planter(site)


def _canonical(url):
    return f'<link rel="canonical" href="{url}">'


def _protected(content):
    return lambda hit: content if hit.headers["Referer"] else Answer("No hotlinking", 403)


def _markup(site):
    site.video("broken-json-ld", head='<script type="application/ld+json">{oops</script>')
    site.video("missing-property", uploadDate=None)
    site.video("upload-date-without-zone", uploadDate="2024-03-05T10:00:00")
    site.video("upload-date-without-time", uploadDate="2024-03-05")
    site.video("invalid-value", duration="PT0S")
    site.video(
        "url-in-wrong-property", embedUrl=f"{site.url}/w/url-in-wrong-property", listed=False
    )
    site.list("url-in-wrong-property")
    site.video("duplicate-title", name="Twins")
    site.video("duplicate-title-2", name="Twins")
    site.video("duplicate-thumbnail")
    site.video("duplicate-thumbnail-2", thumbnailUrl=f"{site.url}/t/duplicate-thumbnail.png")
    site.video("markup-without-url", contentUrl=None, player="", listed=False)
    for name in ("missing-title", "missing-thumbnail", "player-without-markup", "only-in-sitemap"):
        site.server[f"/t/{name}.png"], site.server[f"/v/{name}.mp4"] = png(), MP4
        poster = f'poster="/t/{name}.png"' if "title" in name or "markup" in name else ""
        player = f'<video controls src="/v/{name}.mp4" {poster}></video>'
        site.page(name, player if name == "missing-title" else html(f"Knot {name}", player))
    site.list("player-without-markup")
    site.list("only-in-sitemap")


def _moments(site):
    clip = {"@type": "Clip", "name": "The first turn", "startOffset": 10, "url": "?t=10"}
    site.video("invalid-clip", hasPart=clip | {"url": "#t=10"})
    seek = {"@type": "SeekToAction", "startOffset-input": "required name=seek_to_second_number"}
    site.video("invalid-seek-action", potentialAction=seek | {"target": "?t=10"})
    event = {"@type": "BroadcastEvent", "isLiveBroadcast": True}
    site.video("invalid-broadcast", publication=event | {"startDate": "2024-03-05T10:00:00Z"})
    nosnippet = '<meta name="robots" content="nosnippet">'
    site.video("nosnippet-with-key-moments", hasPart=clip, head=nosnippet)


def _thumbnails(site):
    answers = {
        "thumbnail-dead": Answer("", 404),
        "thumbnail-not-image": LOGIN,
        "thumbnail-format": Answer(b"II*\0" + bytes(64), headers={"Content-Type": "image/tiff"}),
        "thumbnail-too-small": png(40, 20),
        "thumbnail-unknown": Answer("", 403),
        "thumbnail-blocked": png(),
        "thumbnail-denied": DENIED,
        "thumbnail-needs-referer": _protected(png()),
        "thumbnail-noindex": Answer(png(), headers={"X-Robots-Tag": "noindex"}),
    }
    for name, answer in answers.items():
        site.video(name)
        site.server[f"/t/{name}.png"] = answer
    site.robots.append("/t/thumbnail-blocked")
    site.server["/t/spare.png"] = png()
    site.video("thumbnail-passed-over", head='<meta property="og:image" content="/t/spare.png">')
    del site.server["/t/thumbnail-passed-over.png"]


def _media(site):
    answers = {
        "media-dead": Answer("", 404),
        "media-is-html": html("A page"),
        "media-needs-login": LOGIN,
        "media-not-video": png(),
        "media-unknown": Answer("", 403),
        "media-blocked": MP4,
        "media-denied": DENIED,
        "media-needs-referer": _protected(MP4),
        "media-noindex": Answer(MP4, headers={"X-Robots-Tag": "noindex"}),
    }
    for name, answer in answers.items():
        site.video(name)
        site.server[f"/v/{name}.mp4"] = answer
    site.server["/v/old.flv"] = b"FLV\x01" + bytes(64)
    site.video("media-format", contentUrl=f"{site.url}/v/old.flv")
    site.video("not-checked")
    site.server["/v/not-checked.mp4"] = redirect("/v/not-checked.mp4")
    site.video("checks-not-sent", thumbnailUrl="https://cdn.example.org/a.png")
    site.video("media-passed-over", embedUrl=f"{site.url}/player/1")
    del site.server["/v/media-passed-over.mp4"]
    site.video("player-blocked", contentUrl=None, embedUrl=f"{site.url}/embed/closed")
    site.robots += ["/v/media-blocked", "/embed/closed"]
    site.video("signed-url", contentUrl=f"{site.url}/v/signed-url.mp4{SIGNATURE}")
    signed = f"{site.url}/v/signed-url-avoided.mp4{SIGNATURE}"
    site.video("signed-url-avoided", contentUrl=signed, embedUrl=f"{site.url}/player/2")


def _hosts(site):
    refusals = {"video-deleted": 404, "video-private": 403, "embedding-disabled": 401}
    for name, status in (refusals | {"oembed-unknown": 418}).items():
        player = site.embed(name, Answer("No", status))
        site.video(name, contentUrl=None, embedUrl=player, listed=status == 418)
    site.hosted["123456"] = '{"type": "video", "html": ""}'
    site.video(
        "video-restricted", contentUrl=None, embedUrl="https://player.vimeo.com/video/123456"
    )


def _pages(site):
    site.video("noindex", head=NOINDEX, listed=False)
    archive = NOINDEX + json_ld({"@type": "CollectionPage"})
    site.video("only-on-closed-page", head=archive, listed=False)
    site.video("page-blocked", listed=False)
    site.robots.append("/w/page-blocked")
    site.video("expired", expires="2024-06-01", listed=False)
    site.video("canonical-broken", head=_canonical("/nowhere"))
    site.video("canonical-without-video", head=_canonical("/"))
    site.video("canonical-unvisited", head=_canonical("/w/robots-disallowed-2"))
    site.video("canonical-elsewhere", head=_canonical("https://example.org/a"), listed=False)
    site.video("canonical-redirects", head=_canonical("/back"))
    site.server["/back"] = redirect("/w/canonical-redirects")
    site.video("canonical-loop", head=_canonical("/w/canonical-loop-2"))
    site.video("canonical-loop-2", head=_canonical("/w/canonical-loop"))


def _visibility(site):
    gates = {
        "consent-gate": '<iframe src="about:blank" data-cookieblock-src="{url}"></iframe>',
        "click-to-load": '<lite-youtube videoid="{id}"></lite-youtube>',
        "script-only": '<script id="__NEXT_DATA__" type="application/json">["{url}"]</script>',
    }
    for name, player in gates.items():
        url = site.embed(name)
        site.video(name, contentUrl=None, embedUrl=url, player=player.format(url=url, id=url[-11:]))
    loader = (
        '<div id="player"></div><script src="https://cdn.jwplayer.com/libraries/a.js"></script>'
    )
    site.video("player-not-seen", player=loader)
    site.video("not-a-watch-page", body=f"<p>{'Some long words. ' * 300}</p>")
    site.page("script-built", SHELL)
    url = site.embed("wrapper-blocked")
    wrapper = f'<iframe src="/media/oembed?url={url}"></iframe>'
    site.video("wrapper-blocked", contentUrl=None, embedUrl=url, player=wrapper)
    site.robots.append("/media/oembed")
    url = site.embed("watch-url-in-iframe")
    iframe = f'<iframe src="{url.replace("embed/", "watch?v=")}"></iframe>'
    site.video("watch-url-in-iframe", contentUrl=None, embedUrl=url, player=iframe)
    player = '<video controls src="/v/typo.mp4" poster="/t/player-file-dead.png"></video>'
    site.video("player-file-dead", player=player)
    player = '<video controls src="/v/past-fetch-limit.mp4"></video>'
    site.video("past-fetch-limit", player=f"<!--{' ' * 2 * 2**20}-->{player}")


def _listings(site):
    site.video("not-in-sitemap", listed=False)
    site.list("listed-but-gone")
    site.video("listed-differently", listed=False)
    file = f"{site.url}/v/listed-differently.mp4"
    site.list("listed-differently", {"name": "An old name", "contentUrl": file})
    site.video("moved", listed=False)
    site.server["/w/listed-on-wrong-page"] = redirect("/w/moved")
    site.list("listed-on-wrong-page", {"contentUrl": f"{site.url}/v/moved.mp4"})
    site.server["/w/listing-not-checked"] = Answer("", 403)
    site.list("listing-not-checked")


def _coverage(site):
    site.page("page-unreachable", Answer("", 403))
    site.page("bot-challenge", CHALLENGE)
    site.page("page-too-large", html("Large", " " * 21 * 2**20))
    site.page("redirect-loop", redirect("/w/redirect-loop"))
    site.entries.append(f"<url><loc>{site.url}/w/robots-disallowed</loc></url>")
    site.page("calendar/1", _next_month)
    site.server.fallback = lambda hit: (
        _next_month(hit) if "calendar" in hit.path else Answer("", 404)
    )


def _next_month(hit):
    return html("Calendar", f'<a href="{hit.path}/next">Next</a>')
