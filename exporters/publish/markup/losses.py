"""Markup that is lost although its video is still listed."""

from collections import Counter

from exporters.formats.jsonld import dated
from exporters.publish.entry_table import EntryTable


def lost_markup(old: EntryTable, new: EntryTable) -> tuple[Counter[str], int]:
    """Count, by page, the videos that no longer have a date, and how many had one in all."""
    lost: Counter[str] = Counter()
    for before in old.unlike(new):
        if now := new.get(before.loc):
            could_stay = min(len(dated(before).videos), len(now.videos))
            lost[before.loc] = could_stay - len(dated(now).videos)
    return +lost, sum(len(dated(entry).videos) for entry in old) if +lost else 0
