"""Fill the template of a watch page, and that of their index."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from exporters.formats.jsonld import as_script, dated, video_object
from pipelines.errors import UsageError
from pipelines.model.results import Listing, WatchPageSource
from pipelines.model.sighting import PAGE_MARK
from pipelines.model.video import Entry
from pipelines.urls.playback import plays_file, private_url, seeking_url
from pipelines.values.chapters import clock

_HERE = Path(__file__).parent
_HEAD = re.compile(r"<head(?:\s[^>]*)?>", re.IGNORECASE)
_END_OF_HEAD = re.compile("</head>|<body", re.IGNORECASE)
# The mark follows it, and a crawl looks for the mark only at the start of a page.
_LATEST_HEAD = 1_500
_RIGHT_TO_LEFT = ("ar", "fa", "he", "ur", "ps", "yi")


class PageRenderer:
    """Raises `UsageError` for a template that cannot be read or filled."""

    def __init__(self, template: Path | None, timezone: str | None) -> None:
        import jinja2

        self._timezone = timezone
        self._path = template or _HERE / "page.html"
        loader = jinja2.FileSystemLoader(self._path.parent, encoding="utf-8-sig")
        settings: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "auto_reload": False}
        self._own = jinja2.Environment(loader=jinja2.FileSystemLoader(_HERE), **settings)
        # A misspelt variable must not leave a hole in every page.
        users = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, **settings)
        with self._reporting():
            self._template = users.get_template(self._path.name)

    def page(
        self,
        listing: Listing,
        source: WatchPageSource,
        transcript: str,
        articles: list[tuple[str, str]],
        index_url: str,
    ) -> bytes:
        """`articles` has the URL and the name of each page that shows the video."""
        video = listing.video
        file = video.content_loc if plays_file(video) else None
        parts = {
            "video": video,
            "url": listing.loc,
            "file": file,
            "embed": None if file else private_url(video.player_loc or ""),
            "seeking": None if file else seeking_url(video.player_loc or ""),
            "robots": ", ".join(source.directives) or "max-image-preview:large",
            "is_adult": source.is_adult,
            "markup": self._markup(listing),
        }
        date = video.publication_date
        main_language = re.split("[-_]", source.language or "")[0].lower()
        variables = {
            "title": video.title,
            "description": video.description,
            "url": listing.loc,
            "thumbnail": video.thumbnail_loc,
            "date": date[:10] if date else None,
            "duration": clock(video.duration) if video.duration else None,
            "language": source.language or "",
            "direction": "rtl" if main_language in _RIGHT_TO_LEFT else "ltr",
            "chapters": [
                {"time": clock(x.start), "start": x.start, "title": x.title, "url": x.url}
                for x in video.chapters
            ],
            "transcript": transcript.splitlines(),
            "articles": [{"url": url, "title": name} for url, name in articles],
            "index_url": index_url,
            **{
                x: Markup(self._own.get_template(f"{x}.html").render(parts))
                for x in ("head", "player")
            },
        }
        with self._reporting():
            html = self._template.render(variables)
        # What makes it a watch page must not depend on the template's author.
        headless = html.replace(str(variables["head"]).strip(), "")
        if str(escape(file or parts["embed"])) not in headless:
            raise UsageError(f"{self._path} shows no player. Put {{{{ player }}}} in its body.")
        return self._marked(
            html, "" if str(variables["head"]).strip() in html else variables["head"]
        )

    def index(self, url: str, language: str, listings: Iterable[Listing]) -> bytes:
        template = self._own.get_template("index.html")
        return self._marked(template.render(url=url, language=language, listings=listings), "")

    def _markup(self, listing: Listing) -> Markup | None:
        """Google rejects a VideoObject that has no date."""
        videos = dated(Entry(listing.loc, [listing.video], timezone=self._timezone)).videos
        return Markup(as_script(video_object(videos[0]))) if videos else None

    def _marked(self, html: str, head: object) -> bytes:
        if not (start := _HEAD.search(html[:_LATEST_HEAD])):
            raise UsageError(f"{self._path} must be a whole page, with <head> near its start.")
        rest = html[start.end() :]
        if head:
            rest = _END_OF_HEAD.sub(lambda end: f"{head}{end[0]}", rest, count=1)
        return f"{html[: start.end()]}\n{PAGE_MARK}{rest}\n".encode()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        import jinja2

        try:
            yield
        except jinja2.TemplateNotFound as error:
            raise UsageError(
                f"There is no template {self._path.parent / str(error.name)}."
            ) from error
        except jinja2.TemplateSyntaxError as error:
            raise UsageError(f"{error.filename}, line {error.lineno}: {error.message}") from error
        except Exception as error:
            # A template's expressions can raise anything.
            raise UsageError(f"Cannot use the template {self._path}: {error}.") from error
