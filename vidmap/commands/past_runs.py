"""List the crawls and exports of the last months, and what each changed."""

from dataclasses import dataclass
from posixpath import dirname

from click import format_filename

from crawler.config.options import Options
from crawler.run.job import open_saved
from exporters.publish.destination import place_names
from pipelines.model.file_records import RunRecord


@dataclass
class History:
    # Newest first.
    runs: list[RunRecord]


def run(options: Options) -> History:
    with open_saved(options, holder=None) as state:
        runs = state.files.runs()
        if options.out:
            names = set(map(format_filename, place_names(options.out, state.path)))
            runs = [each for each in runs if names & {each.out, dirname(each.out)}]
    return History(runs)
