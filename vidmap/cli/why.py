"""`vidmap why`."""

from crawler.config.options import Options
from crawler.run.counts import counted
from pipelines.model.standing import name_of
from vidmap.cli.terminal import print_json, say
from vidmap.cli.verdicts import outcome_of
from vidmap.commands import why
from vidmap.commands.records import verdict_record
from vidmap.commands.search import Matches

_SHOWN_VIDEOS = 20
_SHOWN_PER_REASON = 3


def run(options: Options, subject: str) -> int:
    matches, answer = why.run(options, subject)
    if options.json:
        videos = [{"loc": loc} | verdict_record(verdict) for loc, verdict in matches]
        print_json({"videos": videos, "answer": answer})
        return 0
    _show(matches)
    if answer:
        say(answer)
    return 0


def _show(matches: Matches) -> None:
    """What is listed comes first."""
    videos = sorted(matches.videos.values(), key=lambda fates: None not in fates)
    for by_reason in videos[:_SHOWN_VIDEOS]:
        fates = [by_reason[reason] for reason in sorted(by_reason, key=bool)]
        say(name_of(fates[0].pages[0][1].video), bold=True)
        for fate in fates:
            for loc, verdict in fate.pages[:_SHOWN_PER_REASON]:
                say(f"  {loc}: {outcome_of(verdict)}")
            if (more := fate.count - _SHOWN_PER_REASON) > 0:
                say(f"  ... and {counted(more, 'more page')} like these")
    if (more := len(videos) - _SHOWN_VIDEOS) > 0:
        say(f"... and {counted(more, 'more video')}. Give more words, or use --json.")
