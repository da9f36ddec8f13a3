"""Every option, declared once. Its flag, variable and key in the settings file follow from it."""

import math
import re
import zoneinfo
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import click

from crawler.config.secrets import UrlSecret
from crawler.config.target import web_address
from pipelines.values.durations import DAY

# One request in 500 seconds. A slower crawl would hold its locks for weeks.
MIN_RATE = 0.002
AUDIT_FOLDER = "vidmap-audit"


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


class Rate(click.ParamType[float]):
    """Requests a second."""

    name = "rate"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        rate: float = click.FLOAT.convert(value, param, ctx)
        if not MIN_RATE <= rate < math.inf:
            self.fail(
                f"{value} is not a number of requests a second, from {MIN_RATE} up.", param, ctx
            )
        return rate


class FolderUrl(click.ParamType[str]):
    """The URL of a folder."""

    name = "url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        url = web_address(str(value))
        if not url or "?" in url:
            self.fail(f"{value!r} is not an address such as https://example.com/.", param, ctx)
        return url if url.endswith("/") else f"{url}/"


class Subfolder(click.ParamType[str]):
    """A folder inside the output, spelled so that it is the same in a URL."""

    name = "path"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        path = str(value).strip().replace("\\", "/").removeprefix("./").strip("/")
        if not re.fullmatch(r"\w[\w.-]*(?:/\w[\w.-]*)*", path):
            self.fail(f"{value!r} is not a folder inside the output, such as videos.", param, ctx)
        return path


class ParameterName(click.ParamType[str]):
    name = "name"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = str(value).strip().lstrip("?&").removesuffix("=")
        if not re.fullmatch(r"[A-Za-z_][\w.-]*", name, re.ASCII):
            self.fail(f"{value!r} is not the name of a query parameter, such as t.", param, ctx)
        return name


class Zone(click.ParamType[str]):
    name = "zone"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        typed = str(value).strip().replace(" ", "_").casefold()
        names = (name for name in zoneinfo.available_timezones() if name.casefold() == typed)
        if not (name := next(names, None)):
            self.fail(f"{value!r} is not a time zone such as Europe/Berlin or UTC.", param, ctx)
        return name


class Endpoint(click.ParamType[str]):
    """The URL of a service."""

    name = "url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return web_address(str(value)) or self.fail("It is not an http(s) URL.", param, ctx)


class FormatName(click.ParamType[str]):
    name = "format"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from exporters.formats import FORMATS

        return click.Choice(list(FORMATS), case_sensitive=False).convert(value, param, ctx)


@dataclass(frozen=True)
class Spec:
    """How an option is given and shown."""

    # Its heading in `--help`.
    group: str
    help: str
    commands: frozenset[str]
    type: click.ParamType[Any]
    metavar: str | None
    # Besides the flag that is spelled like the option.
    flags: tuple[str, ...]
    # How one text holds several values; None for an option that takes one.
    separator: str | None


