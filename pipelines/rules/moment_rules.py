"""Find what keeps a VideoObject's key moments and LIVE badge from being shown."""

from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.model.fault import Fault
from pipelines.urls import absolute
from pipelines.values import numbers
from pipelines.values.dates import DEADLINE_YEARS, instant, w3c_date
from pipelines.values.shapes import first, objects
from pipelines.values.video_object import offset_of, seeks_page

_SECOND = "{seek_to_second_number}"
_INPUT = "required name=seek_to_second_number"


def moment_faults(markup: Mapping[str, Any], page_url: str) -> Iterator[Fault]:
    starts: set[int | None] = set()
    for clip in _of_type(markup.get("hasPart"), "clip"):
        start, name = offset_of(clip, "startOffset"), str(first(clip.get("name")) or "")
        for problem in _clip_problems(clip, page_url, is_repeat=start in starts - {None}):
            yield Fault("invalid-clip", name or "with no name", problem)
        starts.add(start)
    for action in _of_type(markup.get("potentialAction"), "seektoaction"):
        yield from (Fault("invalid-seek-action", x) for x in _seek_problems(action, page_url))
    for event in _of_type(markup.get("publication"), "broadcastevent"):
        yield from (Fault("invalid-broadcast", problem) for problem in _broadcast_problems(event))


def has_key_moments(markup: Mapping[str, Any]) -> bool:
    actions = _of_type(markup.get("potentialAction"), "seektoaction")
    return bool(_of_type(markup.get("hasPart"), "clip") or actions)


def _of_type(value: object, name: str) -> list[dict[str, Any]]:
    return [one for one in objects(value) if str(first(one.get("@type"))).lower().endswith(name)]


def _clip_problems(clip: dict[str, Any], page_url: str, is_repeat: bool) -> Iterator[str]:
    start, end = offset_of(clip, "startOffset"), offset_of(clip, "endOffset")
    url = absolute(str(first(clip.get("url")) or ""), page_url) if clip.get("url") else None
    given = {"name": first(clip.get("name")), "startOffset": start is not None, "url": url}
    if missing := [name for name, value in given.items() if not value]:
        yield f"it has no usable {' or '.join(missing)}"
    if url and not seeks_page(url, page_url):
        yield "its url is not this page's with the time as a query parameter"
    if start is not None and end is not None and end <= start:
        yield "it ends before it starts"
    if is_repeat:
        yield "another Clip starts at the same second"


def _seek_problems(action: dict[str, Any], page_url: str) -> Iterator[str]:
    target = str(first(action.get("target"), "urlTemplate", "url") or "")
    if _SECOND not in target:
        yield f"its target has no {_SECOND}"
    elif not seeks_page(absolute(target.replace(_SECOND, "1"), page_url) or "", page_url):
        yield "its target is not this page's URL with the time as a query parameter"
    if " ".join(str(first(action.get("startOffset-input"))).split()) != _INPUT:
        yield f'its startOffset-input is not "{_INPUT}"'


def _broadcast_problems(event: dict[str, Any]) -> Iterator[str]:
    is_live = numbers.flag(first(event.get("isLiveBroadcast"), "@id"))
    if is_live is False:
        return
    given = {"isLiveBroadcast": is_live} | {x: event.get(x) for x in ("startDate", "endDate")}
    if missing := [name for name, value in given.items() if not value]:
        yield f"it has no {' or '.join(missing)}"
    start, end = (w3c_date(first(given[x]), years=DEADLINE_YEARS) for x in ("startDate", "endDate"))
    if start and end and "T" in end and instant(end) < instant(start):
        yield "it ends before it starts"
