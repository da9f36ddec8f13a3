"""A command's flags, made from the declared options."""

from collections.abc import Iterator

import click

from crawler.config.options import SPECS, Options, Spec


def flags_of(command: str) -> Iterator[click.Option]:
    if command == "inspect":
        yield click.Option(
            ["--url", "saved_from"], metavar="URL", help="The URL that a saved file came from."
        )
    for name, spec in SPECS.items():
        if command in spec.commands:
            yield _flag(name, spec)
    yield click.Option(
        ["-c", "--config"],
        type=click.Path(dir_okay=False),
        help="Settings file. Default: vidmap.toml, if there is one.",
    )


def _flag(name: str, spec: Spec) -> click.Option:
    """An absent flag gives None, so that the variable or the file can speak."""
    flag = f"--{name.replace('_', '-')}"
    default = getattr(Options, name)
    if isinstance(default, bool):
        return click.Option([name, flag, *spec.flags], is_flag=True, default=None, help=spec.help)
    shown = default[0] if default and spec.separator else default
    known = "" if not default or "Default" in spec.help else f" Default: {shown}."
    return click.Option(
        [name, flag, *spec.flags],
        # A list is split before its items are converted.
        type=click.STRING if spec.separator else spec.type,
        multiple=bool(spec.separator),
        metavar=spec.metavar or (spec.type.name.upper() if spec.separator else None),
        help=spec.help + known,
    )
