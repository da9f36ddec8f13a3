"""Ask for every page of a generated site with its ETag, and do nothing with the 304."""

import json
import sys
from collections.abc import AsyncIterator
from pathlib import Path

from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import Response


class EmptySpider(Spider):
    name = "empty"

    async def start(self) -> AsyncIterator[Request]:
        folder = Path(sys.argv[1])
        truth = json.loads((folder / "truth.json").read_bytes())
        for path in truth["pages"]:
            file = (folder / f"www{path}index.html.gz").stat()
            etag = f'"{int(file.st_mtime):x}-{file.st_size:x}"'
            yield Request(truth["origin"] + path, headers={"If-None-Match": etag})

    def parse(self, response: Response) -> None:
        pass


if __name__ == "__main__":
    process = AsyncCrawlerProcess(
        {
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "HTTPERROR_ALLOW_ALL": True,
            "LOG_LEVEL": "WARNING",
            "REMOTE_CONTROL_ENABLED": False,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    process.crawl(EmptySpider)
    process.start()
