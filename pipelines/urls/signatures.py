"""Signatures and cache-busters: the parts of a URL that change while its file stays the same."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from urllib.parse import unquote

from pipelines.urls import parameters, path_of, query_of, without_query

_TOKEN = re.compile(r"(?:\w+[_-])?token|jwt")
_SIGNATURE = re.compile(
    r"x-(?:amz|goog|oss)-[\w-]+|(?:x-)?signature|sig|hmac|key-pair-id|keyname|awsaccesskeyid"
    r"|googleaccessid|ossaccesskeyid|token_path|validfrom|wowzatoken\w+"
)
_DEADLINE = re.compile(r"(?:x-(?:\w+-)?)?expires?|expires_?at|expiry|exp|validto|wowzatokenendtime")
# Each of these holds a signature together with its deadline.
_TICKET = re.compile(r"policy|hdnts|hdnea|hdntl|__token__|__gda__|auth_key|wmsauthsign")
# Short names that make a signature only when they come together, and all that belong to it then.
_SIGNATURE_SETS = (
    ({"sig", "se"}, re.compile(r"s[etpvri]|spr|sip|srt|ss|sk\w+")),  # Azure
    ({"oh", "oe"}, re.compile(r"oh|oe|_nc_\w+|efg|ccb|vs")),  # Facebook and Instagram
    ({"ex", "hm"}, re.compile("ex|is|hm")),  # Discord
    ({"md5", "expires"}, re.compile("md5")),  # nginx
    ({"st", "e"}, re.compile("st|e")),  # nginx
    ({"hash", "expires"}, re.compile("hash")),
    ({"hash", "validto"}, re.compile("hash|ip")),
)
_DEADLINE_IN_TEXT = re.compile(r"exp(?<![a-z]exp)(?:ires?)?(?:=|%3[Dd]|(?<=e)/)(\d{10})(?!\d)")
_JWT = re.compile(r"eyJ(?<=[/=]eyJ)[\w-]+\.([\w-]+)\.")
_SIGNED_SEGMENT = re.compile(r"/(?=[^/]*\b(?:exp|expires)(?:=|%3[Dd])\d{10})[^/]*+(?=/)")

# WordPress numbers the players of a page in `_`.
_CACHE_BUSTER = re.compile(r"_+|cb|(?:no_?)?cache\w*|bust(?:er)?|rand(?:om)?|rnd|dpl|utm_\w+")
# These select the video on some servers, so they count only if the path already names it.
_VERSION = re.compile(r"_?(?:v|ver|version|rev|revision|r|t|ts|time|timestamp|mtime|build|hash)")
_VERSION_VALUE = re.compile(r"v?[\d._-]+|[\da-f]{6,}")
_CLOCK = re.compile(r"_?(?:t|ts|time|timestamp)")
_TIMESTAMP = re.compile(r"[12]\d{9}(?:\d{3}|\.\d+)?|20\d{12}|0\.\d{8,}")
_STATIC_FILE = re.compile(
    r"\.(?!php|aspx?|as[hm]x|jsp|cgi|cfm|s?html?)[a-z0-9]{3,4}$", re.IGNORECASE
)
# A file that is named by these words alone may be a service that hands out many files.
_SERVICE_WORD = re.compile(
    r"(?:api|asset|cdn|clip|content|deliver|dl|download|fetch|file|get|hls|image|img|index|manifest"
    r"|master|media|movie|play|playback|player|playlist|poster|private|protected|proxy|secure|serve"
    r"|source|stream|streaming|thumb|thumbnail|video|view|vod|watch|v\d?|s){0,4}",
    re.IGNORECASE,
)


def stable_url(url: str) -> str:
    """The URL of a file or image without its signature and cache-buster.

    Two URLs with the same stable form name the same file. It is for comparing, not for requesting.
    """
    if "?" not in url and "exp" not in url:
        return url
    values = parameters(url)
    changing = signature_names(url) | _cache_busters(url, values)
    kept = sorted(f"{name}={value}" for name, value in values.items() if name not in changing)
    path = _SIGNED_SEGMENT.sub("", without_query(url))
    return f"{path}?{'&'.join(kept)}" if kept else path


def is_signed(url: str) -> bool:
    """Whether the URL carries a signature that will expire."""
    # Firebase Storage's token lasts until it is revoked.
    if "alt=media" in url:
        return False
    if _DEADLINE_IN_TEXT.search(url) or _JWT.search(url):
        return True
    if "?" not in url:
        return False
    names = signature_names(url)
    return _has_deadline(names) or any(map(_TOKEN.fullmatch, names))


def has_lone_token(url: str) -> bool:
    """Whether the URL's signature is only a token, which may as well be the video's id."""
    names = signature_names(url) if "?" in url else ()
    return bool(names) and all(map(_TOKEN.fullmatch, names))


def proof_names(url: str) -> set[str]:
    """The names of the parameters that a host may need to see before it plays a video."""
    return signature_names(url) | set(filter(_TOKEN.fullmatch, parameters(url)))


def expires_at(url: str) -> float | None:
    """When a signed URL stops working, in seconds since 1970. None if the URL does not say."""
    deadlines = []
    if is_signed(url):
        with suppress(ValueError, OverflowError):
            for deadline in _deadlines(url):
                deadlines.append(deadline)
    return min(deadlines, default=None)


def signature_names(url: str) -> set[str]:
    """The names of the query parameters that make up the URL's signature."""
    names = set(parameters(url))
    signature = set(filter(_SIGNATURE.fullmatch, names))
    timing = {name for name in names if _DEADLINE.fullmatch(name) or _TICKET.fullmatch(name)}
    for together, members in _SIGNATURE_SETS:
        if together <= names:
            timing.update(filter(members.fullmatch, names))
    tokens = set(filter(_TOKEN.fullmatch, names))
    # In `/stream.mp4?token=…` nothing else says which video is meant, so the token is its id.
    # Beside a deadline that nothing else signs, it is the signature.
    others = names - tokens - signature - timing
    is_id = (
        tokens
        and (signature or not timing)
        and not _names_one_file(url)
        and not others - _cache_busters(url, parameters(url))
    )
    return signature | timing | (set() if is_id else tokens)


