"""The command line. Each command's module is imported only when it runs, so `--help` is quick."""

import signal
import sys
import traceback
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, NamedTuple

import click

from crawler import __version__
from pipelines.errors import INTERRUPTED, InternalError, VidmapError, as_vidmap_errors
from vidmap.cli.flags import flags_of
from vidmap.cli.help import GroupedCommand, GroupWithExamples
from vidmap.cli.terminal import print_json, say
from vidmap.commands.process_setup import (
    import_command,
    set_up_collector,
    set_up_logging,
    set_up_workers,
)


class _About(NamedTuple):
    arguments: str
    summary: str
    examples: tuple[str, ...]


_COMMANDS = {
    "crawl": _About(
        "[TARGET]",
        "Crawl a URL, a host name or a build folder, and publish its sitemap.",
        (
            "example.com",
            "example.com -o /var/www/html --format sitemap,mrss --max-time 2h",
            "dist --public-url https://example.com -o dist",
        ),
    ),
    "audit": _About(
        "[TARGET]",
        "Report which of a site's videos Google can show, and how to fix the rest.",
        ("example.com", "example.com --max-time 10m --render auto -o report"),
    ),
    "export": _About(
        "[TARGET]",
        "Write any format from the saved state, with no crawl.",
        (
            "example.com --format csv -o exports",
            "example.com --from /var/www/html -o feeds --format mrss",
        ),
    ),
    "submit": _About(
        "[TARGET]",
        "Check that the published sitemap is live, and tell the search engines.",
        ("example.com", "example.com --indexnow-key KEY --search-console"),
    ),
    "validate": _About(
        "FILE_OR_URL",
        "Check a sitemap, an index or an mRSS feed from any tool.",
        ("video-sitemap.xml", "https://example.com/sitemap.xml --fail-on warning"),
    ),
    "inspect": _About(
        "URL_OR_FILE",
        "Show one page's videos, their fields' sources, and what is left out.",
        ("example.com/watch/bowline", "saved.html --url https://example.com/watch/bowline"),
    ),
    "why": _About(
        "VIDEO_OR_PAGE [TARGET]",
        "Tell from the saved state where a video is listed, or why it is not.",
        ("/watch/bowline example.com", '"how to tie a bowline"'),
    ),
    "history": _About(
        "[TARGET]",
        "List the runs of the last 90 days, and what each changed.",
        ("example.com", "example.com -o /var/www/html --json"),
    ),
    "demo": _About("", "Crawl and audit a small bundled site on loopback.", ("-o /tmp/demo",)),
}


def _command(name: str, about: _About) -> click.Command:
    def run(config: str | None = None, **given: Any) -> None:
        from crawler.config.sites import Sites, load

        extra = {key: given.pop(key) for key in ("subject", "saved_from") if key in given}
        loaded = load(name, given, config)
        options = loaded.shared if isinstance(loaded, Sites) else loaded
        click.get_current_context().obj.json = options.json
        set_up_logging(options.verbose)
        set_up_workers()
        if isinstance(loaded, Sites):
            sys.exit(import_command("vidmap.cli.sites_command").run(loaded))
        sys.exit(import_command(f"vidmap.cli.{name}_command").run(options, **extra))

    parameters: list[click.Parameter] = list(flags_of(name))
    for argument in about.arguments.split():
        required = argument != "[TARGET]"
        key = "subject" if required else "target"
        parameters.append(
            click.Argument([key], required=required, metavar=argument, type=click.Path())
        )
    return GroupedCommand(
        name,
        callback=run,
        params=parameters,
        help=about.summary,
        short_help=about.summary,
        epilog="\n".join(f"vidmap {name} {example}" for example in about.examples),
    )


@click.group(
    commands=[_command(name, about) for name, about in _COMMANDS.items()],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    cls=GroupWithExamples,
    epilog="vidmap crawl example.com\nvidmap audit example.com\nvidmap crawl --help",
)
@click.version_option(__version__, prog_name="vidmap", message="%(prog)s %(version)s")
def vidmap() -> None:
    """Find a site's videos, and write its video sitemap and mRSS feed.

    Exit status: 0 done, 1 findings, 2 bad usage, 3 could not run or refused to publish,
    130 interrupted.
    """


@vidmap.command(short_help="Print the script that makes a shell complete vidmap's commands.")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the completion script. In ~/.bashrc: eval "$(vidmap completion bash)" """
    from click.shell_completion import shell_complete

    shell_complete(vidmap, {}, "vidmap", "_VIDMAP_COMPLETE", f"{shell}_source")


def main() -> None:
    set_up_collector()
    # A background job inherits SIGINT ignored, and should stop as cleanly as any other.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    # Until the settings are read, only the flag can ask for JSON.
    output = SimpleNamespace(json="--json" in sys.argv)
    try:
        sys.exit(_run_command(output))
    except InternalError as error:
        say("".join(traceback.format_exception(error.__cause__)), error=True)
        _fail(
            f"{error}\nUnless the lines above point to your own code, please report it.",
            output.json,
            error.exit_status,
        )
    except VidmapError as error:
        _fail(str(error), output.json, error.exit_status)


# Python's own status for a crash, 1, would pass for findings.
@as_vidmap_errors()
def _run_command(output: SimpleNamespace) -> int:
    try:
        status: int = vidmap.main(prog_name="vidmap", standalone_mode=False, obj=output)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        say("Interrupted. The same command resumes from here.", error=True)
        return INTERRUPTED
    return status


def _fail(message: str, as_json: bool, status: int) -> None:
    say(message, error=True)
    if as_json:
        with suppress(VidmapError):
            print_json({"error": message})
    sys.exit(status)
