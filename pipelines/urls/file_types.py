"""The extensions of video files, without their dots. No other module lists them."""

from pipelines.urls import without_query

# Whole files that browsers play, the most widely supported first.
BROWSER_FILES = ("mp4", "m4v", "webm", "mov", "ogv")
# HLS and DASH playlists, and the pieces that they list.
MANIFESTS = ("m3u8", "mpd")
SEGMENTS = ("ts", "m2ts", "m4s", "cmfv", "cmfa")
# Google's list of formats has none of these.
UNSUPPORTED_BY_GOOGLE = ("mpd", "flv", "f4v")
VIDEO_EXTENSIONS = (
    *BROWSER_FILES,
    *MANIFESTS,
    *("mkv", "avi", "wmv", "flv", "f4v", "mpeg", "mpg", "m2v", "3gp", "3g2", "asf", "divx"),
    *("vob", "qvt"),
)
AUDIO_EXTENSIONS = ("mp3", "m4a", "aac", "wav", "oga", "opus", "flac")
IMAGE_EXTENSIONS = ("jpg", "jpeg", "png", "gif", "webp", "avif", "svg", "bmp", "ico")


def extension_of(url: str) -> str:
    """The extension of the file that a URL or path names, in lower case. Empty if it has none."""
    name = without_query(url).removesuffix("/").rpartition("/")[2].partition(";")[0]
    return name.rpartition(".")[2].lower() if "." in name else ""
