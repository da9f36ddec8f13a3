"""New files, held outside the output folder until the guard has passed them, and their codecs."""

import gzip
import hashlib
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple

import brotli

from exporters.xmlio.xml_reading import CHUNK_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Content = Callable[[], Iterable[bytes]]

# A file named after its content never changes under an index that lists it, and its name
# proves that vidmap wrote it.
HASH_LENGTH = 16
HASH_PATTERN = f"([0-9a-f]{{{HASH_LENGTH}}})"

# What unpacking a damaged copy raises.
DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, brotli.error, zstd.ZstdError)


@dataclass(frozen=True)
class File:
    name: str
    # Gives the uncompressed bytes, each time that it is called.
    content: Content
    gzip: bool = False
    # It is named after its hash, so no reader asks for it before an index lists it.
    named_by_hash: bool = False

    def write_to(self, target: IO[bytes]) -> None:
        if not self.gzip:
            target.writelines(self.content())
            return
        # zlib's own gzip header has neither a name nor a time stamp.
        compressor = zlib.compressobj(wbits=16 + zlib.MAX_WBITS)
        target.writelines(map(compressor.compress, self.content()))
        target.write(compressor.flush())


@dataclass(frozen=True)
class PartNames:
    stem: str
    gzip: bool = False

    def file(self, content: Content) -> File:
        name = f"{self.stem}-{hash_of(content())}.xml{'.gz' if self.gzip else ''}"
        return File(name, content, self.gzip, named_by_hash=True)

    @property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"{re.escape(self.stem)}-{HASH_PATTERN}\.xml(?:\.gz)?")


def hash_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()[:HASH_LENGTH]


class Spool:
    """Bytes in a temporary file that has no name, so that not even a crash leaves it behind."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._at_end = True
        self.size = 0

    def append(self, data: bytes) -> None:
        if not self._at_end:
            self._scratch.seek(self.size)
            self._at_end = True
        self.size += self._scratch.write(data)

    def read(self, start: int, end: int) -> Iterator[bytes]:
        for offset in range(start, end, CHUNK_BYTES):
            self._at_end = False
            self._scratch.seek(offset)
            yield self._scratch.read(min(CHUNK_BYTES, end - offset))


class Codec(NamedTuple):
    pack: Callable[[bytes], bytes]
    unpack: Callable[[bytes], bytes]


# By the suffix of the copy's name.
CODECS = {
    ".gz": Codec(partial(gzip.compress, mtime=0), gzip.decompress),
    # The highest quality would take minutes for a large file.
    ".br": Codec(partial(brotli.compress, quality=6), brotli.decompress),
    ".zst": Codec(zstd.compress, zstd.decompress),
}
