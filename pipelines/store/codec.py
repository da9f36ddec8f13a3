"""Records as the JSON text that the state file holds."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def encode(record: object) -> str:
    return msgspec.json.encode(record).decode()


def decode(text: str, shape: type[T]) -> T:
    record: T = _decoder(shape)(text)  # type: ignore[arg-type]
    return record


def encode_with_paths(record: object) -> str:
    """Encode a record that may hold a path with undecodable bytes, which msgspec refuses."""
    return json.dumps(msgspec.to_builtins(record))


def decode_with_paths(text: str, shape: type[T]) -> T:
    return msgspec.convert(json.loads(text), shape)


@cache
def _decoder(shape: Any) -> Callable[[str], Any]:
    return msgspec.json.Decoder(shape).decode
