"""Make the findings that one page gives by itself."""

from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.measurements import MeasuredPlayer
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules.access import access_faults, missing_field_faults, objection_of
from pipelines.rules.catalogue import Finding, Severity, finding_of
from pipelines.rules.markup import Markup, unlocated_faults
from pipelines.rules.obstacles import MEASURED, Obstacle
from pipelines.rules.standing import Status, key_of, status_of
from pipelines.rules.visibility import Visibility, script_faults
from pipelines.rules.watch_pages import purpose_of
from pipelines.urls import host_of


def page_findings(judged: JudgedPage, measured: MeasuredPlayer | None = None) -> list[Finding]:
    """`measured` is the player of the page's main video, or the one that stands for it."""
    findings = [finding_of(fault, judged.page.url) for fault in _page_faults(judged)]
    if judged.verdicts:
        findings += _VideoRules(judged, measured).findings()
    # Two syntaxes often make the same mistake.
    return list({(found.rule, found.video, found.message): found for found in findings}.values())


def _page_faults(judged: JudgedPage) -> Iterator[Fault]:
    page, reasons = judged.page, {verdict.reason for verdict in judged.verdicts}
    if page.last_error:
        yield page.last_error
    if reasons == {Reason.EXCLUDED}:
        return
    yield from page.facts.faults
    yield from judged.faults
    canonical = page.facts.canonical
    if Reason.NOT_CANONICAL in reasons and canonical and host_of(canonical) != host_of(page.url):
        yield Fault("canonical-elsewhere", canonical)
    yield from script_faults(judged)


class _VideoRules:
    def __init__(self, judged: JudgedPage, measured: MeasuredPlayer | None) -> None:
        self._judged = judged
        self._measured = measured
        self._purpose = purpose_of(judged)
        self._markup = Markup(judged.page)
        self._visibility = Visibility(judged.page)

    def findings(self) -> Iterator[Finding]:
        url, verdicts = self._judged.page.url, self._judged.verdicts
        misplaced = self._purpose.hindrance
        if misplaced and any(verdict.reason is None for verdict in verdicts):
            yield finding_of(misplaced.fault(), url)
        for verdict in verdicts:
            for fault in self._faults(verdict):
                finding = finding_of(fault, url, video=key_of(verdict) or None)
                if misplaced and fault.rule in MEASURED:
                    # Moving the player alone would not make this a watch page.
                    finding.severity = Severity.NOTE
                yield finding

    def _faults(self, verdict: Verdict) -> Iterator[Fault]:
        page = self._judged.page
        if verdict.reason is Reason.NO_URL:
            yield from unlocated_faults(verdict)
        elif status_of(verdict) is Status.LEFT_OUT:
            return
        elif objection := objection_of(verdict, page):
            # Until that is lifted, nothing else about the video matters.
            yield objection
        else:
            yield from self._markup.faults(verdict)
            yield from access_faults(verdict, page)
            if not self._markup.gives_thumbnail(verdict):
                yield from missing_field_faults(verdict)
            yield from self._player_faults(verdict)
            other = not self._purpose.hindrance and self._purpose.hindrance_for(verdict)
            if other and verdict.reason is None:
                yield other.fault()

    def _player_faults(self, verdict: Verdict) -> Iterator[Fault]:
        measured = self._measured if verdict is self._purpose.main else None
        is_sample = measured and measured.page != self._judged.page.url
        where = f"Measured on {measured.page}, which has the same template." if measured else ""
        for obstacle, detail in self._visibility.hindrances(verdict, measured):
            # Google discards incomplete markup, so then the page promises no player.
            if obstacle is not Obstacle.NO_PLAYER or self._markup.is_complete(verdict):
                yield Fault(
                    obstacle.rule, detail, where if is_sample and obstacle in MEASURED else ""
                )
        yield from self._visibility.doubts(verdict, measured)
