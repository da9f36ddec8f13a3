"""Turn entries into published files: stage them, ask the guard, then swap them in."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from posixpath import dirname
from urllib.parse import unquote

from exporters.formats import FORMATS, Format
from exporters.publish import guard
from exporters.publish.assets import THUMBNAILS, obsolete_assets, prepare_assets
from exporters.publish.comparison import Comparison, Explain, KeysOf
from exporters.publish.drafts import Draft, FileDraft, FileSet
from exporters.publish.folders import Folder, LocalFolder
from exporters.publish.guard import GuardError
from exporters.publish.merge.draft import MergeDraft
from exporters.publish.merge.target import Target
from exporters.publish.plan import Change, Changes, Plan, Publication
from exporters.publish.published import Published
from exporters.publish.remote import RemoteFolder
from exporters.publish.staging import Spool
from pipelines.errors import UsageError
from pipelines.model.video import Entry
from pipelines.store.scratch import reporting_scratch_errors, scratch_database

__all__ = [
    "Change",
    "Changes",
    "GuardError",
    "Plan",
    "Publication",
    "claim",
    "open_folder",
    "publish",
    "published_entries",
]


@contextmanager
def claim(plan: Plan, holder: str) -> Iterator[None]:
    """Fail now if publishing would, and keep other runs off the output meanwhile."""
    with ExitStack() as held:
        folder = open_folder(plan.out)
        if plan.merge_into:
            target = Target(plan.merge_into, plan, folder)
            target.check()
            if target.folder is not folder:
                held.enter_context(target.folder.claim(holder))
        held.enter_context(folder.claim(holder))
        yield


def published_entries(plan: Plan) -> Iterator[Entry]:
    """What the published files list now, as far as they can be read."""
    for published in _published(plan, open_folder(plan.out)):
        found = False
        for entry in published.entries(published.members()):
            if entry.videos:
                found = True
                yield entry
        if found:
            return


def publish(entries: Iterable[Entry], plan: Plan, keys_of: KeysOf, explain: Explain) -> Publication:
    """Write every format in one pass over `entries`, which are sorted by loc.

    `explain(loc, keys)` says whether a video that vanished went deliberately, and why.
    """
    folder = open_folder(plan.out)
    with (
        reporting_scratch_errors("prepare the new files", "Nothing was replaced."),
        ExitStack() as scratch,
    ):
        drafts = _drafts(plan, folder, scratch)
        pages, listed = _fill(drafts, entries)
        file_sets = [draft.finish() for draft in drafts]
        unchanged = [
            {file.name for file in file_set.files if file_set.folder.holds(file)}
            for file_set in file_sets
        ]
        comparison = _compare(plan, folder, file_sets, unchanged, keys_of, explain)
        comparison = comparison or Comparison(added=listed)
        if not pages:
            raise guard.refuse_empty(comparison)
        if not plan.force:
            own_urls = [plan.site, *plan.former_sites, listed.samples[0].loc]
            guard.check(comparison, own_urls, plan.max_lost_share)
        _swap_in(plan, folder, file_sets, unchanged)
    files = [
        (file_set.folder.address(file.name), file.name in same)
        for file_set, same in zip(file_sets, unchanged, strict=True)
        for file in file_set.files
    ]
    return Publication(
        pages=pages,
        videos=listed.count,
        added=comparison.added,
        changed=comparison.changed,
        removed=comparison.removed,
        lost=comparison.lost,
        sitemap_url=next((file_set.url for file_set in file_sets if file_set.format.urls_in), None),
        written=[address for address, same in files if not same],
        unchanged=[address for address, same in files if same],
        deleted=[each.folder.address(name) for each in file_sets for name in each.obsolete],
    )


def open_folder(out: str) -> Folder:
    if out.startswith("file://"):
        return LocalFolder(Path(unquote(out.removeprefix("file://"))))
    if out.lower().startswith(("http://", "https://")):
        raise UsageError("-o takes a folder or a bucket. Give its web address with --output-url.")
    return RemoteFolder(out) if "://" in out else LocalFolder(Path(out))


def _own_formats(plan: Plan) -> list[Format]:
    """Those that go to the output folder."""
    names = set(plan.formats) - ({"sitemap"} if plan.merge_into else set())
    return [format for name, format in FORMATS.items() if name in names]


def _drafts(plan: Plan, folder: Folder, scratch: ExitStack) -> list[Draft]:
    def new_spool() -> Spool:
        return Spool(scratch.enter_context(tempfile.TemporaryFile()))

    drafts: list[Draft] = [
        FileDraft(each, plan, folder, new_spool()) for each in _own_formats(plan)
    ]
    if plan.merge_into:
        database = scratch.enter_context(closing(scratch_database()))
        target = Target(plan.merge_into, plan, folder)
        drafts.insert(0, MergeDraft(target, plan, new_spool(), database))
    return drafts


def _fill(drafts: list[Draft], entries: Iterable[Entry]) -> tuple[int, Changes]:
    pages, listed = 0, Changes()
    for entry in entries:
        if not entry.videos:
            continue
        pages += 1
        for video in entry.videos:
            listed.note(entry.loc, video.title)
        for draft in drafts:
            draft.add(entry)
    return pages, listed


def _published(plan: Plan, folder: Folder) -> Iterator[Published]:
    """What the new files could be compared with, the best witness first.

    A format that is no longer asked for comes last, because it has stopped being updated.
    """
    formats = _own_formats(plan)
    if plan.merge_into:
        target = Target(plan.merge_into, plan, folder)
        yield Published(target.folder, FORMATS["sitemap"], target.name, target.presumed_url)
    else:
        formats += [format for format in FORMATS.values() if format not in formats]
    for format in formats:
        for name in dict.fromkeys(map(format.entry_name, (plan.gzip, not plan.gzip))):
            if folder.exists(name):
                yield Published(folder, format, name, plan.output_url)


def _compare(
    plan: Plan,
    folder: Folder,
    file_sets: list[FileSet],
    unchanged: list[set[str]],
    keys_of: KeysOf,
    explain: Explain,
) -> Comparison | None:
    """Compare with the first published format that is whole, or else with the fullest."""
    formats = [file_set.format for file_set in file_sets]
    comparisons = []
    for published in _published(plan, folder):
        at = formats.index(published.format) if published.format in formats else 0
        comparison = guard.compare_with(published, file_sets[at], unchanged[at], keys_of, explain)
        comparisons.append(comparison)
        if comparison.before and not published.damage:
            break
    return max(comparisons, key=lambda comparison: comparison.before, default=None)


def _swap_in(
    plan: Plan, folder: Folder, file_sets: list[FileSet], unchanged: list[set[str]]
) -> None:
    """Every byte is on disk before the first file is replaced, so a full disk changes nothing."""
    folders = list(dict.fromkeys([folder, *(file_set.folder for file_set in file_sets)]))
    _sweep(folder, file_sets)
    try:
        assets = prepare_assets(plan.assets, folder)
        for file_set, same in zip(file_sets, unchanged, strict=True):
            for file in file_set.files:
                if file.name not in same:
                    file_set.folder.prepare(file)
        for each in folders:
            each.commit()
    finally:
        for each in folders:
            each.discard()
    for file_set in file_sets:
        for name in file_set.obsolete:
            file_set.folder.remove(name)
    if not _older_sitemap_remains(plan, folder):
        for name in obsolete_assets(assets, folder):
            folder.remove(name)


def _sweep(folder: Folder, file_sets: list[FileSet]) -> None:
    places = {(each.folder, dirname(file.name)) for each in file_sets for file in each.files}
    for place, subfolder in places | {(folder, THUMBNAILS)}:
        place.sweep(subfolder)


def _older_sitemap_remains(plan: Plan, folder: Folder) -> bool:
    """Whether a sitemap or feed that this run left alone may still name older thumbnails."""
    others = (each for each in FORMATS.values() if each.urls_in and each not in _own_formats(plan))
    return any(folder.exists(each.entry_name(gzip)) for each in others for gzip in (False, True))
