"""What a destination shows now, which the guard compares the new listings with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from exporters.formats import FORMATS
from exporters.publish.merge.merge_target import MergedFiles, MergeTarget
from exporters.publish.plan import Plan
from exporters.publish.published import PublishedFiles, is_signed_file
from exporters.publish.remote import open_folder
from pipelines.history.snapshot import Snapshot
from pipelines.model.file_records import MERGED, FileRecord
from pipelines.model.video import BASIC_FIELDS, FIELDS, SITEMAP_FIELDS
from pipelines.urls.providers import Providers


@dataclass
class Baseline:
    listings: Snapshot = field(default_factory=Snapshot)
    # The fields in which a difference counts as a change.
    fields: Sequence[str] = ()
    # Another tool wrote it.
    is_foreign: bool = False
    # It is what a crawl published elsewhere, since this destination has nothing yet.
    is_borrowed: bool = False
    # It was not read whole, or only the state's record tells of it.
    is_doubtful: bool = True
    # Why the live sitemap, which was the only baseline, could not be read.
    unanswered: str = ""


def read_baseline(format: str, plan: Plan, providers: Providers) -> Baseline:
    """Read the file of this format at the destination, plain or gzipped."""
    best = Baseline()
    for files in _published_files(format, plan):
        listings = Snapshot()
        for entry in files.entries():
            listings.add(entry, providers)
        files.warn_of_damage()
        is_foreign = format in ("sitemap", "mrss") and not is_signed_file(files.folder, files.name)
        found = Baseline(
            listings, fields_read_from(format), is_foreign, is_doubtful=bool(files.damage)
        )
        if listings.size and not files.damage:
            return found
        best = found if listings.size > best.listings.size else best
    return best


def is_in_place(record: FileRecord, plan: Plan) -> bool:
    """Tell whether the files that a record describes are still as they were."""
    folder = open_folder(plan.out)
    if record.format == MERGED and plan.merge_into:
        folder = MergeTarget(plan.merge_into, plan, folder).folder
    return bool(record.hashes) and all(folder.has(*each) for each in record.hashes.items())


def fields_held_by(format: str) -> list[str]:
    return SITEMAP_FIELDS if format in (MERGED, "sitemap") else list(FIELDS)


def fields_read_from(format: str) -> list[str]:
    """The other formats do not give every field back exactly."""
    return SITEMAP_FIELDS if format in (MERGED, "sitemap") else BASIC_FIELDS


def _published_files(format: str, plan: Plan) -> Iterator[PublishedFiles]:
    folder = open_folder(plan.out)
    if format != MERGED:
        for name in dict.fromkeys(map(FORMATS[format].entry_name, (plan.gzip, not plan.gzip))):
            if folder.exists(name):
                yield PublishedFiles(folder, FORMATS[format], name, plan.output_url)
    elif plan.merge_into:
        target = MergeTarget(plan.merge_into, plan, folder)
        if target.folder.exists(target.name):
            yield MergedFiles(target.folder, FORMATS["sitemap"], target.name, target.presumed_url)