def _has_deadline(names: set[str]) -> bool:
    return any(_DEADLINE.fullmatch(name) or _TICKET.fullmatch(name) for name in names) or any(
        together <= names for together, _ in _SIGNATURE_SETS
    )


def _names_one_file(url: str) -> bool:
    """Whether the path alone says which file is meant."""
    path = path_of(url)
    if not _STATIC_FILE.search(path):
        return bool(re.search(r"\d{3}|/\d+(?:/|$)", path))
    *folders, name = path.rpartition(".")[0].split("/")
    # A folder of one plain word may be a section of the site as well as one video's.
    telling = [folder for folder in folders if not folder.isalpha()]
    return not all(map(_SERVICE_WORD.fullmatch, re.split("[/_-]", "/".join([*telling, name]))))


def _cache_busters(url: str, values: dict[str, str]) -> set[str]:
    is_static = bool(_STATIC_FILE.search(path_of(url)))
    is_named = is_static and _names_one_file(url)

    def is_buster(name: str, value: str) -> bool:
        if _CACHE_BUSTER.fullmatch(name):
            return True
        if not value:
            return is_named and bool(_VERSION_VALUE.fullmatch(name))
        if not _TIMESTAMP.fullmatch(value):
            return is_named and bool(_VERSION.fullmatch(name) and _VERSION_VALUE.fullmatch(value))
        if is_named:
            return not name.endswith("id")
        return bool((_VERSION if is_static else _CLOCK).fullmatch(name))

    return {name for name, value in values.items() if is_buster(name, value)}


def _deadlines(url: str) -> Iterator[float]:
    """Each deadline that the URL states. Raises ValueError at one that is malformed."""
    values = {name: unquote(value) for name, value in parameters(url).items()}
    yield from map(float, _DEADLINE_IN_TEXT.findall(url))
    for name, value in values.items():
        is_deadline = _DEADLINE.fullmatch(name) or name == "e"
        if is_deadline and re.fullmatch(r"\d{10}|\d{13}", value):
            yield float(value[:10])
        # S3, Google Cloud Storage and Alibaba state a start and a lifetime.
        elif is_deadline and (start := values.get(name.replace("expires", "date"), value)) != value:
            yield _seconds(start) + int(value)
    if {"sig", "se"} <= values.keys():
        yield _seconds(values["se"])
    for name, partner in (("oe", "oh"), ("ex", "hm")):
        if partner in values and len(values.get(name, "")) == 8:
            yield int(values[name], 16)
    # Fastly puts the deadline before the signature.
    yield from map(float, re.findall(r"\btoken=(\d{10})_[0-9a-f]{40}", query_of(url)))
    # CloudFront's custom policy is JSON, in base64 with three letters of its own.
    policy = _decoded(values.get("policy", "").translate(str.maketrans("-_~", "+=/")))
    yield from map(float, re.findall(r'"DateLessThan"\s*:\s*\{\s*"[\w:]+"\s*:\s*(\d{10})', policy))
    for claims in _JWT.findall(url):
        yield from map(float, re.findall(r'"exp"\s*:\s*"?(\d{10})', _decoded(claims)))


def _seconds(moment: str) -> float:
    parsed = datetime.fromisoformat(moment)
    return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()


def _decoded(text: str) -> str:
    return base64.urlsafe_b64decode(f"{text}==").decode("latin-1")
