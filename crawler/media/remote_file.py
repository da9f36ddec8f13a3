"""Read parts of a remote file with range requests, within an allowance."""

import hashlib
import re
from collections.abc import Awaitable, Callable
from itertools import takewhile
from typing import Self

from crawler.media.decoder_messages import Unread
from pipelines.model.answers import FetchResult

# A URL, the most bytes to keep, and the offset to start from, or None to send no Range.
Get = Callable[[str, int, int | None], Awaitable[FetchResult]]

MB = 2**20
# What may be read of one file: this share of it, within these bounds.
MAX_SHARE, LEAST_ALLOWANCE, MOST_ALLOWANCE = 0.04, 7 * MB, 64 * MB
# From a server that ignores Range, a file up to this size is taken whole.
MAX_WHOLE = 32 * MB

_BLOCK = 16 * 1024
# Blocks in one request. It doubles while reading goes straight on.
_LEAST_RUN, _LONGEST_RUN = 16, 64
_CONTENT_RANGE = re.compile(r"bytes[ =]([0-9]{1,18})-[0-9]+/([0-9]{1,18})")


class RemoteFile:
    def __init__(self, first: FetchResult, get: Get) -> None:
        self.first = first
        self._get = get
        span = _span(first)
        self.has_ranges = bool(span and span[0] == 0)
        # None if the server does not tell.
        self._stated_size = span[1] if span else _length(first)
        self.size = self._stated_size or len(first.body)
        complete = self._stated_size == len(first.body)
        self._within_reach = True if self.has_ranges or complete else None
        # Whether a read was refused, so that a failure proves nothing against the file.
        self.withheld = False
        self._allowance = min(MOST_ALLOWANCE, max(LEAST_ALLOWANCE, self.size * MAX_SHARE))
        self._blocks: dict[int, bytes] = {}
        self._run = _LEAST_RUN
        self._keep(0, first.body)

    @classmethod
    async def open(cls, url: str, get: Get) -> Self:
        return cls(await get(url, _BLOCK, 0), get)

    @property
    def digest(self) -> str:
        """Identifies the content. An ETag would not do, as it changes with each deployment."""
        return hashlib.sha256(b"%d " % (self._stated_size or 0) + self.first.body).hexdigest()[:32]

    async def is_within_reach(self) -> bool:
        """Tell whether every part can be read. Without ranges, this downloads the file."""
        if self._within_reach is None:
            self._within_reach = await self._download()
        return self._within_reach

    async def read(self, offset: int, length: int) -> bytes:
        """Give fewer bytes than `length` at the end of the file or of the allowance."""
        await self.is_within_reach()
        end = min(offset + length, self.size)
        pieces = []
        for block in range(offset // _BLOCK, -(-end // _BLOCK)) if offset < end else ():
            if block not in self._blocks and not await self._load(block):
                self.withheld = True
                break
            pieces.append(self._blocks[block])
        return b"".join(pieces)[offset % _BLOCK :][:length]

    async def _download(self) -> bool:
        limit = MAX_WHOLE if (self._stated_size or 0) <= MAX_WHOLE else LEAST_ALLOWANCE
        body = (await self._get(self.first.url, limit, None)).body
        if len(body) < min(limit, self._stated_size or 0):
            raise Unread("the file changed while it was read")
        self.size = max(self._stated_size or 0, len(body))
        self._keep(0, body)
        return len(body) < limit

    async def _load(self, block: int) -> bool:
        straight_on = block > 1 and block - 1 in self._blocks
        self._run = min(_LONGEST_RUN, 2 * self._run) if straight_on else _LEAST_RUN
        run = range(block, block + min(self._run, int(self._allowance // _BLOCK)))
        missing = len(list(takewhile(lambda each: each not in self._blocks, run)))
        if not (missing and self.has_ranges):
            return False
        offset = block * _BLOCK
        length = min(missing * _BLOCK, self.size - offset)
        self._allowance -= length
        response = await self._get(self.first.url, length, offset)
        if _span(response) == (offset, self.size):
            self._keep(block, response.body)
        if block not in self._blocks:
            raise Unread("the server did not send the part that was requested")
        return True

    def _keep(self, first_block: int, data: bytes) -> None:
        for block, start in enumerate(range(0, len(data), _BLOCK), first_block):
            piece = data[start : start + _BLOCK]
            if len(piece) == min(_BLOCK, self.size - block * _BLOCK):
                self._blocks[block] = piece


def _span(response: FetchResult) -> tuple[int, int] | None:
    """Give the offset at which a partial response starts, and the size of the whole file."""
    found = _CONTENT_RANGE.fullmatch(response.headers.get("content-range", "").strip())
    return (int(found[1]), int(found[2])) if found and response.status == 206 else None


def _length(first: FetchResult) -> int | None:
    if len(first.body) < _BLOCK:
        return len(first.body)
    stated = re.fullmatch(r"[0-9]{1,18}", first.headers.get("content-length", ""))
    return int(stated[0]) if stated and int(stated[0]) > _BLOCK else None
