"""Copy frames from the state to the output folder, and back if the state is lost."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from exporters.publish.assets import frame_name, thumbnail_name
from exporters.publish.folders import Folder
from exporters.publish.plan import Plan
from exporters.publish.remote import open_folder
from pipelines.model.checks import Check, State
from pipelines.model.tasks import Kind
from pipelines.model.video import Entry, Video
from pipelines.store import Store


class ListedFrames:
    """Notes the frames that entries name. Iterate over it afterwards to get their files."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._names: set[str] = set()

    def noted_in(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        for entry in entries:
            self._names.update(filter(None, (frame_name(v.thumbnail_loc) for v in entry.videos)))
            yield entry

    def __iter__(self) -> Iterator[tuple[str, bytes | None]]:
        # The file is None for a frame that the site itself now uses as a poster.
        return ((name, self._store.frames.jpeg(name)) for name in sorted(self._names))


def recover_frames(entries: Iterable[Entry], plan: Plan, store: Store) -> Iterator[Entry]:
    """Put published frames back in the state, and take them out of the entries."""
    folder = open_folder(plan.out)
    for entry in entries:
        yield replace(entry, videos=[_recover(video, folder, store) for video in entry.videos])


def _recover(video: Video, folder: Folder, store: Store) -> Video:
    name = frame_name(video.thumbnail_loc)
    if not (name and video.content_loc and folder.exists(name)):
        return video
    with folder.open(name) as stream:
        jpeg = stream.read()
    if thumbnail_name(jpeg) != name:
        return video
    known = store.checks.get(Kind.FRAME, video.content_loc)
    if not known or known.state is State.UNKNOWN:
        check = Check(State.OK, values=Video(duration=video.duration), frame=name)
        store.frames.put(video.content_loc, check, jpeg)
    return replace(video, thumbnail_loc=None)
