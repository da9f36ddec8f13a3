"""Turn entries into published files: stage them, ask the guard, then swap them in."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from posixpath import dirname

from exporters.formats import FORMATS
from exporters.publish.assets import THUMBNAILS, obsolete_assets, prepare_assets
from exporters.publish.drafts import Draft, FileDraft, FileSet
from exporters.publish.entry_table import EntryTable
from exporters.publish.folders import Folder
from exporters.publish.guard import Guard
from exporters.publish.merge.draft import MergeDraft
from exporters.publish.merge.target import MergeTarget
from exporters.publish.plan import Plan, Publication
from exporters.publish.remote import open_folder
from exporters.publish.staging import File, Spool, hash_of
from pipelines.model.video import Entry
from pipelines.store.scratch import reporting_scratch_errors, scratch_database


@contextmanager
def claim(plan: Plan, holder: str) -> Iterator[None]:
    """Fail now if publishing would, and keep other runs off the output meanwhile."""
    with ExitStack() as held:
        folder = open_folder(plan.out)
        if plan.merge_into:
            target = MergeTarget(plan.merge_into, plan, folder)
            target.check()
            if target.folder is not folder:
                held.enter_context(target.folder.claim(holder))
        held.enter_context(folder.claim(holder))
        yield


def publish(entries: Iterable[Entry], plan: Plan, guard: Guard, listed: EntryTable) -> Publication:
    """Write every format in one pass over `entries`, which are sorted by loc.

    They are also added to `listed`, which starts empty.
    """
    folder = open_folder(plan.out)
    with (
        reporting_scratch_errors("prepare the new files", "Nothing was replaced."),
        ExitStack() as scratch,
    ):
        drafts = _drafts(plan, folder, scratch)
        for entry in entries:
            if entry.videos:
                listed.add(entry)
                for draft in drafts:
                    draft.add(entry)
        file_sets = [draft.finish() for draft in drafts]
        comparison = guard.check(listed)
        files = [
            (each.folder, file, each.folder.holds(file))
            for each in file_sets
            for file in each.files
        ]
        hashes = {file.name: hash_of(file.content()) for file in file_sets[0].files}
        changed = [(place, file) for place, file, is_held in files if not is_held]
        _swap_in(plan, folder, file_sets, changed)
    return Publication(
        pages=listed.pages,
        videos=listed.videos,
        added=comparison.added,
        changed=comparison.changed,
        removed=comparison.removed,
        vanished=comparison.vanished,
        tally=guard.tally(comparison),
        sitemap_url=next((file_set.url for file_set in file_sets if file_set.format.urls_in), None),
        written=[place.path_of(file.name) for place, file in changed],
        unchanged=[place.path_of(file.name) for place, file, is_held in files if is_held],
        deleted=[each.folder.path_of(name) for each in file_sets for name in each.obsolete],
        hashes=hashes,
    )


def _drafts(plan: Plan, folder: Folder, scratch: ExitStack) -> list[Draft]:
    def new_spool() -> Spool:
        return Spool(scratch.enter_context(tempfile.TemporaryFile()))

    drafts: list[Draft] = [FileDraft(each, plan, folder, new_spool()) for each in plan.own_formats]
    if plan.merge_into:
        database = scratch.enter_context(closing(scratch_database()))
        target = MergeTarget(plan.merge_into, plan, folder)
        drafts.insert(0, MergeDraft(target, plan, new_spool(), database))
    return drafts


def _swap_in(
    plan: Plan, folder: Folder, file_sets: list[FileSet], changed: list[tuple[Folder, File]]
) -> None:
    """Every byte is on disk before the first file is replaced, so a full disk changes nothing."""
    folders = list(dict.fromkeys([folder, *(file_set.folder for file_set in file_sets)]))
    _sweep(folder, file_sets)
    try:
        assets = prepare_assets(plan.assets, folder)
        for name, content in plan.extra_files.items():
            if not file_sets[0].folder.holds(extra := File(name, [content].copy)):
                file_sets[0].folder.prepare(extra)
        for place, file in changed:
            place.prepare(file)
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
    """Tell whether a sitemap or feed that this run left alone may still name older frames."""
    others = (each for each in FORMATS.values() if each.urls_in and each not in plan.own_formats)
    return any(folder.exists(each.entry_name(gzip)) for each in others for gzip in (False, True))
