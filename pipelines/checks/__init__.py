"""What the answer to a check proves. Whatever proves nothing is unknown."""

from pipelines.checks.files import read_media, read_thumbnail
from pipelines.checks.oembed import read_oembed
from pipelines.model.checks import Check, Reply
from pipelines.model.tasks import Kind

_READERS = {Kind.OEMBED: read_oembed, Kind.THUMBNAIL: read_thumbnail, Kind.MEDIA: read_media}


def read_reply(kind: Kind, requested_url: str, reply: Reply) -> Check:
    return _READERS[kind](requested_url, reply)
