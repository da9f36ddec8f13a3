"""Every option, declared once. Its flag, variable and key in the settings file follow from it."""

import re
from dataclasses import dataclass, field, fields
from typing import Any

import click

from crawler.config.target import web_address
from pipelines.values.durations import DAY


class Seconds(click.ParamType[float]):
    name = "time"
    _UNITS = {"d": DAY, "h": 3600, "m": 60, "s": 1, "": 1}
    _PART = r"(\d+(?:\.\d+)?) *(?:(d)(?:ays?)?|(h)(?:ours?|rs?)?|(m)(?:in(?:ute)?s?)?|(s)\w*|$) *"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        text = str(value).strip().lower()
        if not re.fullmatch(f"(?:{self._PART})+", text):
            self.fail(f"{value!r} is not a length of time such as 90, 20m or 1h30m.", param, ctx)
        parts = re.findall(self._PART, text)
        return sum(float(count) * self._UNITS["".join(unit)] for count, *unit in parts)


class Address(click.ParamType[str]):
    """The URL of a folder."""

    name = "url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        url = web_address(str(value))
        if not url or "?" in url:
            self.fail(f"{value!r} is not an address such as https://example.com/.", param, ctx)
        return url if url.endswith("/") else f"{url}/"


class FormatName(click.ParamType[str]):
    name = "format"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from exporters.formats import FORMATS

        return click.Choice(list(FORMATS), case_sensitive=False).convert(value, param, ctx)


@dataclass(frozen=True)
class Spec:
    help: str
    commands: frozenset[str]
    type: click.ParamType[Any]
    metavar: str | None
    # Besides the flag that is spelled like the option.
    flags: tuple[str, ...]
    # How one text holds several values; None for an option that takes one.
    separator: str | None


def option(
    default: Any,
    help: str,
    commands: str,
    type: click.ParamType[Any] = click.STRING,
    metavar: str | None = None,
    flags: tuple[str, ...] = (),
    separator: str | None = None,
    secret: bool = False,
) -> Any:
    type = click.BOOL if isinstance(default, bool) else type
    spec = Spec(help, frozenset(commands.split()), type, metavar, flags, separator)
    return field(default=default, repr=not secret, metadata={"spec": spec})


PATH = click.Path()
LINES = r"\n"
WORDS = r"[\s,;]+"

WALKS = "crawl audit"
WRITES = "crawl export"
READS_PAGES = "crawl audit inspect"
FETCHES = "crawl audit inspect validate"
DECIDES = "crawl audit export inspect why"


