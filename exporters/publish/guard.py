"""The guard, which asks before every write: is this clearly worse than what was published?"""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from exporters.publish.baseline import Baseline
from exporters.publish.comparison import Comparison, compare
from exporters.publish.entry_table import EntryTable
from exporters.publish.fates import Fates
from exporters.publish.markup.losses import lost_markup
from exporters.publish.plan import Plan
from exporters.publish.published import host_of_loc
from pipelines.errors import RefusedError
from pipelines.model.destination import PublicationCounts
from pipelines.model.fault import Fault
from pipelines.values.durations import DAY

# Harm is clear if it passes this share and MIN_HARMED videos, or reaches half and two videos.
MAX_HARMED_SHARE = 0.25
MIN_HARMED = 5
# Fewer than MIN_HARMED proved deletions are no harm, unless they pass this share.
MAX_DELETED_SHARE = 2 / 3
# In one run, new videos make up for deleted ones up to this share for each day since the last.
DAILY_TURNOVER = 1 / 3
# A limited run in which this share of the video pages lost their videos speaks for the site.
MAX_EMPTIED_SHARE = 0.75
WEEK = 7 * DAY
_SHOWN_CAUSES = 3


class GuardError(RefusedError):
    def __init__(self, message: str, harmed_locs: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.harmed_locs = sorted(harmed_locs)


@dataclass(frozen=True)
class Visits:
    """How the latest crawl fared on the pages that were known to have a video."""

    tried: int = 0
    # How many loaded with no video.
    emptied: int = 0
    # Why the others gave no definite answer, for those that did not.
    errors: Sequence[Fault] = ()
    # Pages were left for a later run.
    is_sample: bool = False


@dataclass
class Guard:
    plan: Plan
    baseline: Baseline
    fates: Fates = field(default_factory=Fates)
    now: float = field(default_factory=time.time)
    # The destination's earlier publications, oldest first.
    history: Sequence[PublicationCounts] = ()
    visits: Visits = field(default_factory=Visits)

    def check(self, entries: EntryTable) -> Comparison:
        """Raise `GuardError` unless `entries` may replace what is published."""
        comparison = compare(self.baseline, entries, self.fates)
        if not self.plan.force:
            self._check_outage()
        if not entries.videos:
            raise _empty(comparison)
        if not self.plan.force:
            self._check_host(entries)
            self._check_harm(comparison)
            if self.plan.build or "jsonld" in self.plan.formats:
                self._check_markup(entries)
        return comparison

    def tally(self, comparison: Comparison) -> PublicationCounts:
        return PublicationCounts(
            int(self.now),
            comparison.before,
            comparison.worsened,
            comparison.deleted,
            comparison.gained,
        )

    def _check_outage(self) -> None:
        errors, tried = self.visits.errors, self.visits.tried
        if is_clear(len(errors), tried):
            causes = Counter(error.value or error.rule.replace("-", " ") for error in errors)
            raise GuardError(
                f"Outage: {len(errors):,} of the {tried:,} video pages tried gave no "
                f"usable answer (mostly {causes.most_common(1)[0][0]}).\n"
                "Nothing was replaced. Run again when the site answers."
            )

    def _check_host(self, entries: EntryTable) -> None:
        """The published files must list the host that is to be listed now, or the one named."""
        own_urls = [self.plan.site, *self.plan.former_sites, next(entries.rows())[0]]
        own, theirs = set(map(host_of_loc, own_urls)), set()
        for loc, _ in self.baseline.rows():
            if (host := host_of_loc(loc)) in own:
                return
            theirs.add(host)
        if theirs:
            raise GuardError(
                f"The published files list {self.baseline.videos:,} videos of another site,"
                f" {max(theirs) or 'with no host'}, not of {host_of_loc(self.plan.site)}.\n"
                "Nothing was replaced. Choose another folder with -o, set --public-url,"
                " or use --force if the site has moved."
            )

    def _check_harm(self, comparison: Comparison) -> None:
        tally, harmed = self.tally(comparison), comparison.worsened + comparison.deleted
        if not harmed:
            return
        what = "vanished or got worse" if comparison.degraded else "vanished"
        problem = f"{harmed:,} of the {tally.before:,} published videos {what}"
        recent = [each for each in self.history if each.at > self.now - WEEK]
        if self._is_worse_at_once(tally):
            problem += f" ({_causes(comparison)})."
        elif decline := next(declines([*recent, tally]), None):
            problem += (
                f" ({_causes(comparison)}). With the earlier runs of this week, that is"
                f" {decline.harmed:,} of {decline.before:,}."
            )
        else:
            return
        raise GuardError(
            f"{problem}\nNothing was replaced. If this is intended, run again with --force.",
            comparison.harmed_locs,
        )

    def _check_markup(self, entries: EntryTable) -> None:
        lost, before = lost_markup(self.baseline, entries)
        if is_clear(lost.total(), before):
            raise GuardError(
                f"{lost.total():,} of the {before:,} videos with markup would lose it, because"
                f" they no longer have a date (such as {min(lost)}).\n"
                "Nothing was replaced. If this is intended, run again with --force.",
                lost,
            )

    def _is_worse_at_once(self, tally: PublicationCounts) -> bool:
        """Judge one run. Gains make up only for as much as the site can have turned over."""
        days = max(1, (self.now - self.history[-1].at) / DAY) if self.history else 1
        turnover = min(tally.gained, tally.deleted, int(tally.before * DAILY_TURNOVER * days))
        # Losses without proof count in full, apart from those that daily runs would have passed.
        earlier_days = int(tally.before * MAX_HARMED_SHARE * (days - 1))
        worsened = tally.worsened - min(tally.worsened, tally.gained - turnover, earlier_days)
        harmed = _harmed(worsened, tally.deleted - turnover, tally.before)
        visits = self.visits
        if visits.is_sample and visits.emptied > visits.tried * MAX_EMPTIED_SHARE:
            # The pages that the run did not reach will have fared no better.
            return harmed >= MIN_HARMED or is_clear(harmed, tally.before)
        return is_clear(harmed, tally.before)


@dataclass(frozen=True)
class Decline:
    before: int
    harmed: int
    runs: int


def declines(history: Sequence[PublicationCounts]) -> Iterator[Decline]:
    """Give each stretch of publications, up to the last, that did clear harm in all.

    Over several runs every gain counts, so that a busy site's turnover is no decline.
    """
    worsened = deleted = gained = 0
    for runs, tally in enumerate(reversed(history), 1):
        worsened += tally.worsened
        deleted += tally.deleted
        gained += tally.gained
        spare = max(0, gained - deleted)
        harmed = _harmed(max(0, worsened - spare), max(0, deleted - gained), tally.before)
        if runs > 1 and tally.before and is_clear(harmed, tally.before):
            yield Decline(tally.before, harmed, runs)


def is_clear(harmed: int, total: int) -> bool:
    if harmed >= MIN_HARMED:
        return harmed > total * MAX_HARMED_SHARE
    return harmed >= 2 and 2 * harmed >= total > 0


def _harmed(worsened: int, deleted: int, total: int) -> int:
    """Add the two up, leaving out a few deletions unless most of the videos are affected."""
    is_few = deleted < MIN_HARMED and deleted <= total * MAX_DELETED_SHARE
    is_most = worsened + deleted >= max(MIN_HARMED, total // 2 + 1)
    return worsened if is_few and not is_most else worsened + deleted


def _empty(comparison: Comparison) -> GuardError:
    if not comparison.before:
        return GuardError(
            "No videos to list, so nothing was written."
            " Run `vidmap inspect` on a page that has one to see why it was left out."
        )
    causes = _causes(comparison) or "expired or excluded"
    return GuardError(
        f"No videos to list: all {comparison.before:,} published videos vanished ({causes}).\n"
        "Nothing was replaced. An empty sitemap is invalid, so not even --force publishes one.",
        comparison.harmed_locs,
    )


def _causes(comparison: Comparison) -> str:
    shown = comparison.causes.most_common(_SHOWN_CAUSES)
    causes = [f"{count:,}: {why}, such as {comparison.examples[why]}" for why, count in shown]
    if others := comparison.causes.total() - sum(count for _, count in shown):
        causes.append(f"{others:,}: other causes")
    return "; ".join(causes)
