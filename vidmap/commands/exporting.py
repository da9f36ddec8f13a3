"""Publish from the saved state, with no crawl."""

from typing import Self

from crawler.config.options import Options
from crawler.project import user_settings
from crawler.run.job import open_export
from crawler.run.wording import failure_of
from exporters.publish.export import Export
from exporters.publish.report import Report
from pipelines.errors import RefusedError, RunError


class NotPublished(RefusedError):
    """The run finished, but replaced nothing. Its `report` has the counts and findings."""

    def __init__(self, report: Report) -> None:
        super().__init__(failure_of(report))
        self.report = report

    def __reduce__(self) -> tuple[type[Self], tuple[Report]]:
        return type(self), (self.report,)


def run(options: Options) -> Report:
    with open_export(options) as job:
        assert job.destination
        export = Export(job.store, job.judge(), job.destination, job.judging.ignores)
        if user_settings():
            _run_through_pipelines(export)
        else:
            export.run()
    return published(export.report)


def published(report: Report | None) -> Report:
    """The report of a run that published. Raises for any other."""
    if report and report.error:
        raise NotPublished(report)
    if not (report and report.has_passed):
        raise RunError(
            "Nothing was published, because CLOSESPIDER_ITEMCOUNT or a Scrapy component of yours "
            "closed the spider early."
        )
    return report


def _run_through_pipelines(export: Export) -> None:
    """An export must not publish what the user's pipelines keep out of a crawl's files."""
    from crawler.reactor import RunningSpider, project_settings
    from crawler.spiders.helpers import SavedVideosSpider

    RunningSpider(SavedVideosSpider, project_settings(publishes=True), export=export).wait()
