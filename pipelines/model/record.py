"""The base class of all stored data."""

import msgspec


class Record(msgspec.Struct, omit_defaults=True, gc=False):
    """Plain data that goes to the state file or to another process as JSON."""
