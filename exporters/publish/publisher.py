"""Turn entries into files: draft them outside the destination, and then swap them in."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from posixpath import dirname

from exporters.publish.drafts import Draft, FileDraft, FileSet
from exporters.publish.folders import Folder
from exporters.publish.merge.merge_draft import MergeDraft
from exporters.publish.merge.merge_target import MergeTarget
from exporters.publish.plan import Plan
from exporters.publish.remote import open_folder
from exporters.publish.staging import File, Spool
from exporters.publish.thumbnails import THUMBNAILS, frame_name, missing_frames
from pipelines.model.video import Entry
from pipelines.store.database import scratch_database


@contextmanager
def claim(plan: Plan, holder: str) -> Iterator[None]:
    """Fail now if publishing would, and keep other runs off the output meanwhile."""
    with ExitStack() as held:
        folder = open_folder(plan.out)
        if plan.merge_into:
            target = MergeTarget(plan.merge_into, plan, folder)
            target.check()
            if target.folder is not folder and not plan.dry_run:
                held.enter_context(target.folder.claim(holder))
        if not plan.dry_run:
            held.enter_context(folder.claim(holder))
        yield


@contextmanager
def drafted(entries: Iterable[Entry], plan: Plan) -> Iterator["NewFiles"]:
    """Draft every format in one pass over `entries`, which are sorted by loc."""
    folder = open_folder(plan.out)
    with ExitStack() as scratch:
        drafts = _drafts(plan, folder, scratch)
        frames: set[str | None] = set()
        for entry in entries:
            frames.update(frame_name(video.thumbnail_loc) for video in entry.videos)
            for draft in drafts:
                draft.add(entry)
        file_sets = [draft.finish() for draft in drafts]
        yield NewFiles(plan, folder, file_sets, set(filter(None, frames)))


class NewFiles:
    """The files of one run. Nothing at the destination changes before `swap_in`."""

    def __init__(self, plan: Plan, folder: Folder, sets: list[FileSet], frames: set[str]) -> None:
        self._plan = plan
        self.folder = folder
        self.frames = frames
        self.sets = sets
        files = [
            (each.folder, file, each.folder.holds(file)) for each in sets for file in each.files
        ]
        self._changed = [(place, file) for place, file, is_held in files if not is_held]
        self.written = [place.path_of(file.name) for place, file in self._changed]
        self.unchanged = [place.path_of(file.name) for place, file, is_held in files if is_held]
        self.deleted = [each.folder.path_of(name) for each in sets for name in each.obsolete]

    def swap_in(
        self,
        jpeg_of: Callable[[str], bytes | None] = lambda name: None,
        pages: Iterable[tuple[Folder, File]] = (),
    ) -> None:
        """Every byte is on disk before the first file is replaced, so a full disk changes nothing.

        `jpeg_of` gives a frame by its name, and `pages` are those of a build folder to rewrite.
        """
        folder, first = self.folder, self.sets[0].folder
        places = {(each.folder, dirname(file.name)) for each in self.sets for file in each.files}
        for place, subfolder in places | {(folder, THUMBNAILS)}:
            place.sweep(subfolder)
        extras = (File(name, [data].copy) for name, data in self._plan.extra_files.items())
        files = chain(
            pages,
            ((folder, frame) for frame in missing_frames(self.frames, jpeg_of, folder)),
            ((first, extra) for extra in extras if not first.holds(extra)),
            self._changed,
        )
        folders: dict[Folder, None] = {}
        try:
            for place, file in files:
                folders[place] = None
                place.prepare(file)
            for each in folders:
                each.flush()
            for each in folders:
                each.commit()
        finally:
            for each in folders:
                each.discard()
        for file_set in self.sets:
            for name in file_set.obsolete:
                file_set.folder.remove(name)


def _drafts(plan: Plan, folder: Folder, scratch: ExitStack) -> list[Draft]:
    def new_spool() -> Spool:
        return Spool(scratch.enter_context(tempfile.TemporaryFile()))

    drafts: list[Draft] = [FileDraft(each, plan, folder, new_spool()) for each in plan.own_formats]
    if plan.merge_into:
        database = scratch.enter_context(closing(scratch_database()))
        target = MergeTarget(plan.merge_into, plan, folder)
        drafts.insert(0, MergeDraft(target, plan, new_spool(), database))
    return drafts
