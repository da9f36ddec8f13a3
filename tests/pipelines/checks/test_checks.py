import json
import struct
from urllib.parse import quote

import pytest

from pipelines.checks import read_response
from pipelines.model.answers import FetchResult, State
from pipelines.model.tasks import Kind
from pipelines.model.video import Video

URL = "https://cdn.example.com/a"
YOUTUBE = "https://www.youtube.com/watch?v=AAAAAAAAAAA"
VIMEO = "https://vimeo.com/123456789"
OTHER = "https://video.example.com/v/1"
MP4 = b"\0\0\0\x18ftypmp42"
PAGE = b"<!DOCTYPE html><title>Home</title>"
CHALLENGE = b"<html><title>Just a moment...</title>"
OK, BROKEN, UNKNOWN = State


def png(width, height):
    return b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height) + b"\x08\x02\0\0\0"


def outcome(check):
    return check.state, check.fault and check.fault.rule


def oembed(video, status, body):
    url = f"http://127.0.0.1:1/oembed?url={quote(video, safe='')}&format=json&maxwidth=1280"
    return read_response(Kind.OEMBED, url, FetchResult(url, status, {}, body))


@pytest.mark.parametrize(
    ("video", "status", "body", "state", "rule"),
    [
        (YOUTUBE, 404, b"Not Found", BROKEN, "video-deleted"),
        (YOUTUBE, 400, b"Bad Request", BROKEN, "video-deleted"),
        (YOUTUBE, 403, b"Forbidden", BROKEN, "video-private"),
        (YOUTUBE, 200, b"Forbidden", BROKEN, "video-private"),
        (YOUTUBE, 401, b"Unauthorized", BROKEN, "embedding-disabled"),
        (YOUTUBE, 403, PAGE, UNKNOWN, "oembed-unknown"),
        (YOUTUBE, 429, b"", UNKNOWN, "oembed-unknown"),
        (YOUTUBE, 200, PAGE, UNKNOWN, "oembed-unknown"),
        (YOUTUBE, 200, b'{"error": "quota"}', UNKNOWN, "oembed-unknown"),
        (YOUTUBE, 200, b'{"a":' * 100_000, UNKNOWN, "oembed-unknown"),
        (VIMEO, 403, b"403 Forbidden", BROKEN, "embedding-disabled"),
        (VIMEO, 404, CHALLENGE, UNKNOWN, "oembed-unknown"),
        (VIMEO, 200, b'{"html": "x", "domain_status_code": 403}', BROKEN, "embedding-disabled"),
        (VIMEO, 200, b'{"html": "x"}', UNKNOWN, "video-restricted"),
        (OTHER, 404, b"", BROKEN, "video-deleted"),
        (OTHER, 401, b"", UNKNOWN, "oembed-unknown"),
        (OTHER, 400, b"", UNKNOWN, "oembed-unknown"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_oembed_failures(video, status, body, state, rule):
    assert outcome(oembed(video, status, body)) == (state, rule)


def test_oembed_values_are_made_valid():
    answer = {
        "title": "Knots &amp; hitches",
        "description": "",
        "duration": 61.5,
        "upload_date": "2024-05-06 14:30:00",
        "thumbnail_url": URL,
        "thumbnail_width": "100%",
    }
    assert oembed(VIMEO, 200, json.dumps(answer).encode()).values == Video(
        thumbnail_loc=URL, title="Knots & hitches", duration=62, publication_date="2024-05-06"
    )


@pytest.mark.parametrize(
    ("kind", "status", "body", "state", "rule"),
    [
        (Kind.THUMBNAIL, 206, png(60, 30), OK, None),
        (Kind.THUMBNAIL, 200, b"\xff\xd8\xff\xe1\xff\xff", OK, None),
        (Kind.THUMBNAIL, 200, b'<?xml version="1.0"?>\n<svg xmlns="x"/>', OK, None),
        (Kind.THUMBNAIL, 200, png(59, 30), OK, "thumbnail-too-small"),
        (Kind.THUMBNAIL, 200, b"II*\0", OK, "thumbnail-format"),
        (Kind.THUMBNAIL, 404, png(120, 90), BROKEN, "thumbnail-dead"),
        (Kind.THUMBNAIL, 200, PAGE, BROKEN, "thumbnail-not-image"),
        (Kind.THUMBNAIL, 200, CHALLENGE, UNKNOWN, "thumbnail-unknown"),
        (Kind.MEDIA, 200, MP4, OK, None),
        (Kind.MEDIA, 200, png(60, 30), OK, "media-not-video"),
        (Kind.MEDIA, 410, b"", BROKEN, "media-dead"),
        (Kind.MEDIA, 200, b"", BROKEN, "media-dead"),
        (Kind.MEDIA, 200, PAGE, BROKEN, "media-is-html"),
        (Kind.MEDIA, 200, PAGE + b"<input type=password>", BROKEN, "media-needs-login"),
        *[(Kind.MEDIA, code, PAGE, UNKNOWN, "media-unknown") for code in (401, 403, 429, 503)],
    ],
)
def test_files(kind, status, body, state, rule):
    reply = FetchResult(URL, status, {"content-length": str(len(body))}, body)
    assert outcome(read_response(kind, URL, reply)) == (state, rule)


def test_a_file_has_the_size_of_the_whole():
    headers = {"content-type": "video/mp4", "content-range": "bytes 0-11/5000"}
    check = read_response(
        Kind.MEDIA, URL, FetchResult(URL, 206, headers | {"content-length": "12"}, MP4)
    )
    assert check.values == Video(mime_type="video/mp4", file_size=5000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_oembed_is_read_in_any_unicode_encoding_and_with_half_an_emoji(encoding):
    body = '{"type": "video", "title": "Nœud \\ud83d"}'.encode(encoding)
    assert oembed(OTHER, 200, body).values.title == "Nœud"
