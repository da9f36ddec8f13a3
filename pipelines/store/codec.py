"""Records as the JSON text that the state file holds."""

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


@cache
def _decoder(shape: Any) -> Callable[[str], Any]:
    return msgspec.json.Decoder(shape).decode
