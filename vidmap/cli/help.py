"""The layout of `--help`: options under headings, and examples at the end."""

import click

from crawler.config.options import SPECS


class _EndsWithExamples(click.Command):
    """Each line of the epilog is one example."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in (self.epilog or "").splitlines():
                formatter.write(f"  {example}\n")


class GroupWithExamples(_EndsWithExamples, click.Group):
    pass


class GroupedCommand(_EndsWithExamples):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                # Flags that are not settings, such as --config, stand beside --state.
                spec = SPECS.get(parameter.name or "", SPECS["state"])
                groups.setdefault(spec.group, []).append(row)
        for heading, rows in groups.items():
            with formatter.section(heading):
                formatter.write_dl(rows)
