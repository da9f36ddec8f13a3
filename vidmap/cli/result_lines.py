"""Showing what was decided about a video, and on what evidence."""

from exporters.formats.rows import spelled
from pipelines.model.results import Result
from pipelines.model.sighting import Sighting
from pipelines.model.video import TABLE_FIELDS
from vidmap.cli.terminal import say

_LONGEST_VALUE = 110


def outcome_of(result: Result) -> str:
    return f"Not listed: {result.reason}. {result.detail}" if result.reason else "Listed."


def show_result(result: Result) -> None:
    video, sources = result.video, result.sources
    say(
        video.title or video.content_loc or video.player_loc or "A video with no title or URL",
        bold=True,
    )
    say(f"  {outcome_of(result)}")
    say(f"  Seen as {'; '.join(dict.fromkeys(map(_place, result.sightings)))}")
    for field in ("content_loc", "player_loc") if result.ignored else (*TABLE_FIELDS, "chapters"):
        if text := str(spelled(getattr(video, field))):
            cut = len(text) > _LONGEST_VALUE and not field.endswith("_loc")
            source = f"  [{sources[field]}]" if field in sources else ""
            say(f"  {field:<18}{text[:_LONGEST_VALUE] + '...' if cut else text}{source}")
    say()


def _place(sighting: Sighting) -> str:
    notes = ", ".join(filter(None, (sighting.region, sighting.hidden)))
    return f"{sighting.via or sighting.syntax} ({notes})"
