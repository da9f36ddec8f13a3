"""`vidmap export`, and how it and `crawl` print their report."""

from collections.abc import Callable

from crawler.config.options import Options
from crawler.run.wording import alarm_lines, exit_status, failure_of, summary_lines
from exporters.publish.report import Report
from pipelines.errors import RefusedError
from pipelines.rules import RULES, Finding, Severity
from vidmap.cli.terminal import print_json, say, show_findings
from vidmap.commands import exporting


def run(options: Options) -> int:
    return publish_and_print(lambda: exporting.run(options), options)


def publish_and_print(publish: Callable[[], Report], options: Options) -> int:
    try:
        report = publish()
    except exporting.NotPublished as refusal:
        report = refusal.report
    if options.json:
        print_json(report)
    elif options.fail_on != "new" or report.error:
        grave = (finding for finding in report.findings if _worth_showing(finding, report))
        show_findings(grave, most_per_rule=3, here=report.site, totals=report.totals)
    if report.error:
        say(failure_of(report), error=True)
        return RefusedError.exit_status
    for line in summary_lines(report):
        say(line, error=options.json)
    for line in alarm_lines(report.new) if options.fail_on == "new" else ():
        say(line, error=True)
    return exit_status(report.counts, options.fail_on, report.new)


def _worth_showing(finding: Finding, report: Report) -> bool:
    """Advice is for the audit, but what the crawl could not reach matters here."""
    if not report.has_passed:
        return finding.severity is Severity.ERROR
    return finding.severity is not Severity.NOTE or RULES[finding.rule].topic == "coverage"
