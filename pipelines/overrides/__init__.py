"""The user's last word on videos: a spreadsheet, and rules in the settings file."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.model.flaws import Flaw
from pipelines.overrides.clocks import refuse_times_of_day
from pipelines.overrides.columns import column_named, column_resembling
from pipelines.overrides.index import Decision, Index
from pipelines.overrides.rows import Override, read_overrides
from pipelines.overrides.sheet import Row, Sheet, read_sheet
from pipelines.urls.providers import Providers
from pipelines.urls.rewrite import Rewriter

__all__ = ["Decision", "Index", "Overrides", "load_overrides"]


class Overrides:
    def __init__(self, rows: Iterable[Override] = (), ignored_headings: Iterable[str] = ()) -> None:
        self.rows = list(rows)
        self._ignored_headings = list(ignored_headings)
        self._used: set[str] = set()

    def move(self, rewriters: Iterable[Rewriter]) -> None:
        """Rows may name the site by its staging address."""
        for rewriter in rewriters:
            self.rows = [row.moved(rewriter) for row in self.rows]

    def index(self, site: str, providers: Providers) -> Index:
        return Index(self.rows, site, providers, self._used)

    def unmatched(self) -> list[Fault]:
        """The rows and columns that had no effect. Ask once every page has been judged."""
        faults = [Flaw.OVERRIDE_COLUMN_IGNORED.of(heading) for heading in self._ignored_headings]
        for row in self.rows:
            if row.where not in self._used:
                video = row.video or row.values.get("content_loc") or row.values.get("player_loc")
                named = " on ".join(filter(None, (video, row.page)))
                faults.append(Flaw.OVERRIDE_UNMATCHED.of(row.where, named))
        return faults


def load_overrides(path: Path | None, rules: Iterable[Mapping[str, object]] = ()) -> Overrides:
    """Read a CSV file, and the settings file's rules, whose keys are the same columns."""
    sheet = read_sheet(path) if path else Sheet([], [])
    refuse_times_of_day(sheet.rows)
    rule_rows = [_row_of(f"[[override]] {number}", rule) for number, rule in enumerate(rules, 1)]
    return Overrides(read_overrides(rule_rows) + read_overrides(sheet.rows), sheet.ignored_headings)


def _row_of(where: str, rule: Mapping[str, object]) -> Row:
    cells = {}
    for key, value in rule.items():
        if not (name := column_named(key)):
            advice = column_resembling(key) or "a sitemap tag"
            raise UsageError(f"{where} has the unknown key {key!r}. Did you mean {advice}?")
        cells[name] = ", ".join(map(str, value)) if isinstance(value, list) else str(value).strip()
    return Row(where, {name: cell for name, cell in cells.items() if cell})
