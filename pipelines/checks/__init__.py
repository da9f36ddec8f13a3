"""Decide what the response to a check proves. One that proves nothing is unknown."""

from pipelines.checks.file_checks import read_media, read_thumbnail
from pipelines.checks.oembed import read_oembed
from pipelines.model.answers import Check, FetchResult
from pipelines.model.tasks import Kind

_READERS = {Kind.OEMBED: read_oembed, Kind.THUMBNAIL: read_thumbnail, Kind.MEDIA: read_media}


def read_response(kind: Kind, requested_url: str, response: FetchResult) -> Check:
    return _READERS[kind](requested_url, response)
