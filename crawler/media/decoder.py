"""The decoder's process. It gets a video's bytes only by requesting them from the crawler."""

import io
import pkgutil
import sys
from contextlib import suppress
from importlib import import_module

import av
from msgspec import msgpack

from crawler.media.decoder_messages import LENGTH, Failure, Order, Read, Still, framed
from crawler.media.frame_search import find_still

MAX_MEMORY = 2 * 2**30
# The crawler stops a slow decoder sooner. This ends one that has outlived the crawler.
_MAX_CPU_SECONDS = 60


class _RelayedFile:
    """A file object whose reads the crawler serves."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._position = 0

    def read(self, length: int) -> bytes:
        _send(Read(self._position, length))
        data = _receive()
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_CUR: self._position, io.SEEK_END: self._size}.get(whence, 0)
        self._position = max(0, origin + offset)
        return self._position

    def tell(self) -> int:
        return self._position


def main() -> None:
    _import_all_of_av()
    _confine()
    order = msgpack.decode(_receive(), type=Order)
    _send(find_still(_RelayedFile(order.size), order.may_seek))


def _import_all_of_av() -> None:
    """PyAV imports some of its modules when it first needs them, which would be too late."""
    for module in pkgutil.walk_packages(av.__path__, "av."):
        if module.name.count(".") > 1:
            import_module(module.name)


def _confine() -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_AS: MAX_MEMORY,
        resource.RLIMIT_CPU: _MAX_CPU_SECONDS,
        resource.RLIMIT_CORE: 0,
        # From here on no file or socket can be opened.
        resource.RLIMIT_NOFILE: 0,
    }
    for kind, limit in limits.items():
        # A limit may be lower already, and macOS has none for memory.
        with suppress(ValueError):
            resource.setrlimit(kind, (limit, limit))


def _send(message: Read | Still | Failure) -> None:
    sys.stdout.buffer.write(framed(msgpack.encode(message)))
    sys.stdout.buffer.flush()


def _receive() -> bytes:
    (length,) = LENGTH.unpack(sys.stdin.buffer.read(LENGTH.size))
    return sys.stdin.buffer.read(length)


if __name__ == "__main__":
    main()
