"""The templates and the style that the report and the overview share."""

from pathlib import Path
from typing import TYPE_CHECKING

from exporters.audit.sentences import day
from pipelines.urls.display import readable

if TYPE_CHECKING:
    import jinja2

_HERE = Path(__file__).parent
_STYLES = ("theme", "summary", "lists", "narrow", "print")


def template_environment() -> "jinja2.Environment":
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    # `path` shortens a site's own URLs, so it changes nothing until a report replaces it.
    environment.filters |= {"number": "{:,}".format, "day": day, "readable": readable, "path": str}
    return environment


def style_sheet(*more: str) -> str:
    """Give the shared styles, followed by the named ones."""
    return "".join(read_part(f"styles/{name}.css") for name in (*_STYLES, *more))


def read_part(path: str) -> str:
    return (_HERE / path).read_text("utf-8")
