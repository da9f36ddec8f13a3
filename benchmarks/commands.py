"""Watch pages, a baseline and many sites, each beside the plain command, at two sizes."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import OFFLINE, VIDMAP, WORK, Cost, Row, crawl, fresh, measure, medians

SITE = "https://example.com"
SIZES = (20, 5_000)
FLEETS = (2, 20)
_PROSE = "Lay the rope over the rail, take a turn, and haul until the strands bed down. "


def _articles(name: str, count: int) -> Path:
    """A build folder of long articles, each with a video."""
    folder = fresh(name)
    for n in range(count):
        (folder / f"{n}.html").write_text(
            f'<html lang="en"><title>Knot {n}</title><meta name="date" content="2024-02-11">'
            f'<meta name="description" content="How to tie knot {n}, and when to use it.">'
            f"<article><h1>Knot {n}</h1><p>{n}. {_PROSE * 20}</p>"
            f'<video controls src="/v/{n}.mp4" poster="/t/{n}.jpg"></video><p>{_PROSE * 60}</p>'
        )
    return folder


def _beside(work: str, cost: Cost, plain: Cost, name: str) -> Row:
    return Row(work, f"{cost.wall:.1f} s, or {cost.wall / plain.wall:.2f}x {name}")


def _on_articles(count: int) -> Iterator[Row]:
    folder, flags = _articles("articles", count), ("--public-url", SITE, *OFFLINE)

    def first(*more: object, command: str = "crawl") -> Cost:
        return crawl(folder, fresh("run"), *flags, *more, command=command)

    plain, pages = medians(first, lambda: first("--watch-pages", "videos"))
    yield _beside(f"`--watch-pages` for {count:,} articles", pages, plain, "a plain crawl")
    crawl(folder, fresh("main"), *flags, command="audit")
    baseline = "--baseline", WORK / "main/audit/audit.json"
    plain, gated = medians(
        lambda: first(command="audit"), lambda: first(*baseline, command="audit")
    )
    yield _beside(f"`--baseline` for {count:,} articles", gated, plain, "a plain audit")


def _on_fleet(count: int) -> Row:
    folder, *_ = [_articles(f"articles-{n}", SIZES[0]) for n in range(count)]
    config = WORK / "fleet.toml"
    tables = (
        f'[[site]]\nname = "s{n}"\ntarget = "articles-{n}"\npublic_url = "https://s{n}.example"\n'
        f'out = "run/{n}"\nstate = "run/{n}.sqlite"\n'
        for n in range(count)
    )
    config.write_text("".join(tables))

    def fleet() -> Cost:
        fresh("run")
        return measure(VIDMAP, "crawl", "-c", config, *OFFLINE)

    one, many = medians(lambda: crawl(folder, fresh("run"), "--public-url", SITE, *OFFLINE), fleet)
    return _beside(f"{count} small sites in one command", many, one, "one of them")


def commands() -> Iterator[Row]:
    for count in SIZES:
        yield from _on_articles(count)
    yield from map(_on_fleet, FLEETS)
