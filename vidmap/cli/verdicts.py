"""Showing what was decided about a video, and on what evidence."""

from exporters.formats.tables import spelled, video_record
from pipelines.model.sighting import Sighting
from pipelines.model.verdicts import Verdict
from vidmap.cli.terminal import say
from vidmap.commands.records import verdict_record

_LONGEST_VALUE = 110


def outcome_of(verdict: Verdict) -> str:
    return f"Not listed: {verdict.reason}. {verdict.detail}" if verdict.reason else "Listed."


def show_verdict(verdict: Verdict) -> None:
    record = verdict_record(verdict)
    name = record.get("title") or record.get("content_loc") or record.get("player_loc")
    say(name or "A video with no title or URL", bold=True)
    say(f"  {outcome_of(verdict)}")
    say(f"  Seen as {'; '.join(dict.fromkeys(map(_place, verdict.seen.sightings)))}")
    urls = {name: record[name] for name in ("content_loc", "player_loc") if record.get(name)}
    for field, value in (
        urls if verdict.seen.ignored else video_record(verdict.video) | urls
    ).items():
        if value not in (None, [], ()):
            text = str(spelled(getattr(verdict.video, field)) or value)
            cut = len(text) > _LONGEST_VALUE and not field.endswith("_loc")
            source = f"  [{verdict.sources[field]}]" if field in verdict.sources else ""
            say(f"  {field:<18}{text[:_LONGEST_VALUE] + '...' if cut else text}{source}")
    say()


def _place(sighting: Sighting) -> str:
    notes = ", ".join(filter(None, (sighting.region, sighting.hidden)))
    return f"{sighting.via or sighting.syntax} ({notes})"
