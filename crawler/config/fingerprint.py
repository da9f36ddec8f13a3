"""A checksum of the code that decides what is stored about a page."""

from functools import cache
from pathlib import Path
from zlib import crc32

_ROOT = Path(__file__).parents[2]
_PACKAGES = ("crawler/extract", "pipelines/urls", "pipelines/values", "pipelines/grouping")


@cache
def extraction_fingerprint(root: Path = _ROOT) -> int:
    """It changes with any edit of the extractors, the providers, the values or grouping.

    A page that was stored under another fingerprint is read again, even if it has not changed.
    """
    checksum = 0
    for package in _PACKAGES:
        for file in sorted((root / package).rglob("*.py")):
            checksum = crc32(file.read_bytes(), checksum)
    return checksum
