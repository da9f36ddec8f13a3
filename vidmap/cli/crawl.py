"""`vidmap crawl`."""

from crawler.config.options import Options
from exporters.publish.report import Report
from vidmap.cli.export import publish_and_print
from vidmap.cli.progress import showing_progress
from vidmap.commands import crawl


def run(options: Options) -> int:
    def publish() -> Report:
        with showing_progress() as observe:
            return crawl.run(options, observe)

    return publish_and_print(publish, options)
