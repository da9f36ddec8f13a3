"""The guard, which asks before every write: would clearly fewer videos be well listed?"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

from exporters.publish.destination import Destination
from exporters.publish.harm import Comparison
from exporters.publish.published import host_of_loc
from pipelines.errors import RefusedError
from pipelines.history.snapshot import Snapshot
from pipelines.model.file_records import Tally
from pipelines.selection.linked_pages import UNKNOWN_FOR
from pipelines.store.runs import HISTORY, Runs
from pipelines.values.durations import DAY

# Clearly fewer is over this share of the videos, and at least this many.
MAX_HARMED_SHARE = 0.25
MIN_HARMED = 2
# Up to this many proved deletions are no harm, unless they pass this share or, with other
# harm, half.
FEW_DELETED = 4
MAX_DELETED_SHARE = 2 / 3
# Refuse a limited run if over this share of the video pages that it tried lost their videos.
MAX_EMPTIED_SHARE = 0.75
WEEK = 7 * DAY
_SHOWN_CAUSES = 3
_FORCE = "Nothing was replaced. If this is intended, run again with --force."


class Decline(NamedTuple):
    before: int
    harmed: int
    runs: int


def declines(tallies: Sequence[Tally]) -> Iterator[Decline]:
    """Give each stretch of publications, up to the last, that leaves clearly fewer videos."""
    worsened = deleted = gained = 0
    for runs, tally in enumerate(reversed(tallies), 1):
        worsened += tally.worsened
        deleted += tally.deleted
        gained += tally.gained
        # New videos make up for deleted ones first.
        lost, gone = max(0, worsened - max(0, gained - deleted)), max(0, deleted - gained)
        is_few = gone <= min(FEW_DELETED, tally.before * MAX_DELETED_SHARE)
        is_most = lost + gone > max(FEW_DELETED, tally.before / 2)
        harmed = lost if is_few and not is_most else lost + gone
        if _is_clear(harmed, tally.before):
            yield Decline(tally.before, harmed, runs)


def refuse_empty(destination: Destination, comparison: Comparison) -> None:
    """Refuse a run with no videos, unless it only empties a file that was merged into before."""
    plan, before = destination.plan, comparison.tally.before
    needs_video = not plan.merge_into or any(each.urls_in for each in plan.own_formats)
    if not needs_video and (before or destination.record.setup):
        return
    if not before:
        raise RefusedError(
            "No videos to list, so nothing was written."
            " Run `vidmap inspect` on a page that has one to see why it was left out."
        )
    causes = _causes(comparison) or "expired or excluded"
    raise RefusedError(
        f"No videos to list: all {before:,} published videos vanished ({causes}).\n"
        "Nothing was replaced. An empty sitemap is invalid, so not even --force publishes one."
    )


def refuse_outage(destination: Destination, runs: Runs) -> None:
    unknown, (tried, _) = runs.known_unknown(time.time() - UNKNOWN_FOR), runs.known_tried()
    errors = [unknown[url] for url in unknown.keys() - {*destination.record.given_up}]
    errors.sort(key=lambda error: error.value)
    if _is_clear(len(errors), tried):
        causes = Counter(error.value or error.rule.replace("-", " ") for error in errors)
        raise RefusedError(
            f"Outage: {len(errors):,} of the {tried:,} video pages tried gave no "
            f"usable answer (mostly {causes.most_common(1)[0][0]}).\n"
            "Nothing was replaced. Run again when the site answers or, if the pages are closed "
            "for good, with --force."
        )


def refuse_other_host(destination: Destination, listings: Snapshot, merged: Set[str]) -> None:
    """The published files must list the host that is to be listed now, or the one named.

    `merged` are the hosts in the file of another tool that the videos are to join.
    """
    plan = destination.plan
    own = set(map(host_of_loc, [plan.site, *islice(listings.locs(), 1)]))
    if merged and own.isdisjoint(merged) and not destination.record.forced_at:
        raise RefusedError(
            f"{plan.merge_into} lists the pages of another site, {min(merged)}. It is untouched."
            " Set --public-url, or use --force."
        )
    own.update(map(host_of_loc, plan.former_sites))
    theirs = set()
    for host in map(host_of_loc, destination.baseline.listings.locs()):
        if host in own:
            return
        theirs.add(host)
    if theirs:
        raise RefusedError(
            f"The published files list {destination.baseline.listings.size:,} videos of another"
            f" site, {max(theirs) or 'with no host'}, not of {host_of_loc(plan.site)}.\n"
            "Nothing was replaced. Choose another folder with -o, set --public-url,"
            " or use --force if the site has moved."
        )


def refuse_harm(destination: Destination, comparison: Comparison, runs: Runs) -> None:
    if why := destination.baseline.unanswered:
        raise RefusedError(
            f"The guard has nothing to compare with: {why}.\n"
            "Nothing was replaced. Run again when it answers, or with --force."
        )
    tally = comparison.tally
    harmed = tally.worsened + tally.deleted
    if harmed <= tally.gained:
        return
    what = "vanished or got worse" if comparison.degraded else "vanished"
    problem = f"{harmed:,} of the {tally.before:,} published videos {what} ({_causes(comparison)})."
    recent = [each for each in destination.tallies() if each.at > tally.at - WEEK]
    if decline := next(declines([*recent, tally]), None):
        in_all = (
            f" With this week's earlier runs, that is {decline.harmed:,} of {decline.before:,}."
        )
        raise RefusedError(f"{problem}{in_all * (decline.runs > 1)}\n{_FORCE}")
    tried, emptied = runs.known_tried()
    is_settled = runs.is_published() or destination.record.forced_at > tally.at - HISTORY
    is_telling = harmed - tally.gained > FEW_DELETED and emptied > tried * MAX_EMPTIED_SHARE
    if is_telling and not is_settled and runs.coverage().pending:
        raise RefusedError(f"{problem} The pages left for later will be no better.\n{_FORCE}")


def _is_clear(harmed: int, total: int) -> bool:
    return harmed >= MIN_HARMED and harmed > total * MAX_HARMED_SHARE > 0


def _causes(comparison: Comparison) -> str:
    shown = comparison.causes.most_common(_SHOWN_CAUSES)
    causes = [f"{count:,}: {why}, such as {comparison.examples[why]}" for why, count in shown]
    if others := comparison.causes.total() - sum(count for _, count in shown):
        causes.append(f"{others:,}: other causes")
    return "; ".join(causes)
