"""Running the decoder, and answering its reads."""

import asyncio
import os
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec
from msgspec import msgpack

from crawler.media.messages import LENGTH, Failure, Order, Read, Still, framed
from crawler.media.outcomes import Unread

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
        process = await asyncio.create_subprocess_exec(
            *_COMMAND,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name.startswith(_INHERITED)},
            # Ctrl-C is for the crawler, which then ends the decoder.
            start_new_session=True,
        )
    except OSError as error:
        raise Unread(f"the decoder could not be started ({error.strerror})") from error
    try:
        return await _converse(process, order, read)
    except TimeoutError:
        raise Unread(f"decoding took over {MAX_SECONDS} seconds") from None
    except (asyncio.IncompleteReadError, msgspec.DecodeError):
        raise Unread("the decoder crashed") from None
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate(b"")


async def _converse(
    process: asyncio.subprocess.Process, order: Order, read: Reader
) -> Still | Failure:
    assert process.stdin and process.stdout
    answer, time_left = msgpack.encode(order), float(MAX_SECONDS)
    while True:
        process.stdin.write(framed(answer))
        began = time.monotonic()
        async with asyncio.timeout(time_left):
            message = await _receive(process.stdout)
        time_left -= time.monotonic() - began
        if not isinstance(message, Read):
            return message
        answer = await read(message.offset, message.length)


async def _receive(stream: asyncio.StreamReader) -> Read | Still | Failure:
    (length,) = LENGTH.unpack(await stream.readexactly(LENGTH.size))
    if length > _MAX_MESSAGE_BYTES:
        raise msgspec.DecodeError
    message: Read | Still | Failure = _MESSAGE.decode(await stream.readexactly(length))
    return message
