"""`vidmap why`."""

from itertools import islice

from crawler.config.options import Options
from pipelines.model.results import Result
from pipelines.model.verdicts import name_of
from pipelines.values.numbers import counted
from vidmap.cli.result_lines import outcome_of
from vidmap.cli.terminal import print_json, say
from vidmap.commands import explaining
from vidmap.commands.inspecting import result_record

_SHOWN_VIDEOS = 20
_SHOWN_PER_OUTCOME = 3


def run(options: Options, subject: str) -> int:
    answer = explaining.run(options, subject)
    if options.json:
        videos = [
            {"loc": result.loc, **result_record(result), "published": is_published}
            for result, is_published in answer.results
        ]
        print_json({"videos": videos, "answer": answer.sentence, "refused": answer.was_refused})
        return 0
    _show(answer)
    if answer.sentence:
        say(answer.sentence)
    return 0


def _show(answer: explaining.Answer) -> None:
    """Group the pages by video and then by outcome. What is listed comes first."""
    videos: dict[str, dict[object, list[tuple[Result, bool | None]]]] = {}
    for row in sorted(answer.results, key=lambda row: bool(row[0].reason)):
        result, is_published = row
        videos.setdefault(result.key, {}).setdefault((result.reason, is_published), []).append(row)
    for outcomes in islice(videos.values(), _SHOWN_VIDEOS):
        say(name_of(next(iter(outcomes.values()))[0][0].video), bold=True)
        for rows in outcomes.values():
            for result, is_published in rows[:_SHOWN_PER_OUTCOME]:
                say(f"  {result.loc}: {_outcome(result, is_published, answer.was_refused)}")
            if (more := len(rows) - _SHOWN_PER_OUTCOME) > 0:
                say(f"  ... and {counted(more, 'more page')} like these")
    if (more := len(videos) - _SHOWN_VIDEOS) > 0:
        say(f"... and {counted(more, 'more video')}. Give more words, or use --json.")


def _outcome(result: Result, is_published: bool | None, was_refused: bool) -> str:
    if is_published in (None, not result.reason):
        return outcome_of(result)
    cause = (
        "the last run was refused"
        if was_refused
        else "the last run to publish had other pages or settings"
    )
    if is_published:
        return f"Still published. It would go ({result.reason}), but {cause}. {result.detail}"
    return f"Not published. It would be listed, but {cause}."
