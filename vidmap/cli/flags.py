"""A command's flags, made from the declared options."""

from collections.abc import Iterator

import click

from crawler.config.options import PATH, SPECS, Options, Spec


def flags_of(command: str) -> Iterator[click.Option]:
    if command == "inspect":
        yield click.Option(
            ["--url", "saved_from"], metavar="URL", help="The URL that a saved file came from."
        )
    for name, spec in SPECS.items():
        if command in spec.commands:
            yield _flag(name, spec)
    if command not in ("validate", "demo"):
        yield click.Option(
            ["--site"],
            metavar="NAME",
            multiple=True,
            help="Work only on this [[site]] of the settings file. Repeatable.",
        )
    yield click.Option(
        ["-c", "--config"],
        type=click.Path(dir_okay=False),
        multiple=True,
        callback=_only_one,
        help="Settings file. Default: vidmap.toml, if there is one.",
    )


def _flag(name: str, spec: Spec) -> click.Option:
    """An absent flag gives None, so that the variable or the file can speak."""
    flag = f"--{name.rstrip('_').replace('_', '-')}"
    default = getattr(Options, name)
    if isinstance(default, bool):
        return click.Option([name, flag, *spec.flags], is_flag=True, default=None, help=spec.help)
    shown = default[0] if default and spec.separator else default
    known = "" if not default or "Default" in spec.help else f" Default: {shown}."
    names_one_file = spec.type is PATH and not spec.separator and spec.metavar == "FILE"
    return click.Option(
        [name, flag, *spec.flags],
        # A list is split before its items are converted.
        type=click.STRING if spec.separator and spec.type is not PATH else spec.type,
        multiple=bool(spec.separator) or names_one_file,
        callback=_only_one if names_one_file else None,
        metavar=spec.metavar or (spec.type.name.upper() if spec.separator else None),
        help=spec.help + known,
    )


def _only_one(context: click.Context, flag: click.Parameter, paths: tuple[str, ...]) -> str | None:
    """Refuse a second file, which would otherwise replace the first in silence."""
    if len(set(paths)) > 1:
        raise click.BadParameter(f"it takes one path, not {' and '.join(paths)}.", context, flag)
    return paths[0] if paths else None
