"""The audit's conclusions in words, for the report, audit.md and the terminal alike."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from exporters.audit.audit_json import AuditSummary, RuleSummary
from exporters.audit.tallies import Tallies
from pipelines.model.measurements import MeasuredTemplate
from pipelines.rules import RULES
from pipelines.selection.visibility import box_faults
from pipelines.store.runs import Coverage
from pipelines.values.numbers import counted

_JUST_NOW = timedelta(hours=1)


def headline(summary: AuditSummary) -> str:
    """Claim that Google can show a video only if nothing was left unchecked."""
    found, eligible = summary.funnel.found, summary.funnel.eligible
    if not found:
        return "No video was found on the pages that were read"
    is_hedged = summary.caveats or (summary.search_console and summary.search_console.not_indexed)
    if found == 1:
        subject = "The one video that was found"
        if is_hedged:
            return f"{subject} {'looks' if eligible else 'does not look'} eligible"
        return f"Google {'can' if eligible else 'cannot'} show {subject.lower()}"
    videos = f"of the {found:,} videos that were found"
    if is_hedged:
        verb = "looks" if eligible == 1 else "look"
        return f"{eligible:,} {videos} {verb} eligible"
    share = "all" if eligible == found else f"{eligible:,}" if eligible else "none"
    return f"Google can show {share} {videos}"


def caveats(coverage: Coverage, tallies: Tallies, language_hosts: list[str]) -> Iterator[str]:
    """Say what was not checked, and so may make the funnel wrong."""
    gaps = (
        (coverage.closed, "page", "robots.txt kept the audit from reading {}."),
        (coverage.pending, "page", "The audit's limit left {} unvisited."),
        (coverage.unknown, "page", "No clear answer came from {}."),
        (coverage.script_built, "page", "Scripts fill {}, and may add videos there."),
        (
            tallies.unanswered(),
            "video",
            "For {}, the file, thumbnail or host gave no clear answer.",
        ),
        (tallies.unverified(), "video", "For {}, the file, thumbnail or host was not checked."),
        (
            tallies.unseen_players(),
            "video",
            "For {}, only a browser could confirm that the player shows.",
        ),
    )
    yield from (text.format(counted(number, noun)) for number, noun, text in gaps if number)
    if language_hosts:
        yield f"Translations on other hosts were left out: {', '.join(language_hosts)}."


def comparison(now: str, previous: str | None, is_baseline: bool, has_other_audits: bool) -> str:
    """Say what the audit is compared with, or why it is not."""
    if not previous:
        if has_other_audits:
            return (
                "It is compared with no earlier audit, since those saw the site in another way: "
                "with or without a browser, a login or a build folder."
            )
        return "This is the first audit of the site, so there is nothing to compare it with."
    then = datetime.fromisoformat(previous)
    text = (
        f"Compared with the {'baseline ' * is_baseline}audit of {day(previous)}, {then:%H:%M} UTC."
    )
    if not is_baseline and datetime.fromisoformat(now) - then < _JUST_NOW:
        text += (
            " That was under an hour earlier, and the changes that it reported are not repeated."
        )
    return text


def extent(rule: RuleSummary) -> str:
    """Say what a fix gains, and what else the rest of its videos need."""
    parts = [f"{counted(rule.gained, 'video')} to gain"] if rule.gained else []
    if rule.needing_more:
        others = "; ".join(RULES[each].title for each in rule.also_needed[:3])
        more = "more " if rule.gained else ""
        parts.append(
            f"{counted(rule.needing_more, f'{more}video')} once this is fixed too: {others}"
        )
    return ", and ".join(parts) or counted(
        rule.videos or rule.findings, "video" if rule.videos else "finding"
    )


def player_verdict(template: MeasuredTemplate) -> str:
    """Say whether the players of one template pass on a phone."""
    if not template.players:
        return f"Could not be measured: {template.unmeasured}."
    faults = player_faults(template)
    passing = faults.pop(None, 0)
    if not faults:
        if template.is_watch_page:
            return "Passes: the player is in view, and of a proper size."
        return "The player is in view, but the page is not a watch page."
    what = "; ".join(RULES[str(rule)].title.lower() for rule in faults)
    if passing:
        measured = len(template.players)
        return (
            f"Mixed: of {measured:,} measured pages, {passing:,} pass and the rest fail ({what})."
        )
    return f"Fails: {what}."


def player_faults(template: MeasuredTemplate) -> Counter[str | None]:
    """Count the measured pages by the rule of their first fault, with None for those that pass."""
    rules = (next((x.rule for x in box_faults(each)), None) for each in template.players)
    return Counter(template.gate or x if x == "player-hidden" else x for x in rules)


def day(moment: str) -> str:
    date = datetime.fromisoformat(moment)
    return f"{date.day} {date:%B %Y}"
