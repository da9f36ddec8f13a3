"""`vidmap history`."""

from crawler.config.options import Options
from crawler.run.wording import change_lines
from vidmap.cli.terminal import print_json, say
from vidmap.commands import past_runs

_SHOWN_CHANGES = 5


def run(options: Options) -> int:
    found = past_runs.run(options)
    if options.json:
        print_json(found)
    else:
        show(found)
    return 0


def show(found: past_runs.History) -> None:
    for each in found.runs:
        outcome = "published" if each.published else "not published"
        say(f"{each.at}  {each.command} to {each.out}: {outcome}", bold=True)
        if each.error:
            say(f"  {each.error.splitlines()[0]}")
        if each.published or each.added or each.changed or each.removed:
            counts = f"{each.added:,} added, {each.changed:,} changed, {each.removed:,} removed"
            say(f"  {counts}" if each.published else f"  It would have had {counts}")
        for line in change_lines(each.changes, _SHOWN_CHANGES):
            say(f"    {line}")
    if not found.runs:
        say("No crawl or export is on record.")
    elif any(max(x.added, x.changed, x.removed) > _SHOWN_CHANGES for x in found.runs):
        say("--json gives more of each run's changes.")
