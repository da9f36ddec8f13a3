"""The compressed copies that a web server may send in place of the file beside them."""

import gzip
import sys
import zlib
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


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
# What unpacking a damaged copy raises.
DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, brotli.error, zstd.ZstdError)
