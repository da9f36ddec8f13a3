"""Crawls of whole real sites, served by nginx, beside the stock spider and the last release."""

import gzip
import json
import re
import tarfile
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from benchmarks import nginx
from benchmarks.measure import HERE, WORK, Cost, Row, crawl, fresh, last_release, medians
from benchmarks.sites import FAST, stock_crawl

SITES = HERE.parent.parent / "shared/sites"
ORIGIN = "http://127.0.0.1:18733"
START = "every-page.html"
# On a smaller site, starting up is most of the time.
FEWEST_PAGES = 300


def _unpacked(name: str, public_url: str) -> Path:
    """Unpack a site, point its links at loopback, and add a page that links to all its pages."""
    folder = WORK / f"real-site-{name}"
    if (folder / "truth.json").exists():
        return folder
    root = fresh(folder.name) / "www"
    with tarfile.open(SITES / f"{name}.tar.xz") as archive:
        archive.extractall(root, filter="data")
    # The stock spider reads neither, so both crawlers must go by links.
    for pattern in ("*.xml*", "robots.txt"):
        for file in filter(Path.is_file, list(root.rglob(pattern))):
            file.unlink()
    pages = sorted(filter(Path.is_file, root.rglob("*.html")))
    (root / START).write_text("".join(_link(page.relative_to(root)) for page in pages))
    host = urlsplit(public_url).netloc.removeprefix("www.")
    own_origin = re.compile(rf"(?:https?:)?//(?:www\.)?{re.escape(host)}".encode())
    for page in (*pages, root / START):
        html = own_origin.sub(ORIGIN.encode(), page.read_bytes())
        page.write_bytes(html)
        page.with_name(f"{page.name}.gz").write_bytes(gzip.compress(html, 6))
    (folder / "truth.json").write_text(json.dumps({"origin": ORIGIN, "pages": len(pages)}))
    return folder


def _link(file: Path) -> str:
    path = f"/{file}"
    path = path.removesuffix("index.html") if file.name == "index.html" else path
    return f'<a href="{quote(path)}">{escape(path)}</a>\n'


def labelled_sites() -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each site's folder and its labels."""
    for line in (SITES / "labels.jsonl").read_bytes().splitlines() if SITES.is_dir() else ():
        label = json.loads(line)
        yield _unpacked(label["repo"].replace("/", "+"), label["public_url"]), label


def _large_sites() -> Iterator[Path]:
    for folder, _ in labelled_sites():
        if json.loads((folder / "truth.json").read_bytes())["pages"] >= FEWEST_PAGES:
            yield folder


def _costs(folder: Path) -> list[Cost]:
    """Time the stock spider, the last release, a first crawl and an unchanged one."""
    with nginx.serve(folder) as origin:
        url = f"{origin}/{START}"
        return [
            stock_crawl(url),
            *medians(
                lambda: crawl(url, fresh("run"), *FAST, program=last_release()),
                lambda: crawl(url, fresh("run"), *FAST),
                lambda: crawl(url, WORK / "run", *FAST),
            ),
        ]


def real_sites() -> Iterator[Row]:
    if not SITES.is_dir():
        return
    by_site = list(map(_costs, _large_sites()))
    stock, before, first, unchanged = (
        sum(cost.wall for cost in costs) for costs in zip(*by_site, strict=True)
    )
    yield Row(
        f"First crawl of {len(by_site)} real sites",
        f"{stock / first:.1f}x the stock spider ({first:.1f} s against {stock:.0f} s); "
        f"{first / before:.2f}x the time of the last release",
        "4x",
        stock / first >= 4,
    )
    yield Row("Recrawl of those sites, unchanged", f"{stock / unchanged:.1f}x the stock spider")
