"""Check what a site's command would check before its first request."""

from pathlib import Path

from crawler.config.load import without_url_secrets
from crawler.config.options import Options
from crawler.config.recorded import check_forget
from crawler.config.target import parse_target
from crawler.run.job import session_of
from crawler.run.judging import Judging
from exporters.audit.baseline_audit import BaselineAudit
from exporters.audit.report.sender import Sender
from exporters.engines.indexing_report import read_indexing_report
from exporters.engines.indexnow import key_file
from exporters.engines.search_console import require_google_extra


def check_settings(command: str, options: Options) -> None:
    """Raise `UsageError` for a wrong setting, or a wrong file that a setting names."""
    target = parse_target(options.target)
    check_forget(options)
    key_file(options.indexnow_key)
    Judging(options, publishes=command == "crawl")
    Sender.of(options.report_by, options.report_logo)
    if options.search_console:
        require_google_extra()
    if options.baseline:
        BaselineAudit(Path(options.baseline), Path(str(options.out)))
    if command in ("crawl", "audit"):
        session = session_of(*without_url_secrets(options, target))
        for path in options.search_console_export:
            read_indexing_report(Path(path), session.scope.site)
