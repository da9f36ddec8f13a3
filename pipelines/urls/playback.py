"""How a page of vidmap's own embeds a host's player: without cookies, and from a given second."""

from pipelines.model.video import Video
from pipelines.urls import parameters
from pipelines.urls.file_types import extension_of
from pipelines.urls.providers import Providers

_BUILT_IN = Providers()
# What each host's player takes after its URL to start at a second. `{}` stands for that second.
_START = {
    "youtube": "start={}",
    "vimeo": "#t={}s",
    "wistia": "wtime={}s",
    "cloudflare": "startTime={}",
    "brightcove": "t={}s",
    "dailymotion": "startTime={}",
    "bunny": "t={}",
    "loom": "t={}",
    "peertube": "start={}s",
}
# Browsers cannot all play these in a `<video>`, so a player comes first.
_STREAMS = ("m3u8", "mpd")


def plays_file(video: Video) -> bool:
    is_stream = extension_of(video.content_loc or "") in _STREAMS
    return bool(video.content_loc) and not (is_stream and video.player_loc)


def can_seek(video: Video) -> bool:
    return plays_file(video) or seeking_url(video.player_loc or "") is not None


def private_url(player: str) -> str:
    """Give the form of a player's URL that sets no tracking cookies, if its host has one."""
    match _host_of(player):
        case "youtube":
            return player.replace("//www.youtube.com/", "//www.youtube-nocookie.com/", 1)
        case "vimeo" if "dnt" not in parameters(player):
            return _joined(player, "dnt=1")
        case "wistia":
            return _joined(player, "doNotTrack=true")
    return player


def seeking_url(player: str) -> str | None:
    """Give the private URL with `{}` for the second at which to start, if the host takes one."""
    start = _START.get(_host_of(player))
    return start and _joined(private_url(player), start)


def _host_of(player: str) -> str:
    found = _BUILT_IN.match(player)
    return found.provider.name if found else ""


def _joined(url: str, part: str) -> str:
    return url + ("" if part[0] == "#" else "&" if "?" in url else "?") + part
