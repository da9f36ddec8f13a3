"""The decoder's process, given bytes."""

import asyncio
import random
import subprocess
import sys
from fractions import Fraction

import av
import pytest

from crawler.media import process
from crawler.media.decoder_messages import Failure, Order, Problem, Still, Unread
from tests.crawler.media.videos import (
    BLACK,
    BLUE,
    FASTSTART,
    RED,
    WHITE,
    Picture,
    halves,
    plain,
    write,
)


def decode(data):
    async def read(offset, length):
        return data[offset : offset + length]

    return asyncio.run(process.decode(Order(len(data), may_seek=True), read))


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mp4", "libx264"), ("a.webm", "libvpx"), ("a.webm", "libvpx-vp9")]
)
def test_black_and_blank_stretches_are_passed_over(tmp_path, name, codec):
    frames = [plain(BLACK)] * 40 + [plain(WHITE)] * 30 + [halves()] * 30
    still = decode(write(tmp_path / name, frames, codec=codec))
    assert Picture(still.jpeg).halves == (RED, BLUE)
    assert (still.seconds, still.video_size, still.jpeg_size) == (10, (320, 180), (320, 180))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_metadata_that_is_not_utf8_does_no_harm(tmp_path, name):
    data = write(tmp_path / name, [halves()] * 10)
    assert b"Lavf" in data
    still = decode(data.replace(b"Lavf", b"\xe9t\xe9\xff").replace(b"VideoH", b"Vid\xe9oH"))
    assert Picture(still.jpeg).halves == (RED, BLUE)


def test_a_video_whose_only_keyframe_is_black_still_gives_a_frame(tmp_path):
    still = decode(write(tmp_path / "a.mp4", [plain()] * 30 + [halves()] * 10, gop=250))
    assert Picture(still.jpeg).halves == (RED, BLUE)


def test_a_blank_video_gives_none(tmp_path):
    assert decode(write(tmp_path / "a.mp4", [plain(BLUE)] * 20)) == Failure(Problem.BLANK)


@pytest.mark.parametrize(
    ("size", "pixel_shape", "shown", "thumbnail"),
    [
        ((1920, 1080), None, (1920, 1080), (1280, 720)),
        ((704, 576), Fraction(16, 11), (1024, 576), (1024, 576)),
        ((32, 16), None, (32, 16), (120, 60)),
    ],
)
def test_the_shape_is_that_which_a_player_shows(tmp_path, size, pixel_shape, shown, thumbnail):
    still = decode(write(tmp_path / "a.mp4", [halves(size=size)] * 2, pixel_shape=pixel_shape))
    assert (still.video_size, still.jpeg_size) == (shown, thumbnail)
    assert Picture(still.jpeg).size == thumbnail


@pytest.mark.parametrize(
    ("anticlockwise", "size", "red_at"),
    [(90, (180, 320), (0.5, 0.75)), (-90, (180, 320), (0.5, 0.25)), (180, (320, 180), (0.75, 0.5))],
)
def test_a_phone_video_comes_out_upright(tmp_path, anticlockwise, size, red_at):
    picture = Picture(
        decode(write(tmp_path / "a.mp4", [halves()] * 2, rotation=anticlockwise)).jpeg
    )
    assert (picture.size, picture.at(*red_at), picture.rotation) == (size, RED, 0)


def test_the_same_file_gives_the_same_bytes(tmp_path):
    data = write(tmp_path / "a.mp4", [halves()] * 20)
    jpeg = decode(data).jpeg
    assert decode(data).jpeg == jpeg and b"Lavc" not in jpeg


def test_sound_alone_is_not_corrupt(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame("fltp", "mono", 1024)
        silence.planes[0].update(bytes(4096))
        silence.sample_rate = 8000
        container.mux(stream.encode(silence) + stream.encode(None))
    assert decode((tmp_path / "a.mp4").read_bytes()) == Failure(Problem.NO_PICTURE)


def test_a_file_that_names_other_files_opens_none(tmp_path, site, monkeypatch):
    site["/a.ts"] = write(tmp_path / "a.ts", [halves()] * 10)
    monkeypatch.chdir(tmp_path)
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{site.url}/a.ts\n#EXT-X-ENDLIST\n"
    for text in (playlist, "ffconcat version 1.0\nfile a.ts\n"):
        assert decode(text.encode()) == Failure(Problem.CORRUPT)
    assert site.hits == []


@pytest.mark.parametrize("seed", range(6))
def test_a_damaged_file_gets_an_answer(tmp_path, seed):
    data = bytearray(write(tmp_path / "a.mp4", [halves()] * 20, options=FASTSTART))
    chance = random.Random(seed)
    for _ in range(40):
        data[chance.randrange(len(data))] = chance.randrange(256)
    assert isinstance(decode(bytes(data)), Still | Failure)


def test_a_slow_decoder_is_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(process, "MAX_SECONDS", 0)
    with pytest.raises(Unread, match="took over"):
        decode(write(tmp_path / "a.mp4", [halves()] * 2))


def test_the_decoder_can_open_nothing_once_it_is_confined(tmp_path):
    script = "from crawler.media import decoder; decoder._confine(); open('a', 'w')"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert b"Too many open files" in done.stderr and not (tmp_path / "a").exists()
