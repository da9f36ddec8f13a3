"""Small pages and sites, and reading what vidmap made of them."""

import gzip
import json
import shutil
import struct
import zlib
from html import escape

from lxml import etree

from tests.support.server import Answer

OFFLINE = ("--no-check", "--no-external")
MP4 = b"\0\0\0\x18ftypisom\0\0\x02\0isomiso2" + bytes(2000)


def png(width=160, height=90):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress((b"\0" + b"\x33\x66\x99" * width) * height))
    return b"\x89PNG\r\n\x1a\n" + header + pixels + chunk(b"IEND", b"")


def page(body="", title="A page", head=""):
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="description" content="All about {title}.">{head}</head>'
        f"<body><main><h1>{title}</h1>{body}</main></body></html>"
    )


def themed(html):
    """The page within a site's template."""
    header = (
        '<header><p>The Rope Loft</p><nav><a href="/">Home</a> <a href="/#knots">Knots</a> '
        '<a href="/#shop">Shop</a></nav></header>'
    )
    footer = "<footer><p>The Rope Loft has taught knots on the quay since 1952.</p></footer>"
    return html.replace("<main>", f"{header}<main>").replace("</main>", f"</main>{footer}")


def links(*hrefs):
    return "".join(f'<a href="{escape(href)}">Read on</a> ' for href in hrefs)


def video_page(name, body="", head=""):
    player = f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png"></video>'
    return page(player + body, f"Knot {name}", head)


def json_ld(**properties):
    data = {"@context": "https://schema.org", "@type": "VideoObject"} | properties
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def add_videos(site, count):
    """Pages /w/0 and so on, linked from the home page, with their files. Gives the paths."""
    paths = [f"/w/{number}" for number in range(count)]
    site["/"] = page(links(*paths), "Home")
    for number, path in enumerate(paths):
        site[path] = video_page(number)
        site[f"/v/{number}.mp4"] = MP4
        site[f"/t/{number}.png"] = png()
    return paths


def show(site, pages):
    """Make these pages the whole site, with a home page that links to each."""
    site.routes = {"/": page(links(*pages), "Home")} | pages


def build(folder, pages):
    """Make a fresh build folder of these pages, in which /w/1 is w/1.html."""
    shutil.rmtree(folder, ignore_errors=True)
    for path, html in pages.items():
        file = folder / f"{path[1:]}.html"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(html)
    return folder


def knots(numbers, **parts):
    """A watch page for each number, by path."""
    return {f"/w/{number}": video_page(number, **parts) for number in numbers}


def gallery(names, title="All knots", head=""):
    players = (
        f'<figure><video controls src="/v/{name}.mp4" poster="/t/{name}.png" title="Knot {name}">'
        "</video></figure>"
        for name in names
    )
    return page("".join(players), title, head)


def urlset(*urls):
    """Each URL is a text, or a text and its lastmod."""
    rows = "".join(
        f"<url><loc>{url}</loc></url>"
        if isinstance(url, str)
        else f"<url><loc>{url[0]}</loc><lastmod>{url[1]}</lastmod></url>"
        for url in urls
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>'


def sitemap_index(*urls):
    rows = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return (
        f'<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</sitemapindex>'
    )


def gzipped(text):
    return Answer(gzip.compress(text.encode()), headers={"Content-Encoding": "gzip"})


def listed(folder, origin=""):
    """Each `loc` of the folder's sitemap, less `origin`, with its videos' tags."""
    root = etree.parse(folder / "video-sitemap.xml").getroot()
    return {
        url.findtext("{*}loc").removeprefix(origin): [
            {etree.QName(tag).localname: tag.text for tag in video}
            for video in url.iter("{*}video")
        ]
        for url in root
    }


def contents(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}
