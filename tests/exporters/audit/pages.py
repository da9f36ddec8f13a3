"""A loopback site that is built one sound video page at a time."""

import json
import struct
from html import escape

from tests.exporters.validate.samples import entry, urlset
from tests.support.server import Answer

MP4 = b"\0\0\0\x18ftypmp42" + bytes(64)
CONFIG = """
[providers.youtube]
oembed = "{site}/oembed"
[providers.vimeo]
oembed = "{site}/oembed"
"""


def png(width=640, height=360):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height) + bytes(16)


def html(title, body="", head=""):
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title>{head}</head>"
        f"<body><main><h1>{title}</h1>{body}</main></body></html>"
    )


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


class VideoSite:
    def __init__(self, server):
        self.server = server
        self.url = server.url
        self.links = []
        self.entries = []
        self.robots = []
        self.hosted = {}

    def page(self, name, answer):
        self.server[f"/w/{name}"] = answer
        self.links.append(f"/w/{name}")

    def video(self, name, /, *, head="", body="", player=None, listed=True, **changes):
        """A faultless watch page, but for the changes to its VideoObject; None drops a property."""
        self.server[f"/t/{name}.png"], self.server[f"/v/{name}.mp4"] = png(), MP4
        markup = {
            "@context": "https://schema.org",
            "@type": "VideoObject",
            "name": f"Knot {name}",
            "description": f"How to tie {name}.",
            "thumbnailUrl": f"{self.url}/t/{name}.png",
            "contentUrl": f"{self.url}/v/{name}.mp4",
            "uploadDate": "2024-03-05T10:00:00+01:00",
            "duration": "PT1M5S",
        } | changes
        markup = {key: value for key, value in markup.items() if value is not None}
        if player is None and "contentUrl" in markup:
            player = f'<video controls src="{markup["contentUrl"]}"></video>'
        elif player is None:
            player = f'<iframe src="{markup["embedUrl"]}"></iframe>'
        self.page(name, html(f"Knot {name}", player + body, json_ld(markup) + head))
        if listed:
            self.list(name, markup)

    def list(self, name, markup=None):
        markup = markup or {"contentUrl": f"{self.url}/v/{name}.mp4"}
        tags = {
            "thumbnail_loc": markup.get("thumbnailUrl", f"{self.url}/t/{name}.png"),
            "title": markup.get("name", f"Knot {name}"),
            "description": f"How to tie {name}.",
            "content_loc": markup.get("contentUrl"),
            "player_loc": markup.get("embedUrl"),
        }
        text = "".join(f"<video:{t}>{escape(v)}</video:{t}>\n" for t, v in tags.items() if v)
        self.entries.append(entry(text, f"{self.url}/w/{name}"))

    def embed(self, name, answer=None):
        """The player URL of a video whose host gives this oEmbed answer."""
        id_ = name.ljust(11, "_")[:11]
        self.server[f"/t/{name}.png"] = png()
        sound = {"title": f"Knot {name}", "thumbnail_url": f"{self.url}/t/{name}.png"}
        self.hosted[id_] = answer or json.dumps(sound)
        return f"https://www.youtube.com/embed/{id_}"

    def publish(self, folder):
        """Gives the arguments that audit it."""
        links = "".join(f'<a href="{path}">A page</a> ' for path in self.links)
        self.server["/"] = html("Knots", links)
        self.server["/video-sitemap.xml"] = urlset(*self.entries)
        lines = ["User-agent: Googlebot", *(f"Disallow: {path}" for path in self.robots)]
        lines += [
            "User-agent: *",
            "Disallow: /w/robots-disallowed",
            f"Sitemap: {self.url}/video-sitemap.xml",
        ]
        self.server["/robots.txt"] = "\n".join(lines)
        self.server["/oembed"] = self._oembed
        (folder / "vidmap.toml").write_text(CONFIG.format(site=self.url))
        return "audit", self.url, "-c", "vidmap.toml", "--no-external", "--json"

    def _oembed(self, hit):
        known = (answer for id_, answer in self.hosted.items() if id_ in hit.path)
        return next(known, Answer("Not Found", 404))
