"""Report a run's end to Scrapy's log."""

import logging
from contextlib import AbstractContextManager

from crawler.run.site_crawl import Crawl
from crawler.run.wording import alarm_lines, exit_status, failure_of, summary_lines
from pipelines.errors import INTERRUPTED, RefusedError, VidmapError

logger = logging.getLogger(__name__)


def log_outcome(
    state_and_locks: AbstractContextManager[object],
    crawl: Crawl | None,
    error: Exception | None,
    close_reason: str,
) -> int:
    """Close the state file, log how the run ended, and return the exit status."""
    report = crawl.export.report if crawl and crawl.export else None
    try:
        # Leaving this block turns SQLite's errors into vidmap's.
        with state_and_locks:
            if error:
                raise error
        if report and report.error:
            raise RefusedError(failure_of(report))
    except VidmapError as expected:
        logger.error("%s", expected)
        return expected.exit_status
    except Exception:
        logger.exception("The crawl failed. Nothing was replaced.")
        return VidmapError.exit_status
    if not (crawl and report and report.has_passed):
        logger.warning("The spider was closed early (%s), so nothing was published.", close_reason)
        if close_reason == "shutdown" and crawl:
            return INTERRUPTED
        return 0 if close_reason == "closespider_itemcount" else VidmapError.exit_status
    logger.info("\n".join(summary_lines(report)))
    fail_on = crawl.session.options.fail_on
    if fail_on == "new" and report.new.totals:
        logger.warning("\n".join(alarm_lines(report.new)))
    return exit_status(report.counts, fail_on, report.new)
