"""What a destination shows now, which the guard compares the new entries with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import groupby
from operator import attrgetter

from exporters.formats import FORMATS, Format
from exporters.publish.entry_table import EntryTable
from exporters.publish.folders import Folder
from exporters.publish.merge.own_entries import MergedFiles
from exporters.publish.merge.target import MergeTarget
from exporters.publish.plan import Plan
from exporters.publish.published import PublishedFiles
from exporters.publish.remote import open_folder
from pipelines.model.video import Entry, Video
from pipelines.store.destinations import EntryRow

_ALL_FIELDS = Video.__struct_fields__
_SITEMAP_FIELDS = _ALL_FIELDS[: _ALL_FIELDS.index("price")]
# Those that can be read back from every format.
_COMMON_FIELDS = _ALL_FIELDS[: _ALL_FIELDS.index("duration") + 1]


class Baseline(EntryTable):
    def __init__(
        self, rows: Iterable[EntryRow] = (), fields: Sequence[str] = (), is_record: bool = False
    ) -> None:
        super().__init__(rows)
        # The fields in which a difference counts as a change.
        self.fields = fields
        # It is the state's record, and was not read from the destination's files.
        self.is_record = is_record


def load_baseline(
    plan: Plan, recorded: Iterable[EntryRow] = (), recorded_files: Mapping[str, str] | None = None
) -> Baseline:
    """Read the files at the destination or, if none is there whole, take the state's record.

    `recorded_files` are the hashes of the files that the record describes. If those are still in
    place, they need no parsing.
    """
    folder = open_folder(plan.out)
    is_sitemap = bool(plan.merge_into) or "sitemap" in plan.formats
    record = Baseline(recorded, _SITEMAP_FIELDS if is_sitemap else _ALL_FIELDS, is_record=True)
    if record.videos and _is_in_place(recorded_files or {}, plan, folder):
        return record
    best = record
    for files in _published_files(plan, folder, with_stale=not record.videos):
        found = _read(files)
        is_whole = found.videos and not files.damage
        if is_whole or found.videos > best.videos:
            best, found = found, best
        found.close()
        if is_whole:
            break
    return best


def published_locs(plan: Plan) -> list[str]:
    """List the pages with videos in the destination's files."""
    with closing(load_baseline(plan)) as baseline:
        return [loc for loc, _ in baseline.rows()]


def _is_in_place(files: Mapping[str, str], plan: Plan, folder: Folder) -> bool:
    """Tell whether these are the files of the plan's first format, and are still as they were."""
    if plan.merge_into:
        name, folder = plan.merge_into.name, MergeTarget(plan.merge_into, plan, folder).folder
    else:
        name = plan.own_formats[0].entry_name(plan.gzip)
    return name in files and all(folder.has(*each) for each in files.items())


def _read(files: PublishedFiles) -> Baseline:
    is_sitemap = files.format is FORMATS["sitemap"]
    baseline = Baseline(fields=_SITEMAP_FIELDS if is_sitemap else _COMMON_FIELDS)
    for loc, entries in groupby(files.entries(), attrgetter("loc")):
        first, *others = entries
        videos = [video for entry in (first, *others) for video in entry.videos]
        baseline.add(Entry(loc, videos, first.lastmod))
    files.warn_of_damage()
    return baseline


def _published_files(plan: Plan, folder: Folder, with_stale: bool) -> Iterator[PublishedFiles]:
    """Give the formats that are at the destination, the most telling first.

    A format that is no longer asked for is stale, because it has stopped being updated.
    """
    formats: list[Format] = plan.own_formats
    if plan.merge_into:
        target = MergeTarget(plan.merge_into, plan, folder)
        if target.folder.exists(target.name):
            yield MergedFiles(target.folder, FORMATS["sitemap"], target.name, target.presumed_url)
    elif with_stale:
        formats += [format for format in FORMATS.values() if format not in formats]
    for format in formats:
        for name in dict.fromkeys(map(format.entry_name, (plan.gzip, not plan.gzip))):
            if folder.exists(name):
                yield PublishedFiles(folder, format, name, plan.output_url)
