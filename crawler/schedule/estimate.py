"""Estimate how many videos are on the pages that a limited run leaves."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress
from math import sqrt

# URL patterns with fewer pages than this are estimated together.
_SMALL_PATTERN = 20
_POOLED = -1
# This many of the last visits show whether a cluster of videos was still being followed.
_LATEST = 16


class NewPageVisits:
    """The run's visits to new pages, in order."""

    def __init__(self) -> None:
        self._patterns = array("H")
        self._videos = bytearray()
        self._was_sample = bytearray()

    def note(self, pattern: int, videos: int, was_sample: bool) -> None:
        """A sample is a page that was not chosen for being close to a video page."""
        self._patterns.append(pattern)
        self._videos.append(min(videos, 255))
        self._was_sample.append(was_sample)

    def videos_left(self, pages_left: Sequence[int]) -> int | None:
        """`pages_left` is by the number of the pattern. Return None if nothing was visited."""
        if not self._patterns:
            return None
        visits = Counter(self._patterns)
        groups = [
            number if visits[number] and visits[number] + left >= _SMALL_PATTERN else _POOLED
            for number, left in enumerate(pages_left)
        ]
        left_in: Counter[int] = Counter()
        for group, left in zip(groups, pages_left, strict=True):
            left_in[group] += left
        videos: defaultdict[int, bytearray] = defaultdict(bytearray)
        was_sample: defaultdict[int, bytearray] = defaultdict(bytearray)
        for place, number in enumerate(self._patterns):
            videos[groups[number]].append(self._videos[place])
            was_sample[groups[number]].append(self._was_sample[place])
        return round(
            sum(_estimate(videos[each], was_sample[each], left_in[each]) for each in videos)
        )


def _estimate(videos: bytearray, was_sample: bytearray, pages_left: int) -> float:
    rate, late = _mean(videos), len(videos) * 3 // 4
    samples = list(compress(videos, was_sample))
    if not (_falls_short(samples, rate) or _falls_short(videos[late:], rate)):
        return rate * pages_left
    # The videos lie in clusters, and those that the early samples met have been emptied since.
    late_samples = sorted(compress(videos[late:], was_sample[late:]))
    # A single find would be followed up, so it does not stand for the rest.
    in_unseen_clusters = _mean(late_samples[:-1]) * pages_left
    # A cluster that has not ended probably holds about half as much again.
    in_open_cluster = _mean(videos[-_LATEST:]) * min(pages_left, sum(videos) / 2)
    return max(in_unseen_clusters, in_open_cluster)


def _falls_short(videos: Sequence[int], rate: float) -> bool:
    """Return whether these visits gave fewer videos than `rate` by more than chance allows."""
    expected = rate * len(videos)
    return sum(videos) < min(expected / 2, expected - 2 * sqrt(expected))


def _mean(numbers: Sequence[int]) -> float:
    return sum(numbers) / len(numbers) if numbers else 0
