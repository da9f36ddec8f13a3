"""Get plain values out of structured data, where any value may be a list or an object."""

from collections.abc import Iterator

Scalar = str | int | float | bool

_MAX_DEPTH = 8
_MAX_MEMBERS = 500


def members(value: object, depth: int = 0) -> Iterator[object]:
    """Give the value, or each value of a list however nested, without the empty ones."""
    if isinstance(value, dict) and ("@list" in value or "@set" in value):
        value = value.get("@list") or value.get("@set")
    if isinstance(value, list | tuple):
        if depth < _MAX_DEPTH:
            for member in value[:_MAX_MEMBERS]:
                yield from members(member, depth + 1)
    elif value is not None and value != {} and not (isinstance(value, str) and not value.strip()):
        yield value


def scalars(value: object, *keys: str, depth: int = 0) -> Iterator[Scalar]:
    """Give every plain value. From an object, take the first of `keys` or `@value` that it has."""
    for member in members(value):
        if isinstance(member, str | int | float):
            yield member
        elif isinstance(member, dict) and depth < _MAX_DEPTH:
            for key in (*keys, "@value"):
                if found := list(scalars(member.get(key), *keys, depth=depth + 1)):
                    yield from found
                    break


def first(value: object, *keys: str) -> Scalar | None:
    return next(scalars(value, *keys), None)


def objects(value: object) -> Iterator[dict[str, object]]:
    return (member for member in members(value) if isinstance(member, dict))
