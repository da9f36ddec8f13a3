"""How long the reader of a report of 50,000 videos waits, in Chromium."""

import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.measure import OFFLINE, ROUNDS, Row, crawl, fresh

SITE = "https://example.com"
SECTIONS, PAGES_PER_SECTION, VIDEOS_PER_PAGE = 20, 250, 10
VIDEOS = SECTIONS * PAGES_PER_SECTION * VIDEOS_PER_PAGE
_WORDS = ("bowline", "hitch", "splice", "whipping", "bend", "lashing", "seizing")
_QUIET = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
# Gives the seconds from an input until the browser has drawn its result.
_TIME = """async ([selector, text]) => {
    const [target, began] = [document.querySelector(selector), performance.now()];
    if (text === null) target.click();
    else (target.value = text), target.dispatchEvent(new Event("input"));
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return (performance.now() - began) / 1000;
}"""
_ACTIONS = {
    "first search": ("#videos input", "splice 1234"),
    "search by URL": ("#videos input", f"{SITE}/s7/lesson-17.html?utm_source=mail"),
    "clearing it": ("#videos input", ""),
    "sort": ("#videos th.title button", None),
    "opening a rule": ("#rule-not-in-sitemap summary", None),
}


def _write_report() -> Path:
    build = fresh("site-report")
    for page in range(SECTIONS * PAGES_PER_SECTION):
        players = "".join(
            f"<h2>The {_WORDS[n % 7]} for a small boat\u2019s rigging, part {n}</h2>"
            f'<video controls src="/media/{n}.mp4" poster="/media/{n}.jpg"></video>'
            for n in range(page * VIDEOS_PER_PAGE, (page + 1) * VIDEOS_PER_PAGE)
        )
        path = build / f"s{page % SECTIONS}/lesson-{page // SECTIONS}.html"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"<!doctype html><meta charset=utf-8><title>Lesson {page}</title>{players}")
    run = fresh("report")
    crawl(build, run, "--public-url", SITE, *OFFLINE, command="audit")
    return run / "audit/audit.html"


def waits(path: Path) -> dict[str, float]:
    """The median seconds of each step, each round in a new tab."""
    rounds = []
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        for _ in range(ROUNDS):
            tab = browser.new_page()
            tab.goto(path.resolve().as_uri())
            tab.wait_for_selector("#videos .row")
            times = {"opening": tab.evaluate("performance.now()") / 1000}
            if f"of {VIDEOS:,} videos" not in tab.inner_text("#videos .shown"):
                raise SystemExit("The report lacks some videos")
            rounds.append(
                times | {name: tab.evaluate(_TIME, how) for name, how in _ACTIONS.items()}
            )
            tab.close()
    return {step: statistics.median(each[step] for each in rounds) for step in rounds[0]}


def report() -> Iterator[Row]:
    path = _write_report()
    times = waits(path)
    work = f"audit.html of {VIDEOS:,} videos"
    opening = times.pop("opening")
    size = f"{path.stat().st_size / 1e6:.0f} MB"
    yield Row(f"{work}: opening", f"{opening:.1f} s, {size}", "2 s", opening <= 2)
    measured = ", ".join(f"{step} {seconds:.2f} s" for step, seconds in times.items())
    yield Row(f"{work}: using it", measured, "0.5 s each", max(times.values()) <= 0.5)
