"""The order of a limited run, beside one bandit over URL patterns, on model sites and real ones."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from unittest.mock import patch

from benchmarks.measure import Row
from benchmarks.real_sites import ORIGIN, START, labelled_sites
from crawler.config.scope import Scope
from crawler.extract.page.links import scan
from crawler.net.build_folder import BuildFolder
from crawler.schedule.videos_first import VideosFirst
from pipelines.model.page import Page
from pipelines.store.backlog import Backlog
from pipelines.urls.sections import pattern_of
from tests.crawler.schedule.model_sites import ModelSite, limited_run
from tests.crawler.schedule.shapes import SHAPES

SHARE_OF_PAGES = 0.15
# On a smaller site, the requests that are in flight use up the limit.
FEWEST_PAGES = 200
SEEDS = (1, 2, 3)


class Bandit(VideosFirst):
    """Thompson sampling: draw each pattern's share of video pages, and take a page of the best."""

    def __init__(self, backlog: Backlog) -> None:
        super().__init__(backlog)
        self._queues: dict[str, list[int]] = defaultdict(list)
        self._hits: Counter[str] = Counter()
        self._misses: Counter[str] = Counter()

    def admit_new_pages(self) -> None:
        for id_, url in self._backlog.new_pages(self._last_id):
            self._last_id = id_
            self._queues[pattern_of(url)].append(id_)

    def take(self) -> int | None:
        def promise(pattern: str) -> float:
            return self._random.betavariate(0.5 + self._hits[pattern], 2 + self._misses[pattern])

        best = max((x for x, queue in self._queues.items() if queue), key=promise, default=None)
        if best is None:
            return None
        return self._queues[best].pop(self._random.randrange(len(self._queues[best])))

    def learn(self, id_: int, url: str, page: Page | None, links: Sequence[int]) -> None:
        _, has_video = self._count_videos(page)
        (self._hits if has_video else self._misses)[pattern_of(url)] += 1


def _graph(folder: Path, label: dict[str, list[dict[str, list[str]]]]) -> ModelSite:
    """A real site's links, with its labelled pages as those that have a video."""
    build, scope = BuildFolder(folder / "www", f"{ORIGIN}/"), Scope(f"{ORIGIN}/")
    paths = {build.file_for(url): url.removeprefix(ORIGIN) for url in build.page_urls()}
    paths.pop(build.file_for(f"{ORIGIN}/{START}"))

    def known(urls: Iterable[str]) -> list[str]:
        return [paths[file] for file in map(build.file_for, urls) if file in paths]

    site = ModelSite(set(known(ORIGIN + x for each in label["videos"] for x in each["pages"])))
    for file, path in paths.items():
        found = scan(file.read_bytes().decode(errors="replace").encode(), ORIGIN + path)
        site.links[path] = known(scope.links(found.links, found.base))
    return site


def _share_found(site: ModelSite, order: type[VideosFirst]) -> float:
    """The mean share of the video pages that a limited run visits."""
    with patch("crawler.schedule.rotation.VideosFirst", order):
        pages = int(len(site.paths()) * SHARE_OF_PAGES)
        runs = [limited_run(site, pages, arrivals=Random(seed))[0] for seed in SEEDS]
    return mean(len(site.videos.intersection(run)) / len(site.videos) for run in runs)


def _row(kind: str, sites: list[ModelSite]) -> Row:
    ours, bandit = (mean(_share_found(x, order) for x in sites) for order in (VideosFirst, Bandit))
    work = f"Video pages among the first {SHARE_OF_PAGES:.0%} of {len(sites)} {kind}"
    return Row(work, f"{ours:.0%}, against {bandit:.0%} for a bandit over URL patterns")


def crawl_order() -> Iterator[Row]:
    yield _row("model sites", [build(Random(7)) for build in SHAPES.values()])
    real = [
        _graph(folder, label)
        for folder, label in labelled_sites()
        if json.loads((folder / "truth.json").read_bytes())["pages"] >= FEWEST_PAGES
    ]
    if real:
        yield _row("real sites, by links", real)
        for site in real:
            site.sitemaps = [sorted(site.links)]
        yield _row("real sites, with a sitemap", real)