@dataclass(frozen=True)
class Options:
    target: str | None = option(None, "The site or build folder, if the command names none.", "")

    out: str | None = option(
        None,
        "Output folder or fsspec URL. Default: here, vidmap-audit/ or vidmap-demo/.",
        "crawl export audit demo",
        PATH,
        "DIR",
        ("-o", "--output"),
    )
    output_url: str | None = option(
        None, "Where the output folder is served. Default: the site's root.", WRITES, Address()
    )
    format: tuple[str, ...] = option(
        ("sitemap",),
        "sitemap, mrss, jsonl or csv. Repeatable.",
        WRITES,
        FormatName(),
        separator=WORDS,
    )
    gzip: bool = option(False, "Compress the sitemap and the feed.", WRITES)
    merge_into: str | None = option(
        None, "Add the videos to another tool's sitemap or index, in place.", WRITES, PATH, "FILE"
    )
    force: bool = option(False, "Publish although the guard objects.", WRITES)
    overrides: str | None = option(
        None, "A CSV file of corrections, rights and exclusions.", DECIDES, PATH, "FILE"
    )
    state: str | None = option(
        None, "State file. Default: one per site in your state folder.", DECIDES, PATH, "FILE"
    )

    include: tuple[str, ...] = option(
        (),
        "Visit and list only these pages. Repeatable.",
        DECIDES,
        metavar="PATTERN",
        separator=LINES,
    )
    exclude: tuple[str, ...] = option(
        (), "Neither visit nor list these. Repeatable.", DECIDES, metavar="PATTERN", separator=LINES
    )
    sitemap: tuple[str, ...] = option(
        (),
        "A sitemap or feed of the site that robots.txt does not name. Repeatable.",
        WALKS,
        metavar="URL_OR_FILE",
        separator=LINES,
    )
    max_pages: int | None = option(
        None, "Stop after this many pages; the next run goes on.", WALKS, click.IntRange(1), "N"
    )
    max_time: float | None = option(
        None, "Stop fetching after, say, 90, 20m or 2h; the next run goes on.", WALKS, Seconds()
    )
    trust_lastmod: bool = option(
        False, "Skip pages whose lastmod in the site's sitemap has not moved.", "crawl"
    )

    concurrency: int = option(
        8, "Most requests in flight to the site.", WALKS, click.IntRange(1, 256), "N"
    )
    rate: float | None = option(
        None, "Most requests a second to one host.", WALKS, click.FloatRange(0, min_open=True), "N"
    )
    timeout: float = option(30, "Longest wait for one page.", FETCHES, Seconds())
    user_agent: str | None = option(None, "Replaces vidmap's own User-Agent.", FETCHES)
    no_check: bool = option(False, "Do not request thumbnails and media.", READS_PAGES)
    recheck_after: float = option(
        7 * DAY, "How long a passed check stands. Default: 7d.", "crawl", Seconds()
    )
    no_external: bool = option(False, "Send no request to any host but the site's.", FETCHES)
    allow_private: bool = option(
        False, "Let a public site or a file lead to private addresses.", FETCHES
    )

    public_url: str | None = option(
        None, "The address under which a staging site or folder is published.", DECIDES, Address()
    )
    staging: bool = option(
        False, "Ignore the site's own robots.txt and noindex. Needs --public-url.", READS_PAGES
    )
    auth: str | None = option(
        None,
        "Basic authentication; safer in VIDMAP_AUTH.",
        FETCHES,
        metavar="USER:PASSWORD",
        secret=True,
    )
    header: tuple[str, ...] = option(
        (),
        "Sent to the site only. Repeatable.",
        FETCHES,
        metavar="'NAME: VALUE'",
        separator=LINES,
        secret=True,
    )
    cookie: tuple[str, ...] = option(
        (),
        "Sent to the site only. Repeatable.",
        FETCHES,
        metavar="NAME=VALUE",
        separator=LINES,
        secret=True,
    )

    render: str = option(
        "never",
        "Use a browser; auto only where a page seems to need it.",
        READS_PAGES,
        click.Choice(["auto", "always", "never"], case_sensitive=False),
    )
    wait_for: str | None = option(
        None,
        "A CSS selector that a rendered page is given time to show.",
        READS_PAGES,
        metavar="SELECTOR",
    )
    browser: str | None = option(
        None, "Chromium's executable. Default: the one on PATH.", READS_PAGES, PATH, "FILE"
    )

    workers: int | None = option(
        None, "Fetch in this many local processes.", WALKS, click.IntRange(1, 256), "N"
    )
    cluster: str | None = option(
        None, "Fetch on the workers of this Dask scheduler.", WALKS, metavar="ADDRESS"
    )
    cluster_ca: str | None = option(None, "The cluster's TLS authority.", WALKS, PATH, "FILE")
    cluster_cert: str | None = option(None, "Our TLS certificate for it.", WALKS, PATH, "FILE")
    cluster_key: str | None = option(None, "That certificate's key.", WALKS, PATH, "FILE")

    fail_on: str | None = option(
        None,
        "Exit 1 on findings this grave. Default: error; for crawl, never.",
        "crawl audit validate",
        click.Choice(["error", "warning", "never"], case_sensitive=False),
    )
    ignore: tuple[str, ...] = option(
        (),
        "Leave out a rule's findings. Repeatable.",
        FETCHES,
        metavar="RULE[:URL_GLOB]",
        separator=LINES,
    )
    json: bool = option(False, "Print one JSON document.", f"{DECIDES} validate")
    verbose: bool = option(False, "Log every request.", FETCHES, flags=("-v",))

    # `[providers.NAME]` and `[[override]]` tables, which only a file can hold.
    providers: dict[str, dict[str, Any]] = field(default_factory=dict)
    override: list[dict[str, Any]] = field(default_factory=list)


SPECS: dict[str, Spec] = {
    declared.name: declared.metadata["spec"] for declared in fields(Options) if declared.metadata
}
