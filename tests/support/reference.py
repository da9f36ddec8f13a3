"""Reference material that cannot ship with the project. Tests that need it skip without it."""

from functools import cache
from pathlib import Path

import pytest
from lxml import etree

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"needs ../shared/{name}")
    return SHARED / name


@cache
def official_schema():
    return etree.XMLSchema(file=str(shared("xsd/all.xsd")))
