"""The findings of a validation, each with its file, line and page."""

from collections import Counter
from typing import Any, Literal

import msgspec

from exporters.xmlio.xml_reading import Element
from pipelines.model.fault import Fault
from pipelines.model.record import Record
from pipelines.rules import Finding, Ignores, Severity, finding_of

MOST_PER_RULE = 1000
_LAST_EXACT_LINE = 65_534
# Rules that come from Google's documentation. The others are the format's own: those of XML, the
# sitemap protocol, the video schema, RSS, Atom and Media RSS.
_GOOGLES_RULES = {
    *("nested-index", "url-fragment", "duplicate-url", "implausible-date", "no-videos"),
    *("video-is-page", "content-is-page", "player-is-watch-page", "uploader-domain"),
    *("listed-media-format", "listed-thumbnail-format", "listed-expired", "deprecated-tag"),
}


class FileFinding(Finding, kw_only=True):
    # Whose rule the file breaks.
    authority: Literal["format", "google"]


class Validation(Record, omit_defaults=False):
    files: int = 0
    urls: int = 0
    videos: int = 0
    # By severity and by rule. They include what `findings` has no room for.
    counts: dict[Severity, int] = msgspec.field(default_factory=lambda: dict.fromkeys(Severity, 0))
    totals: dict[str, int] = msgspec.field(default_factory=Counter)
    findings: list[FileFinding] = []


class Where:
    """Records findings at the place in a file that is being checked."""

    def __init__(self, file: str, result: Validation, ignores: Ignores | None = None) -> None:
        self.file = file
        # What the entry being checked gives as its page's URL. Empty between entries.
        self.page = ""
        # Blank lines that were taken off the start, so that the parser could go on.
        self.skipped_lines = 0
        self.reported = 0
        # A cache of the sequences of tags that had no fault, with the `Tag` of each.
        self.arrangements: dict[tuple[str, ...], list[Any]] = {}
        self._result = result
        self._ignores = ignores
        self._said: set[tuple[str, str]] = set()

    def report(self, fault: Fault, at: Element | int, *, googles: bool = False) -> None:
        """`googles` is for a case that the format allows and Google does not."""
        self.reported += 1
        line = (at if isinstance(at, int) else line_of(at)) + self.skipped_lines
        url = self.page if self.page.startswith(("http://", "https://")) else self.file
        finding = finding_of(fault, url, file=self.file, line=line)
        if self._ignores and self._ignores.covers(finding):
            return
        self._result.counts[finding.severity] += 1
        self._result.totals[fault.rule] += 1
        if self._result.totals[fault.rule] <= MOST_PER_RULE:
            fields = msgspec.structs.asdict(finding)
            googles = googles or fault.rule in _GOOGLES_RULES
            self._result.findings.append(
                FileFinding(**fields, authority="google" if googles else "format")
            )

    def report_once(self, fault: Fault, at: Element | int) -> None:
        """Report a fault that one edit mends only once, however often it occurs in the file."""
        if (fault.rule, fault.value) not in self._said:
            self._said.add((fault.rule, fault.value))
            self.report(fault, at)

    def report_value(
        self, fault: Fault, name: str, at: Element | int, *, googles: bool = False
    ) -> None:
        """Report a fault in the value of the tag or attribute `name`."""
        detail = fault.detail and f"{name} {fault.detail}"
        self.report(Fault(fault.rule, fault.value, detail), at, googles=googles)

    def report_namespace(self, element: Element, name: str, expected: str) -> None:
        actual = element.tag.rpartition("}")[0][1:]
        fault = Fault("wrong-namespace", actual, f"{name} belongs in {expected}")
        # If the right namespace is declared, this tag alone has lost its prefix.
        (self.report if expected in element.nsmap.values() else self.report_once)(fault, element)


def line_of(element: Element) -> int:
    line: int = element.sourceline or 1  # type: ignore[assignment]
    if line <= _LAST_EXACT_LINE:
        return line
    # Past that, libxml2 gives the line on which the next run of text ends.
    return line - (element.text or ("" if len(element) else element.tail) or "").count("\n")