def option(
    group: str,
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
    spec = Spec(group, help, frozenset(commands.split()), type, metavar, flags, separator)
    return field(default=default, repr=not secret, metadata={"spec": spec})


_output = partial(option, "Output")
_content = partial(option, "What is listed")
_crawling = partial(option, "How far to crawl")
_requests = partial(option, "Requests")
_checks = partial(option, "Checks")
_staging = partial(option, "Staging sites and build folders")
_rendering = partial(option, "Rendering")
_workers = partial(option, "Workers")
_engines = partial(option, "Search engines")
_reporting = partial(option, "Findings and messages")
_running = partial(option, "State and settings")

PATH = click.Path()
LINES = r"\n"
# People also type several paths on one line.
PATTERNS = r"\n|(?:[,;] *| +)(?=/|https?://)"
WORDS = r"[\s,;]+"

WALKS = "crawl audit"
WRITES = "crawl export"
READS_PAGES = "crawl audit inspect"
SIGNS_IN = "crawl audit inspect validate"
FETCHES = f"{SIGNS_IN} submit"
DECIDES = "crawl audit export inspect why"


@dataclass(frozen=True)
class Options:
    target: str | None = _running(None, "The site or build folder, if the command names none.", "")

    out: str | None = _output(
        None,
        "Output folder or fsspec URL. Default: here, vidmap-audit/ or vidmap-demo/.",
        "crawl export audit submit history demo",
        PATH,
        "DIR",
        ("-o", "--output"),
    )
    output_url: str | None = _output(
        None, "Where the output folder is served. Default: the site's root.", WRITES, FolderUrl()
    )
    format: tuple[str, ...] = _output(
        ("sitemap",),
        "sitemap, mrss, jsonld, jsonl or csv. Repeatable.",
        WRITES,
        FormatName(),
        separator=WORDS,
    )
    gzip: bool = _output(False, "Compress the sitemap and the feed.", WRITES)
    merge_into: str | None = _output(
        None, "Add the videos to another tool's sitemap or index, in place.", WRITES, PATH, "FILE"
    )
    feed_title: str | None = _output(None, "The title of the mRSS feed's channel.", WRITES)
    inject: bool = _output(
        False, "Write each video's VideoObject into the pages of a build folder.", "crawl"
    )
    watch_pages: str | None = _output(
        None,
        "Write a watch page under this path of the output for each video that has none.",
        WRITES,
        Subfolder(),
        "PATH",
    )
    watch_template: str | None = _output(
        None, "A Jinja template for the watch pages.", WRITES, PATH, "FILE"
    )
    seek_param: str | None = _output(
        None,
        "The site's pages start their video at ?NAME=SECONDS, so markup may give key moments.",
        DECIDES,
        ParameterName(),
        "NAME",
    )
    timezone: str | None = _output(
        None, "The zone of dates that name none, for markup. Default: UTC.", DECIDES, Zone(), "ZONE"
    )
    forget: tuple[str, ...] = _output(
        (),
        "Publish without a setting that the last run to this output had, such as exclude.",
        WRITES,
        metavar="NAME",
        separator=WORDS,
    )
    force: bool = _output(False, "Publish although the guard objects.", WRITES)
    dry_run: bool = _output(False, "Report the changes and the status, and write nothing.", WRITES)
    from_: str | None = _output(
        None, "The crawl to export, by the folder that it published to.", "export", PATH, "DIR"
    )
    overrides: tuple[str, ...] = _content(
        (),
        "A CSV or Excel file of corrections, rights and exclusions. Repeatable.",
        DECIDES,
        PATH,
        "FILE",
        separator=LINES,
    )
    state: str | None = _running(
        None,
        "State file. Default: one per site in your state folder.",
        f"{DECIDES} submit history",
        PATH,
        "FILE",
    )

    include: tuple[str, ...] = _content(
        (),
        "Visit and list only these pages. Repeatable.",
        DECIDES,
        metavar="PATTERN",
        separator=PATTERNS,
    )
    exclude: tuple[str, ...] = _content(
        (),
        "Neither visit nor list these. Repeatable.",
        DECIDES,
        metavar="PATTERN",
        separator=PATTERNS,
    )
    sitemap: tuple[str, ...] = _crawling(
        (),
        "A sitemap or feed of the site that robots.txt does not name. Repeatable.",
        WALKS,
        metavar="URL_OR_FILE",
        separator=LINES,
    )
    max_pages: int | None = _crawling(
        None, "Stop after this many pages; the next run goes on.", WALKS, click.IntRange(1), "N"
    )
    max_time: float | None = _crawling(
        None, "Stop fetching after, say, 90, 20m or 2h; the next run goes on.", WALKS, Seconds()
    )
    trust_lastmod: bool = _crawling(
        False, "Skip pages whose lastmod in the site's sitemap has not moved.", "crawl"
    )

    concurrency: int = _requests(
        8, "Most requests in flight to the site.", WALKS, click.IntRange(1, 256), "N"
    )
    rate: float | None = _requests(None, "Most requests a second to one host.", WALKS, Rate(), "N")
    timeout: float = _requests(30, "Longest wait for one page.", FETCHES, Seconds())
    user_agent: str | None = _requests(None, "Replaces vidmap's own User-Agent.", FETCHES)
    no_check: bool = _checks(False, "Do not request thumbnails and media.", READS_PAGES)
    recheck_after: float = _checks(
        7 * DAY,
        "How long a passed check stands. Default: 7d; with --fail-on new, 0.",
        "crawl",
        Seconds(),
    )
    no_external: bool = _requests(False, "Send no request to any host but the site's.", FETCHES)
    allow_private: bool = _requests(
        False, "Let a public site or a file lead to private addresses.", FETCHES
    )

    public_url: str | None = _staging(
        None, "The URL under which a staging site or folder is published.", DECIDES, FolderUrl()
    )
    staging: bool = _staging(
        False, "Ignore the site's own robots.txt and noindex. Needs --public-url.", READS_PAGES
    )
    auth: str | None = _staging(
        None,
        "Basic authentication; safer in VIDMAP_AUTH.",
        SIGNS_IN,
        metavar="USER:PASSWORD",
        secret=True,
    )
    header: tuple[str, ...] = _staging(
        (),
        "Sent to the site only. Repeatable.",
        SIGNS_IN,
        metavar="'NAME: VALUE'",
        separator=LINES,
        secret=True,
    )
    cookie: tuple[str, ...] = _staging(
        (),
        "Sent to the site only. Repeatable.",
        SIGNS_IN,
        metavar="NAME=VALUE",
        separator=LINES,
        secret=True,
    )

    render: str = _rendering(
        "never",
        "Use a browser; auto only where a page seems to need it.",
        READS_PAGES,
        click.Choice(["auto", "always", "never"], case_sensitive=False),
    )
    wait_for: str | None = _rendering(
        None,
        "A CSS selector that a rendered page is given time to show.",
        READS_PAGES,
        metavar="SELECTOR",
    )
    browser: str | None = _rendering(
        None, "Chromium's executable. Default: the one on PATH.", READS_PAGES, PATH, "FILE"
    )

    workers: int | None = _workers(
        None,
        "Read pages in this many processes. Default: as many as pay.",
        WALKS,
        click.IntRange(1, 256),
        "N",
    )
    cluster: str | None = _workers(
        None, "Read pages on the workers of this Dask scheduler.", WALKS, metavar="ADDRESS"
    )
    cluster_ca: str | None = _workers(None, "The cluster's TLS authority.", WALKS, PATH, "FILE")
    cluster_cert: str | None = _workers(None, "Our TLS certificate for it.", WALKS, PATH, "FILE")
    cluster_key: str | None = _workers(None, "That certificate's key.", WALKS, PATH, "FILE")

    indexnow_key: str | None = _engines(
        None,
        "The site's IndexNow key. crawl writes its key file, and submit sends it.",
        "crawl export submit",
        metavar="KEY",
        secret=True,
    )
    indexnow_endpoint: str | None = _engines(
        None,
        "Send to this IndexNow service instead of the shared one.",
        "submit",
        Endpoint(),
        "URL",
    )
    search_console: bool = _engines(
        False, "Use Google Search Console, with Application Default Credentials.", "audit submit"
    )
    google_endpoint: str | None = _engines(
        None,
        "Send Search Console's requests to this URL instead of Google's.",
        "audit submit",
        Endpoint(),
        "URL",
    )
    search_console_export: tuple[str, ...] = _engines(
        (),
        "A download of Search Console's Video indexing report. Repeatable.",
        "audit",
        PATH,
        "FILE",
        separator=LINES,
    )
    fail_on: str | None = _reporting(
        None,
        "Exit 1 on findings this grave, or on new ones only. Default: error; with --baseline, new;"
        " for crawl, never.",
        "crawl audit validate",
        click.Choice(["error", "warning", "new", "never"], case_sensitive=False),
    )
    baseline: str | None = _reporting(
        None, "Compare with this earlier audit.json, and not the last audit.", "audit", PATH, "FILE"
    )
    report_by: str | None = _reporting(
        None, "The name of whoever hands the report over.", "audit", metavar="TEXT"
    )
    report_logo: str | None = _reporting(
        None, "Their logo, shown at the top of the report.", "audit", PATH, "FILE"
    )
    ignore: tuple[str, ...] = _reporting(
        (),
        "Leave out a rule's findings. Repeatable.",
        "crawl audit inspect validate",
        metavar="RULE[:PATTERN]",
        separator=LINES,
    )
    json: bool = _reporting(False, "Print one JSON document.", f"{DECIDES} validate submit history")
    verbose: bool = _reporting(False, "Log every request.", FETCHES, flags=("-v",))

    # `[providers.NAME]`, `[[override]]` and `[[selector]]` tables, which no flag can give.
    providers: dict[str, dict[str, Any]] = field(default_factory=dict)
    override: list[dict[str, Any]] = field(default_factory=list)
    selector: list[dict[str, Any]] = field(default_factory=list)

    # For each option that was given: the settings file that gave it, or "" for a flag or variable.
    sources: dict[str, str] = field(default_factory=dict, compare=False)
    # The settings file that was read, and every option in it, whichever command it is for.
    config_file: str | None = field(default=None, compare=False)
    in_config_file: frozenset[str] = field(default=frozenset(), compare=False)
    # What has been taken out of the URLs of the target, the sitemaps and the oEmbed services.
    url_secrets: tuple[UrlSecret, ...] = field(default=(), repr=False)


SPECS: dict[str, Spec] = {
    declared.name: declared.metadata["spec"] for declared in fields(Options) if declared.metadata
}


def without_secrets(options: Options) -> Options:
    secrets: dict[str, Any] = {each.name: each.default for each in fields(Options) if not each.repr}
    return replace(options, **secrets)
