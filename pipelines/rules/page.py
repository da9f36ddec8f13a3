"""What one page shows."""

from collections.abc import Iterator

from pipelines.observations import Fault, Hidden, Page
from pipelines.reasons import Reason
from pipelines.rules.catalogue import Finding, finding_of
from pipelines.verdicts import JudgedPage, Verdict

_HIDDEN_RULES = {Hidden.CONSENT: "consent-gate", Hidden.CLICK: "click-to-load"}


def page_findings(judged: JudgedPage) -> list[Finding]:
    url = judged.page.url
    findings = [finding_of(fault, url) for fault in (*_page_faults(judged.page), *judged.faults)]
    for verdict in judged.verdicts:
        video = next(iter(verdict.seen.keys), None)
        findings += [finding_of(fault, url, video=video) for fault in _video_faults(verdict)]
    return findings


def _page_faults(page: Page) -> Iterator[Fault]:
    if page.doubt:
        yield page.doubt
    yield from page.facts.faults


def _video_faults(verdict: Verdict) -> Iterator[Fault]:
    yield from verdict.seen.faults
    yield from verdict.faults
    if verdict.reason is Reason.MISSING_THUMBNAIL:
        yield Fault("missing-thumbnail", verdict.seen.keys[0])
