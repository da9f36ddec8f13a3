"""Follow every link of a site with Crawlee."""

import asyncio
import sys

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
from crawlee.storage_clients import MemoryStorageClient


async def follow(context: ParselCrawlingContext) -> None:
    await context.enqueue_links()


async def main(url: str) -> None:
    crawler = ParselCrawler(
        request_handler=follow,
        storage_client=MemoryStorageClient(),
        respect_robots_txt_file=True,
        concurrency_settings=ConcurrencySettings(16, 16, desired_concurrency=16),
    )
    await crawler.run([url])


asyncio.run(main(sys.argv[1]))
