"""How files and streams are read in a crawl."""

import pytest

from tests.crawler.media.videos import (
    BLUE,
    FASTSTART,
    GREEN,
    RED,
    Ranged,
    halves,
    plain,
    write,
    write_large,
)
from tests.support.pages import MP4, listed
from tests.support.server import Answer, redirect

CLIP = [plain()] * 20 + [halves()] * 20


@pytest.mark.parametrize(
    ("name", "options", "has_duration"),
    [
        ("index-first.mp4", FASTSTART, True),
        ("index-last.mp4", None, True),
        ("fragmented.mp4", {"movflags": "frag_keyframe+empty_moov"}, False),
        ("large.webm", None, True),
    ],
)
def test_a_frame_takes_under_five_percent_of_200_mb(gallery, name, options, has_duration):
    path = gallery.files / name
    seconds = write_large(path, 200, options)
    size = path.stat().st_size
    gallery.site[f"/v/{name}"] = served = Ranged(path)
    gallery.show(name)
    (video,) = gallery.crawl().values()
    path.unlink()
    assert size >= 200 * 10**6 and served.sent < size * 0.05
    assert gallery.picture(video).size == (640, 360)
    assert video.get("duration") == (str(seconds) if has_duration else None)


def test_a_server_that_ignores_range_is_read_only_so_far(gallery):
    site, sent = gallery.site, []

    def endless(hit):
        def chunks():
            yield write(gallery.files / "start.mp4", CLIP)[:32] + b"\x7f\0\0\0mdat"
            while True:
                sent.append(2**20)
                yield bytes(2**20)

        return Answer(chunks())

    write_large(gallery.files / "first.mp4", 40, FASTSTART)
    write_large(gallery.files / "last.mp4", 2)
    for name in ("first.mp4", "last.mp4"):
        site[f"/v/{name}"] = (gallery.files / name).read_bytes()
        gallery.show(name)
    site["/v/endless.mp4"] = endless
    gallery.show("endless.mp4")
    assert set(gallery.crawl()) == {"first", "last"}
    assert "ignores range requests" in gallery.findings("endless")["no-frame"]
    assert sum(sent) < 100 * 2**20


def test_a_file_that_gives_no_frame_is_reported_and_held_back(gallery):
    whole = write(gallery.files / "good.mp4", CLIP, options=FASTSTART)
    write(gallery.files / "black.mp4", [plain()] * 10)
    corrupt = {"fake": MP4, "half": whole[:-200], "text": b"Not a video. " * 9}
    for name, content in corrupt.items():
        (gallery.files / f"{name}.mp4").write_bytes(content)
    gallery.serve()
    for name in ("good", "black", *corrupt):
        gallery.show(f"{name}.mp4")
    for _ in range(2):
        assert set(gallery.crawl()) == {"good"}
        assert "blank" in gallery.findings("black")["no-frame"]
        for name in corrupt:
            assert {"media-corrupt", "missing-thumbnail"} <= set(gallery.findings(name))
    (gallery.files / "half.mp4").write_bytes(whole)
    assert set(gallery.crawl()) == {"good", "half"}


def hls(gallery, name, frames=CLIP, **options):
    settings = {"hls_time": "1", "hls_playlist_type": "vod"} | options
    return write(gallery.files / f"{name}.m3u8", frames, options=settings).decode()


def test_streams(gallery):
    files = gallery.files
    text = hls(gallery, "ts")
    hls(gallery, "fragments", hls_segment_type="fmp4")
    hls(gallery, "ranges", hls_segment_type="fmp4", hls_flags="single_file")
    hls(gallery, "sharp", [halves(GREEN, RED, (1280, 720))] * 10)
    playlists = {
        "master": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nsound.m3u8\n"
        "#EXT-X-STREAM-INF:BANDWIDTH=2,RESOLUTION=320x180\nts.m3u8\n"
        "#EXT-X-STREAM-INF:BANDWIDTH=3,RESOLUTION=1280x720\n/moved.m3u8\n"
        "#EXT-X-STREAM-INF:BANDWIDTH=4,RESOLUTION=3840x2160\nhuge.m3u8\n",
        "live": text.replace("#EXT-X-ENDLIST", "").replace("#EXT-X-PLAYLIST-TYPE:VOD", ""),
        "locked": text.replace("#EXTINF", '#EXT-X-KEY:METHOD=AES-128,URI="key"\n#EXTINF', 1),
        "circle": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\ncircle.m3u8\n",
    }
    for name, content in playlists.items():
        (files / f"{name}.m3u8").write_text(content)
    gallery.serve()
    gallery.site["/moved.m3u8"] = redirect("/v/sharp.m3u8")
    for name in ("ts", "fragments", "ranges", *playlists):
        gallery.show(f"{name}.m3u8")
    videos = gallery.crawl()
    assert {n: (gallery.picture(v).halves, v.get("duration")) for n, v in videos.items()} == {
        **dict.fromkeys(("ts", "fragments", "ranges"), ((RED, BLUE), "4")),
        "master": ((GREEN, RED), "1"),
        "live": ((RED, BLUE), None),
    }
    assert "encrypted" in gallery.findings("locked")["no-frame"]
    assert "no segment" in gallery.findings("circle")["no-frame"]
    assert not {"/v/key", "/v/sound.m3u8", "/v/huge.m3u8"} & set(gallery.site.paths())


def test_segments_obey_robots_and_no_external_and_get_no_credentials(gallery, serve, vidmap):
    site, other = gallery.site, serve()
    text = hls(gallery, "ts")
    gallery.serve()
    other.routes = dict(site.routes)
    site["/robots.txt"] = "User-agent: vidmap\nDisallow: /closed/"
    site["/v/closed.m3u8"] = text.replace("\nts", "\n/closed/ts")
    site["/v/away.m3u8"] = text.replace("\nts", f"\n{other.url}/v/ts")
    for name in ("ts", "closed", "away"):
        gallery.show(f"{name}.m3u8")
    assert set(gallery.crawl()) == {"ts"}
    assert "robots.txt" in gallery.findings("closed")["no-frame"]
    assert other.hits == [] and not any(path.startswith("/closed") for path in site.paths())
    site.hits.clear()
    vidmap("crawl", site.url, "-o", gallery.out, env={"VIDMAP_AUTH": "ann:secret"})
    assert list(listed(gallery.out, site.url)) == ["/w/away", "/w/ts"]
    assert all(hit.headers["Authorization"] for hit in site.hits)
    assert other.hits and not any(hit.headers["Authorization"] for hit in other.hits)
