"""Make the findings that one page gives by itself."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from pipelines.model.fault import Fault, Reason
from pipelines.model.verdicts import JudgedPage, Status, Verdict, key_of, status_of
from pipelines.rules import RULES
from pipelines.rules.access import access_faults, closures_of, missing_field_faults
from pipelines.rules.catalogue import Finding, Severity, finding_of
from pipelines.rules.markup_rules import Markup, unlocated_faults
from pipelines.selection.visibility import Visibility


def page_findings(judged: JudgedPage) -> list[Finding]:
    findings = [finding_of(fault, judged.page.url) for fault in _page_faults(judged)]
    if judged.verdicts:
        findings += _VideoRules(judged).findings()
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
    yield from _script_faults(judged)


def _script_faults(judged: JudgedPage) -> Iterator[Fault]:
    if any(status_of(verdict) is not Status.LEFT_OUT for verdict in judged.verdicts):
        return
    if judged.page.facts.unresolved_player:
        yield Fault("script-built", "the page has a player whose video its HTML does not name")
    elif judged.page.facts.script_built:
        yield Fault("script-built", "the page's HTML is an almost empty shell")


class _VideoRules:
    def __init__(self, judged: JudgedPage) -> None:
        self._judged = judged
        self._markup = Markup(judged.page)
        self._visibility = Visibility(judged.page)

    def findings(self) -> Iterator[Finding]:
        page, verdicts = self._judged.page, self._judged.verdicts
        misplaced = self._judged.main and self._judged.main.misplacements
        if misplaced and any(status_of(verdict) is not Status.LEFT_OUT for verdict in verdicts):
            yield finding_of(misplaced[0], page.url)
        for verdict in verdicts:
            found = partial(finding_of, url=page.url, video=key_of(verdict) or None)
            if verdict.reason is Reason.NO_URL:
                yield from map(found, unlocated_faults(verdict))
            elif status_of(verdict) is Status.LEFT_OUT:
                continue
            elif closures := closures_of(verdict, page):
                yield from map(found, closures)
                # The page may be closed on purpose, so what else stands in the way is only noted.
                others = (x for x in map(found, self._faults(verdict)) if RULES[x.rule].blocks)
                yield from (replace(each, severity=Severity.NOTE) for each in others)
            else:
                for finding in map(found, self._faults(verdict)):
                    if misplaced and "browser" in RULES[finding.rule].needs:
                        # Moving the player alone would not make this a watch page.
                        finding.severity = Severity.NOTE
                    yield finding

    def _faults(self, verdict: Verdict) -> Iterator[Fault]:
        yield from self._markup.faults(verdict)
        yield from access_faults(verdict, self._judged.page)
        if not self._markup.gives_thumbnail(verdict):
            yield from missing_field_faults(verdict)
        yield from self._player_faults(verdict)
        if self._judged.is_watch_page:
            yield from verdict.misplacements

    def _player_faults(self, verdict: Verdict) -> Iterator[Fault]:
        measured = verdict.player
        for fault in verdict.player_faults:
            if (
                measured
                and measured.page != self._judged.page.url
                and "browser" in RULES[fault.rule].needs
            ):
                where = f"Measured on {measured.page}, which has the same template."
                yield Fault(fault.rule, fault.value, where)
            else:
                yield fault
        yield from self._visibility.doubts(verdict, measured)
