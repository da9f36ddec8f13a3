"""Load the overrides, and report those that had no effect."""

from collections.abc import Container, Iterable, Mapping
from itertools import chain
from pathlib import Path

from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.overrides.headings import UnclearHeading, column_resembling, read_heading
from pipelines.overrides.index import Index
from pipelines.overrides.override_rows import Override, read_overrides
from pipelines.overrides.sheet import Row, read_sheets
from pipelines.urls.providers import Providers
from pipelines.urls.rewrite import Rewriter


class Overrides:
    def __init__(self, rows: Iterable[Override] = (), faults: Iterable[Fault] = ()) -> None:
        self.rows = list(rows)
        self._faults = list(faults)
        self._used: set[str] = set()

    def move(self, rewriters: Iterable[Rewriter]) -> None:
        """Let rows name the site by its staging URL."""
        for rewriter in rewriters:
            self.rows = [row.moved(rewriter) for row in self.rows]

    def index(self, site: str, providers: Providers) -> Index:
        return Index(self.rows, site, providers, self._used)

    def unmatched(self, among: Container[str] | None = None) -> list[Fault]:
        """Report the columns and the rows that had no effect. Call it once every page is judged.

        `among` names the rows to look at, if not all.
        """
        faults = list(self._faults)
        for row in self.rows:
            if row.where not in self._used and (among is None or row.where in among):
                video = row.video or row.values.get("content_loc") or row.values.get("player_loc")
                named = " on ".join(filter(None, (video, row.page)))
                faults.append(Fault("override-unmatched", row.where, named))
        return faults


def load_overrides(paths: Iterable[Path], rules: Iterable[Mapping[str, object]] = ()) -> Overrides:
    """Read the settings file's rules, whose keys are the columns, and then each file in turn."""
    rule_rows = [_row_of(f"[[override]] {number}", rule) for number, rule in enumerate(rules, 1)]
    rows, faults = read_overrides(rule_rows, from_spreadsheet=False), []
    for sheet in chain.from_iterable(map(read_sheets, paths)):
        rows += read_overrides(sheet.rows, from_spreadsheet=True)
        faults += sheet.faults
    return Overrides(rows, faults)


def _row_of(where: str, rule: Mapping[str, object]) -> Row:
    cells = {}
    for key, value in rule.items():
        try:
            heading = read_heading(key)
        except UnclearHeading:
            heading = None
        if not heading:
            advice = column_resembling(key) or "a sitemap tag"
            raise UsageError(f"{where} has the unknown key {key!r}. Did you mean {advice}?")
        cells[heading] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return Row(where, {heading: cell.strip() for heading, cell in cells.items() if cell.strip()})
