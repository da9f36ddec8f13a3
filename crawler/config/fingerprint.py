"""A checksum of the code that shapes what is stored about a page, and the verdicts on it."""

from functools import cache
from pathlib import Path
from zlib import crc32

_ROOT = Path(__file__).parents[2]
# Whole packages, since a list of the modules that matter would fall behind their imports.
_PACKAGES = ("crawler", "pipelines")


@cache
def extraction_fingerprint(root: Path = _ROOT) -> int:
    """A page that was stored under another fingerprint is read again, even if it is unchanged."""
    checksum = 0
    for package in _PACKAGES:
        for file in sorted((root / package).rglob("*.[pj][ys]")):
            checksum = crc32(file.read_bytes(), checksum)
    return checksum
