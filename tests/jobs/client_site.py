"""An agency's client: a shop whose sitemaps are nested and gzipped, and not all well."""

import gzip

from tests.support.pages import MP4, json_ld, links, page, png, sitemap_index

GUIDES = ("tents", "stoves", "boots", "maps", "ropes", "lamps")


def build(site, repaired=False):
    site["/"] = page(links(*(f"/guides/{name}" for name in GUIDES)), "Outfitters")
    site["/robots.txt"] = f"User-agent: *\nDisallow: /cart\nSitemap: {site.url}/sitemap.xml.gz\n"
    for name in GUIDES:
        markup = json_ld(
            name=f"Choosing {name}",
            description=f"What to look for in {name}.",
            thumbnailUrl=f"{site.url}/img/{name}.png",
            contentUrl=f"{site.url}/video/{name}.mp4",
            uploadDate="2025-06-01T08:00:00Z",
        )
        player = f'<video controls src="/video/{name}.mp4" poster="/img/{name}.png"></video>'
        site[f"/guides/{name}"] = page(player, f"Choosing {name}", markup)
        site[f"/video/{name}.mp4"] = MP4
        site[f"/img/{name}.png"] = png()
    second = _urlset(site, GUIDES[3:])
    if not repaired:
        second = second.replace("ropes</video:title>", "ropes</video:titel>")
        del site["/img/stoves.png"]
    children = (f"{site.url}/maps/videos-{number}.xml.gz" for number in (1, 2))
    for path, text in {
        "/sitemap.xml.gz": sitemap_index(f"{site.url}/maps/videos.xml.gz"),
        "/maps/videos.xml.gz": sitemap_index(*children),
        "/maps/videos-1.xml.gz": _urlset(site, (*GUIDES[:3], "kayaks")),
        "/maps/videos-2.xml.gz": second,
    }.items():
        site[path] = gzip.compress(text.encode())


def _urlset(site, names):
    rows = "".join(
        f"<url><loc>{site.url}/guides/{name}</loc><video:video>\n"
        f"<video:thumbnail_loc>{site.url}/img/{name}.png</video:thumbnail_loc>\n"
        f"<video:title>Choosing {name}</video:title>\n"
        f"<video:description>What to look for in {name}.</video:description>\n"
        f"<video:content_loc>{site.url}/video/{name}.mp4</video:content_loc>\n"
        "</video:video></url>\n"
        for name in names
    )
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" '
        f'xmlns:video="http://www.google.com/schemas/sitemap-video/1.1">\n{rows}</urlset>'
    )
