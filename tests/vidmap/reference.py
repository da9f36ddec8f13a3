"""The table of options in docs/commands.md. `python -m tests.vidmap.reference` rewrites it."""

import re

import click

from tests.support.reference import ROOT
from vidmap.cli import vidmap

PAGE = ROOT / "docs/commands.md"


def table():
    """From the same records that `--help` prints."""
    commands = {}
    for name, command in vidmap.commands.items():
        for parameter in command.params:
            if isinstance(parameter, click.Option):
                flags, _ = parameter.get_help_record(click.Context(command))
                commands.setdefault((flags.replace("|", r"\|"), parameter.help), []).append(name)
    rows = (
        f"| `{flags}` | {text} | {', '.join(names)} |" for (flags, text), names in commands.items()
    )
    return "\n".join(["| Option | Meaning | Commands |", "|---|---|---|", *rows])


def updated_page():
    between = r"(?<=<!-- options -->\n).*(?=<!-- /options -->)"
    return re.sub(between, lambda _: table() + "\n", PAGE.read_text(), flags=re.DOTALL)


if __name__ == "__main__":
    PAGE.write_text(updated_page())
