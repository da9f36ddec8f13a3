"""Extraction over the real pages of ../shared/corpus."""

import gzip
import json
import logging
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

from benchmarks.measure import HERE, ROUNDS, Row
from benchmarks.peers.stock_spider import StockSpider
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target
from crawler.fetch.page_responses import read_page
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from pipelines.dedupe import dedupe_page
from pipelines.model.tasks import Kind, Task
from pipelines.normalise import normalise_page
from pipelines.urls import absolute

CORPUS = HERE.parents[1] / "shared/corpus"


def extraction() -> Iterator[Row]:
    if not CORPUS.exists():
        return
    labels = map(json.loads, (CORPUS / "labels.jsonl").read_bytes().splitlines())
    pages = [
        (str(absolute(label["url"])), gzip.decompress((CORPUS / label["file"]).read_bytes()))
        for label in labels
    ]
    session = Session(Options(), Target(), Scope(pages[0][0]))
    logging.getLogger("extruct").setLevel(logging.CRITICAL)
    spider, link_extractor = StockSpider(), LinkExtractor()

    def ours(url: str, body: bytes) -> None:
        # A new scope each time, so that no link is remembered from an earlier round.
        session.scope = Scope(url)
        results = [read_page(Task(0, Kind.PAGE, url), FetchResult(url, 200, {}, body), session)]
        normalise_page(results[0])
        dedupe_page(results[0], session.providers)

    def stock(url: str, body: bytes) -> None:
        response = HtmlResponse(url, body=body)
        link_extractor.extract_links(response)
        with suppress(Exception):
            list(spider.parse_page(response))

    our_times, stock_times = (_best_times(read, pages) for read in (ours, stock))
    ratio = sum(stock_times) / sum(our_times)
    per_byte = [seconds / len(body) for seconds, (_, body) in zip(our_times, pages, strict=True)]
    worst = max(per_byte) / statistics.median(per_byte)
    each = f"{statistics.mean(our_times) * 1000:.1f} ms a page"
    yield Row(
        f"Extraction, {len(pages)} real pages",
        f"{ratio:.1f}x the stock spider ({each})",
        "3x",
        ratio >= 3,
    )
    yield Row("The costliest of them, by the byte", f"{worst:.0f}x the median", "20x", worst <= 20)


def _best_times(read: Callable[[str, bytes], None], pages: list[tuple[str, bytes]]) -> list[float]:
    """Each page's least CPU time. A round reads every page, so none finds its caches warm."""
    times: list[list[float]] = [[] for _ in pages]
    for _ in range(ROUNDS):
        for page, own in zip(pages, times, strict=True):
            began = time.process_time()
            read(*page)
            own.append(time.process_time() - began)
    return list(map(min, times))
