"""A broadcaster's catch-up service, with its own HLS streams."""

from tests.support.pages import json_ld, links, page, png, urlset
from tests.support.server import Answer

MASTER = (
    '#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=2400000,RESOLUTION=1280x720,CODECS="avc1.4d401f"\n'
    "720p.m3u8\n"
)
RENDITION = "#EXTM3U\n#EXT-X-TARGETDURATION:6\n#EXTINF:6.0,\n0.ts\n#EXT-X-ENDLIST\n"

RIGHTS = """\
Catch-up rights, spring;;;;
;;;;
Page;Territories;Blocked in;Rights end;Notes
/programmes/coast/*;DE, AT, CH;;31.12.2099;Whole series
/programmes/coast/episode-1;;;01.02.2020;Music rights ran out
/programmes/coast/episode-2;Germany;;01.02.2098 23:59;Köln only
;;;;
"""


def path_of(number):
    return f"/programmes/coast/episode-{number}"


def build(site, episodes):
    paths = [path_of(number) for number in range(episodes)]
    site["/"] = page(links(*paths[:3]), "Catch up")
    site["/robots.txt"] = f"User-agent: *\nAllow: /\nSitemap: {site.url}/sitemap.xml\n"
    site["/sitemap.xml"] = urlset(*(site.url + path for path in paths))
    for number, path in enumerate(paths):
        stream, still = f"/hls/coast-{number}/master.m3u8", f"/stills/coast-{number}.png"
        markup = json_ld(
            name=f"Coast, episode {number}",
            description=f"Walking the shore, part {number}.",
            thumbnailUrl=site.url + still,
            uploadDate="2019-05-04T20:15:00+02:00",
            duration="PT44M30S",
            contentUrl=site.url + stream,
        )
        player = (
            f'<video-js class="vjs-fluid" controls poster="{still}" data-setup="{{}}">'
            f'<source src="{stream}" type="application/x-mpegURL"></video-js>'
        )
        site[path] = page(player, f"Coast, episode {number}", markup)
        site[still] = png()
        for name, text in (("master", MASTER), ("720p", RENDITION)):
            site[f"/hls/coast-{number}/{name}.m3u8"] = Answer(
                text, headers={"Content-Type": "application/vnd.apple.mpegurl"}
            )
    return paths
