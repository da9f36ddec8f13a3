"""`vidmap validate`."""

from msgspec.structs import replace

from crawler.config.options import Options
from crawler.run.wording import exit_status, severity_counts
from pipelines.values.numbers import counted
from vidmap.cli.terminal import print_json, say, show_findings
from vidmap.commands import validating

_WHOSE = {"format": "[the format's rule]", "google": "[Google's rule]"}


def run(options: Options, subject: str) -> int:
    result = validating.run(options, subject)
    if options.json:
        print_json(result)
    else:
        labelled = (
            replace(f, message=f"{f.message} {_WHOSE[f.authority]}") for f in result.findings
        )
        show_findings(labelled, most_per_rule=10, totals=result.totals)
    sizes = (
        counted(result.files, "file"),
        counted(result.urls, "URL"),
        counted(result.videos, "video"),
    )
    say(f"{', '.join(sizes)}: {severity_counts(result.counts)}", error=options.json)
    return exit_status(result.counts, options.fail_on or "error")
