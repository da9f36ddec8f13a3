"""Never replace a good sitemap with a bad one."""

from collections.abc import Iterable, Iterator

from exporters.publish.comparison import Comparison, Explain, KeysOf, compare, host_of_loc
from exporters.publish.drafts import FileSet
from exporters.publish.published import Published
from exporters.xmlio.reading import stream_of
from pipelines.errors import RefusedError
from pipelines.model.video import Entry, Video

MIN_LOST = 5


class GuardError(RefusedError):
    def __init__(self, message: str, lost_locs: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.lost_locs = list(lost_locs)


def compare_with(
    published: Published, file_set: FileSet, unchanged: set[str], keys_of: KeysOf, explain: Explain
) -> Comparison:
    """Files that are in both sets, and `unchanged`, need no reading."""
    members = published.members()
    shared = unchanged.intersection(members)
    old = published.entries(name for name in members if name not in shared)
    new = _entries_of(file_set, shared)
    if published.format is not file_set.format:
        old, new = _essentials(old), _essentials(new)
    comparison = compare(old, new, keys_of, explain)
    comparison.before = file_set.videos - comparison.added.count + comparison.removed.count
    published.warn_of_damage()
    return comparison


def _entries_of(file_set: FileSet, skipped: set[str]) -> Iterator[Entry]:
    for file in file_set.files:
        if file.name not in skipped:
            records = file_set.format.read(stream_of(file.content()))
            yield from (record for record in records if isinstance(record, Entry))


def _essentials(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Only the fields that every format holds."""
    for entry in entries:
        videos = [
            Video(v.thumbnail_loc, v.title, v.description, v.content_loc, v.player_loc, v.duration)
            for v in entry.videos
        ]
        yield Entry(entry.loc, videos)


def refuse_empty(comparison: Comparison) -> GuardError:
    if not comparison.before:
        return GuardError(
            "No videos to list, so nothing was written."
            " Run `vidmap inspect` on a page that has one to see why it was left out."
        )
    causes = _causes(comparison) or "expired or excluded"
    return GuardError(
        f"No videos to list: all {comparison.before:,} published videos vanished ({causes}).\n"
        "Nothing was replaced. An empty sitemap is invalid, so not even --force publishes one.",
        comparison.lost_locs,
    )


def check(comparison: Comparison, own_urls: Iterable[str], max_lost_share: float) -> None:
    """Raise `GuardError` unless the new files may replace the published ones."""
    all_replaced = comparison.changed.count + comparison.removed.count == comparison.before > 0
    if all_replaced and comparison.old_hosts.isdisjoint(map(host_of_loc, own_urls)):
        theirs = max(comparison.old_hosts) or "with no host"
        raise GuardError(
            f"The published files list {comparison.before:,} videos of another site, {theirs}.\n"
            "Nothing was replaced. Choose another folder with -o, set --public-url,"
            " or use --force if the site has moved.",
            comparison.lost_locs,
        )
    if comparison.lost >= MIN_LOST and comparison.lost > comparison.before * max_lost_share:
        raise GuardError(
            f"{comparison.lost:,} of the {comparison.before:,} published videos vanished"
            f" ({_causes(comparison)}).\n"
            "Nothing was replaced. If this is intended, run again with --force.",
            comparison.lost_locs,
        )


def _causes(comparison: Comparison) -> str:
    causes = [
        f"{cause.count:,}: {cause.why.rstrip('.')}, such as {cause.example}"
        for cause in comparison.causes
    ]
    if others := comparison.lost - sum(cause.count for cause in comparison.causes):
        causes.append(f"{others:,}: other causes")
    return "; ".join(causes)
