"""What one page shows."""

from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules.access import access_faults, objection_of
from pipelines.rules.catalogue import Finding, finding_of
from pipelines.rules.markup import markup_faults, unlocated_faults
from pipelines.rules.standing import Status, key_of, status_of
from pipelines.rules.visibility import focus_faults, player_faults, script_faults
from pipelines.urls import host_of


def page_findings(judged: JudgedPage) -> list[Finding]:
    page = judged.page
    findings = [finding_of(fault, page.url) for fault in _page_faults(judged)]
    for verdict in judged.verdicts:
        video = key_of(verdict) or None
        findings += [finding_of(f, page.url, video=video) for f in _video_faults(verdict, page)]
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
    yield from focus_faults(judged)


def _video_faults(verdict: Verdict, page: Page) -> Iterator[Fault]:
    if verdict.reason is Reason.NO_URL:
        yield from unlocated_faults(verdict)
    elif status_of(verdict) is Status.LEFT_OUT:
        return
    elif objection := objection_of(verdict, page):
        # Until that is lifted, nothing else about the video matters.
        yield objection
    else:
        yield from markup_faults(verdict)
        yield from access_faults(verdict)
        yield from player_faults(verdict, page)
