"""Run the decoder's process, and serve its reads.

A thread talks to it, because the reactor's event loop cannot start a process on Windows.
"""

import asyncio
import os
import struct
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
from msgspec import msgpack

from crawler.media.decoder_messages import LENGTH, Failure, Order, Read, Still, Unread, framed

Reader = Callable[[int, int], Awaitable[bytes]]

# The decoder's own time. Waiting for the site does not count: its pace may be slow on purpose.
MAX_SECONDS = 30
_MAX_MESSAGE_BYTES = 2**23
# -P keeps the working folder, which may be a site's, off the import path.
_COMMAND = (sys.executable, "-P", "-m", "crawler.media.decoder")
# What Python needs in order to start. The rest of the environment may hold credentials.
_INHERITED = ("PYTHON", "LD_", "DYLD_", "PATH", "HOME", "SYSTEMROOT", "APPDATA")
_MESSAGE = msgpack.Decoder(Read | Still | Failure)


async def decode(order: Order, read: Reader) -> Still | Failure:
    try:
        process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
            # Ctrl-C is for the crawler, which then ends the decoder.
            start_new_session=True,
        )
    except OSError as error:
        raise Unread(f"the decoder could not be started ({error.strerror})") from error
    with suppress(OSError), process, ThreadPoolExecutor(1) as thread:
        try:
            return await _serve(process, thread, order, read)
        except TimeoutError:
            raise Unread(f"decoding took over {MAX_SECONDS} seconds") from None
        except (struct.error, msgspec.DecodeError):
            pass
        finally:
            process.kill()
    raise Unread("the decoder crashed")


async def _serve(
    process: subprocess.Popen[bytes], thread: ThreadPoolExecutor, order: Order, read: Reader
) -> Still | Failure:
    payload, time_left = msgpack.encode(order), float(MAX_SECONDS)
    while True:
        began = time.monotonic()
        async with asyncio.timeout(time_left):
            message = await asyncio.wrap_future(thread.submit(_exchange, process, payload))
        time_left -= time.monotonic() - began
        if not isinstance(message, Read):
            return message
        payload = await read(message.offset, message.length)


def _exchange(process: subprocess.Popen[bytes], payload: bytes) -> Read | Still | Failure:
    assert process.stdin and process.stdout
    process.stdin.write(framed(payload))
    process.stdin.flush()
    (length,) = LENGTH.unpack(process.stdout.read(LENGTH.size))
    if length > _MAX_MESSAGE_BYTES:
        raise msgspec.DecodeError
    message: Read | Still | Failure = _MESSAGE.decode(process.stdout.read(length))
    return message
