from hypothesis import given
from hypothesis import strategies as st

from crawler.media.playlists import Part, Rendition, is_playlist, parse_playlist

BASE = "https://a.test/v/list.m3u8?token=1"


def parse(*lines):
    body = "\r\n".join(["\ufeff#EXTM3U", *lines]).encode()
    assert is_playlist(body)
    return parse_playlist(body, BASE)


def test_a_master_playlist_gives_its_renditions():
    playlist = parse(
        '#EXT-X-I-FRAME-STREAM-INF:BANDWIDTH=1,URI="frames.m3u8"',
        '#EXT-X-STREAM-INF:BANDWIDTH=900,CODECS="avc1,RESOLUTION=1x1",RESOLUTION=640x360',
        "",
        "low/index.m3u8",
        "#EXT-X-STREAM-INF:BANDWIDTH=64",
        "//cdn.test/sound.m3u8",
    )
    assert playlist.renditions == [
        Rendition((640, 360), 900, "https://a.test/v/low/index.m3u8"),
        Rendition((0, 0), 64, "https://cdn.test/sound.m3u8"),
    ]


def test_ranges_follow_on_and_headers_and_keys_last():
    playlist = parse(
        '#EXT-X-MAP:URI="all.mp4",BYTERANGE="700@0"',
        *("#EXTINF:1.5,First, with a comma", "#EXT-X-BYTERANGE:100@700", "all.mp4"),
        '#EXT-X-KEY:METHOD=AES-128,URI="key"',
        *("#EXT-X-BYTERANGE:50", "#EXTINF:2", "all.mp4"),
        "#EXT-X-KEY:METHOD=NONE",
        *("#EXTINF:2,", "file:///video.ts", "#EXTINF:3,", "last.m4s", "#EXT-X-ENDLIST"),
    )
    file = "https://a.test/v/all.mp4"
    assert playlist.segments == [
        (Part(file, 700, 100), 1.5, Part(file, 0, 700), False),
        (Part(file, 800, 50), 2, Part(file, 0, 700), True),
        (Part("https://a.test/v/last.m4s"), 3, Part(file, 0, 700), False),
    ]
    assert not playlist.live


TAGS = ("#EXTINF:", "#EXT-X-BYTERANGE:", "#EXT-X-MAP:URI=", "#EXT-X-STREAM-INF:RESOLUTION=", "")


@given(st.lists(st.tuples(st.sampled_from(TAGS), st.text('a1²-.x@,="/: ', max_size=9))))
def test_any_text_gives_web_addresses_and_sound_numbers(lines):
    playlist = parse(*map("".join, lines))
    parts = [part for each in playlist.segments for part in (each.part, each.header) if part]
    assert all(each.url.startswith("https://") for each in [*parts, *playlist.renditions])
    assert all(part.offset >= 0 for part in parts)
    assert all(each.seconds >= 0 for each in playlist.segments)


def test_every_url_is_known_and_a_malformed_tag_that_does_not_matter_is_passed_over():
    master = parse(
        '#EXT-X-MEDIA:TYPE=AUDIO,URI="en.m3u8"', "#EXT-X-STREAM-INF:BANDWIDTH=1", "low.m3u8"
    )
    assert master.playlist_urls == {"https://a.test/v/en.m3u8", "https://a.test/v/low.m3u8"}
    media = parse(
        *("#EXT-X-TARGETDURATION:6.5", "#EXT-X-PROGRAM-DATE-TIME:today", '#EXT-X-MAP:URI="0.mp4"'),
        *("#EXTINF:6.5,", "1.m4s", "#EXT-X-PLAYLIST-TYPE:VOD"),
    )
    assert media.media_urls == {"https://a.test/v/0.mp4", "https://a.test/v/1.m4s"}
    assert media.seconds == 6.5
