"""Find the videos in one page's HTML, with no request."""

from contextlib import closing

from crawler.config.options import Options
from crawler.config.target import Target
from crawler.run.inspection import Inspection
from pipelines.model.results import results_of
from pipelines.model.video import Video


def run(html: str | bytes, url: str) -> list[Video]:
    options = Options(no_check=True, no_external=True)
    with closing(Inspection(Target(), url, options)) as inspection:
        if isinstance(html, str):
            inspection.read_html(html.encode(errors="replace"), "text/html; charset=utf-8")
        else:
            inspection.read_html(html, "text/html")
        return [each.video for each in results_of(inspection.judged()) if not each.ignored]
