"""The name and logo of whoever hands the report over."""

import base64
from pathlib import Path
from typing import NamedTuple, Self

from pipelines.checks.file_checks import image_type
from pipelines.errors import UsageError

_LARGEST_LOGO = 2 * 2**20


class Sender(NamedTuple):
    name: str | None = None
    # A data: URL, since the report is one file.
    logo: str | None = None

    @classmethod
    def of(cls, name: str | None, logo: str | None) -> Self:
        return cls(name, _data_url(Path(logo)) if logo else None)


def _data_url(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_LOGO + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the logo {path}: {error.strerror}.") from None
    if len(content) > _LARGEST_LOGO:
        raise UsageError(f"The logo {path} is over 2 MB. Save a smaller copy.")
    if not (media_type := image_type(content)):
        raise UsageError(f"The logo {path} is not a PNG, JPEG, SVG, WebP, AVIF, GIF or BMP image.")
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
