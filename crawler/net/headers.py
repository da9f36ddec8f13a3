"""Read response headers as a browser does, when they repeat or are not UTF-8."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote_from_bytes

# Only the first line of these counts.
_SINGLE = {"content-length", "content-range", "etag", "last-modified", "retry-after"}
_SINGLE |= {"location", "refresh"}
_WITH_URLS = {"link", "location", "refresh"}
_ASCII = bytes(range(128))
_MEDIA_TYPE = re.compile(r'(?:^|,)\s*(([\w.+-]+/[\w.+-]+)\s*(?:;(?:"[^"]*"|[^,])*)?)', re.ASCII)


def decoded_headers(headers: Mapping[bytes, Sequence[bytes]]) -> dict[str, str]:
    decoded = {}
    for raw_name, values in headers.items():
        name = raw_name.decode("latin-1").lower()
        # Lines stay apart, because a value may hold commas.
        lines = b"\n".join(values[:1] if name in _SINGLE else values)
        if name == "content-type":
            decoded[name] = content_type_in(values)
        elif name in _WITH_URLS:
            # The server gets back the very bytes that it sent, whatever their encoding.
            decoded[name] = quote_from_bytes(lines, _ASCII)
        else:
            decoded[name] = lines.decode("utf-8", "replace")
    return decoded


def content_type_in(values: Sequence[bytes]) -> str:
    """Take the last valid type. If it merely repeats the one before, that one's charset holds."""
    chosen = chosen_type = ""
    for value, media_type in _MEDIA_TYPE.findall(b",".join(values).decode("latin-1")):
        if media_type.lower() != chosen_type or "charset" in value.lower():
            chosen, chosen_type = value, media_type.lower()
    return chosen
