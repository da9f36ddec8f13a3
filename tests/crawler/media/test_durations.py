import asyncio
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.media.video_files import header_of
from pipelines.checks.headers import read_header
from pipelines.model.answers import FetchResult
from tests.crawler.media.videos import FASTSTART, RATE, halves, noise, write
from tests.support.pages import json_ld, png

BASE = "https://a.test/"
SECONDS = 7


def measure(folder, name, ranges=True):
    """Give the duration, and the size of each response."""
    sizes = []

    async def get(url, limit, offset):
        data = (folder / url.removeprefix(BASE)).read_bytes()
        start = offset if ranges and offset else 0
        sizes.append(len(body := data[start : start + limit]))
        if not ranges or offset is None:
            return FetchResult(url, 200, {"content-length": str(len(data))}, body)
        span = f"bytes {start}-{start + len(body) - 1}/{len(data)}"
        return FetchResult(url, 206, {"content-range": span}, body)

    return asyncio.run(header_of(BASE + name, get)).duration, sizes


def clip():
    return [noise((160, 96), seed) for seed in range(SECONDS * RATE)]


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize(
    ("name", "options", "seconds", "requests"),
    [
        ("first.mp4", FASTSTART, SECONDS, 1),
        ("last.mp4", None, SECONDS, 2),
        ("last.mov", None, SECONDS, 2),
        ("a.mkv", None, SECONDS, 1),
        # Its header counts the first fragment alone.
        ("fragments.mp4", {"movflags": "frag_keyframe"}, None, 1),
        ("live.mkv", {"live": "1"}, None, 1),
    ],
)
def test_a_files_duration_takes_few_requests(tmp_path, name, options, seconds, requests, ranges):
    size = len(write(tmp_path / name, clip(), options=options))
    found, sizes = measure(tmp_path, name, ranges)
    assert (found, len(sizes)) == (seconds, requests)
    assert not ranges or sum(sizes) < size / 4


def test_webm_and_hls(tmp_path):
    webm = write(tmp_path / "a.webm", [halves()] * 3 * RATE, codec="libvpx")
    assert read_header(webm[:4096]).seconds == 3
    (tmp_path / "all.m3u8").write_text("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nlow.m3u8\n")
    (tmp_path / "low.m3u8").write_text(segments := "#EXTM3U\n" + "#EXTINF:6.5,\na.ts\n" * 10)
    assert measure(tmp_path, "all.m3u8")[0] is None
    (tmp_path / "low.m3u8").write_text(f"{segments}#EXT-X-ENDLIST\n")
    assert measure(tmp_path, "all.m3u8")[0] == 65


def test_a_crawl_reads_a_missing_duration_once(gallery):
    for name in ("bare.mp4", "stated.mp4"):
        write(gallery.files / name, clip())
    gallery.serve()
    gallery.site["/t.png"] = png()
    gallery.show("bare.mp4", attributes='poster="/t.png"')
    stated = json_ld(name="Knot", contentUrl="/v/stated.mp4", duration="PT9S")
    gallery.show("stated.mp4", stated, 'poster="/t.png"')
    for requests in ([3, 1], [0, 0]):
        durations = {name: video["duration"] for name, video in gallery.crawl().items()}
        assert durations == {"bare": str(SECONDS), "stated": "9"}
        assert [gallery.site.paths().count(f"/v/{name}.mp4") for name in durations] == requests


def box(kind, content=b""):
    return struct.pack(">I4s", 8 + len(content), kind) + content


def movie(seconds, *boxes):
    header = box(b"mvhd", struct.pack(">B19xIQ", 1, 90_000, seconds * 90_000))
    return box(b"ftyp", b"isom") + box(b"moov", header + b"".join(boxes))


@pytest.mark.parametrize(
    ("data", "seconds"),
    [
        (movie(5400, box(b"trak", bytes(2**20)))[:4096], 5400),
        (movie(0, box(b"mvex", box(b"mehd", struct.pack(">4xI", 61 * 90_000)))), 61),
        (movie(9 * 3600), None),
    ],
    ids=["long index", "fragmented", "over eight hours"],
)
def test_headers(data, seconds):
    assert read_header(data).seconds == seconds


def test_a_padded_matroska_header_takes_a_longer_read():
    padded = bytes.fromhex(f"1a45dfa380 18538067ff ec5000{'00' * 4096} 1549a96687 4489844579c000")
    assert (read_header(padded[:4096]).read_from, read_header(padded).seconds) == (0, 4)


@given(st.data())
def test_a_damaged_header_gives_no_error(data):
    webm = bytes.fromhex("1a45dfa380 18538067ff 1549a96687 4489844579c000")
    assert read_header(webm).seconds == 4
    damaged = bytearray(data.draw(st.sampled_from([movie(60), webm])))
    for at, byte in data.draw(
        st.lists(st.tuples(st.integers(0, len(damaged) - 1), st.integers(0, 255)))
    ):
        damaged[at] = byte
    seconds = read_header(bytes(damaged[: data.draw(st.integers(0, 80))])).seconds
    assert seconds is None or 1 <= seconds <= 28_800
