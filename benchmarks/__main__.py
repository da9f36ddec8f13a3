"""`python -m benchmarks [NAME ...]` prints the table of docs/performance.md, or part of it."""

import compileall
import sys

from benchmarks import (
    commands,
    crawl_order,
    extraction,
    files,
    real_pages,
    real_sites,
    rendering,
    report,
    scale,
    sites,
)
from benchmarks.measure import HERE, WORK

BENCHMARKS = {
    run.__name__: run
    for run in (
        real_sites.real_sites,
        real_pages.real_pages,
        real_pages.cluster,
        sites.first_crawl,
        sites.page_sizes,
        sites.peers,
        extraction.extraction,
        sites.recrawl,
        scale.trusted_lastmod,
        scale.slow_site,
        scale.seeds,
        scale.million_pages,
        files.writing,
        files.library,
        commands.commands,
        crawl_order.crawl_order,
        files.validating,
        sites.audit,
        report.report,
        sites.build_folder,
        files.starting,
        rendering.rendering,
    )
}


def main(names: list[str]) -> None:
    if not set(names) <= set(BENCHMARKS):
        raise SystemExit(f"Choose from: {', '.join(BENCHMARKS)}")
    WORK.mkdir(exist_ok=True)
    # As pip does for an installed package, and did for the peers.
    for package in ("vidmap", "crawler", "pipelines", "exporters"):
        compileall.compile_dir(HERE.parent / package, quiet=1)
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    for name in names or BENCHMARKS:
        for work, measured, target, met in BENCHMARKS[name]():
            verdict = {True: "yes", False: "**no**", None: ""}[met]
            print(f"| {work} | {measured} | {target} | {verdict} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
