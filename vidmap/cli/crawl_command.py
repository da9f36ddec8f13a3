"""`vidmap crawl`."""

from crawler.config.options import Options
from exporters.publish.report import Report
from vidmap.cli.export_command import publish_and_print
from vidmap.cli.progress_bar import showing_progress
from vidmap.commands import crawling


def run(options: Options) -> int:
    def publish() -> Report:
        with showing_progress() as observe:
            return crawling.run(options, observe)

    return publish_and_print(publish, options)
