"""Random sequences of runs and mishaps, and a year of a busy site."""

import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from tests.support.pages import (
    add_videos,
    contents,
    json_ld,
    links,
    page,
    themed,
    urlset,
    video_page,
)
from tests.support.server import Answer, redirect

VIDEOS = 16
STEPS = 50
PREVIEW = "https://preview.example.com"
# Each destination's own settings.
SETTINGS = {
    "nightly": {"exclude": "/w/0", "overrides": "rights.csv"},
    "members": {"cookie": "login=1"},
    "narrow": {"include": "/w/1"},
    "preview": {"public_url": PREVIEW},
    "seeded": {"sitemap": "/more.xml"},
}
SITEMAP = "video-sitemap.xml"
# What is exported beside a sitemap, always for one section of the site.
OTHER_FILES = {"mrss": "video-feed.xml", "csv": "videos.csv"}
SECTION = "/w/1"
# Of the ways in which a page fails, the one that tells nothing about its video.
NO_ANSWER = Answer("", 403)


class World:
    """A site that has good and bad nights, and an operator who knows what each folder may show."""

    def __init__(self, runs, parked, seed):
        self.runs, self.site, self.parked = runs, runs.site, parked
        self.chance = random.Random(seed)
        self.paths = add_videos(self.site, VIDEOS)
        self.site["/"] = lambda hit: page(links(*self.paths, *["/members"] * is_member(hit)))
        self.site["/members"] = lambda hit: video_page("m") if is_member(hit) else Answer("", 401)
        self.site["/unlinked"] = video_page("unlinked")
        self.site["/more.xml"] = urlset(f"{self.site.url}/unlinked")
        self.good_routes = dict(self.site.routes)
        Path("rights.csv").write_text("page,countries allowed\n/w/2,US\n")
        # For each destination that the state has a record of, the pages that it last listed.
        self.recorded = {}
        # The most videos that each has shown since the operator last accepted a loss.
        self.peak = Counter()
        # For each whose last crawl read every page and published, the files of a fresh run.
        self.expected = {}
        self.refused = set()
        # The pages that have at some time proved deleted.
        self.deleted = set()
        self.fresh_folders = (Path(f"fresh-{number}") for number in count())
        self.log = []

    def step(self):
        out = self.chance.choice(["nightly"] * 4 + list(SETTINGS))
        weights = {
            self.crawl: 7,
            self.limited_crawl: 2,
            self.crawl_without_settings: 1,
            self.export: 2,
            self.export_another_format: 3,
            self.audit: 1,
            self.bad_night: 2,
            self.good_night: 2,
            self.new_video: 1,
            self.lose_state: 0.5,
            self.rebuild: 1,
        }
        (step,) = self.chance.choices(list(weights), list(weights.values()))
        self.log.append((step.__name__, out))
        step(out)

    def crawl(self, out, max_pages=None):
        is_parked = self.site.routes["/"] is not self.good_routes["/"]
        is_readable = not is_parked and NO_ANSWER not in self.site.routes.values()
        # An operator reaches for --force mostly after a refusal.
        force = not is_parked and self.chance.random() < (0.5 if out in self.refused else 0.05)
        published = self.runs.listed(out) or self.recorded.get(out, ())
        report = self.publish(self.runs.crawl, out, force, max_pages=max_pages, **SETTINGS[out])
        self.expected.pop(out, None)
        (self.refused.discard if report else self.refused.add)(out)
        if max_pages or not is_readable:
            return
        fresh = self.fresh_run(out)
        if offered := self.runs.listed(fresh):
            assert report or not (force or offered.keys() >= set(published)), self.log
        if report:
            self.expected[out] = contents(fresh)
            assert Path(out, SITEMAP).read_bytes() == self.expected[out][SITEMAP], self.log

    def limited_crawl(self, out):
        self.crawl(out, self.chance.choice([4, 9]))

    def crawl_without_settings(self, out):
        if out in self.recorded:
            assert not self.run(self.runs.crawl, out, None, force=self.chance.random() < 0.5)
            assert "--forget" in self.runs.error and self.site.hits == [], self.log
            self.expected.pop(out, None)

    def export(self, out):
        if out in self.recorded:
            report = self.publish(self.runs.export, out, force=False)
            if out in self.expected:
                assert report, self.log
                assert Path(out, SITEMAP).read_bytes() == self.expected[out][SITEMAP], self.log

    def export_another_format(self, out):
        if out not in self.recorded:
            return
        name, file = self.chance.choice(list(OTHER_FILES.items()))
        force = self.chance.random() < 0.3
        report = self.run(self.runs.export, out, file, format=name, include=SECTION, force=force)
        if report and out in self.expected:
            assert Path(out, file).read_bytes() == self.expected[out].get(file), self.log

    def audit(self, out):
        self.runs.audit(**SETTINGS[out])
        # It has the crawl's settings, so an export may now show what the audit saw.
        self.expected.pop(out, None)

    def bad_night(self, out):
        failure = self.chance.choice([None, Answer("", 404), NO_ANSWER, redirect("/")])
        share = self.chance.choice([0.2, 0.2, 0.5, 0.9])
        for path in self.chance.sample(self.paths, int(VIDEOS * share)):
            self.site[path] = failure or page("The film is gone.", f"Knot {path[3:]}")
            if failure not in (None, NO_ANSWER):
                self.deleted.add(path)
        if self.chance.random() < 0.2:
            self.site["/"] = redirect(self.parked.url)

    def good_night(self, out):
        self.site.routes = dict(self.good_routes)

    def new_video(self, out):
        number = len(self.paths)
        self.site[f"/w/{number}"] = self.good_routes[f"/w/{number}"] = video_page(number)
        self.paths.append(f"/w/{number}")

    def lose_state(self, out):
        self.runs.lose_state()
        self.recorded.clear()
        self.expected.clear()
        # The week's history goes with it, and only the files still tell what was published.
        self.peak = Counter({each: len(self.runs.listed(each)) for each in SETTINGS})

    def rebuild(self, out):
        if out in self.recorded:
            shutil.rmtree(out, ignore_errors=True)

    def fresh_run(self, out):
        """A folder with what these settings give when there has never been another run."""
        folder = next(self.fresh_folders)
        state = f"{folder}.sqlite"
        if self.runs.crawl(folder, state=state, **SETTINGS[out]):
            self.runs.export(folder, state=state, format=list(OTHER_FILES), include=SECTION)
        return folder

    def run(self, command, out, file, **options):
        """Run a command that may change this one file of `out`, and nothing if it is refused."""
        before = {each: contents(Path(each)) for each in SETTINGS}
        report = command(out, **options)
        self.log.append((options, self.runs.error))
        after = {each: contents(Path(each)) for each in SETTINGS}
        if report:
            before[out][file] = after[out].get(file)
        assert (after, self.runs.status) == (before, 0 if report else 3), self.log
        return report

    def publish(self, command, out, force, **options):
        report = self.run(command, out, SITEMAP, force=force, **options)
        if not report:
            return None
        self.recorded[out] = self.runs.listed(out)
        self.check_settings_hold(out)
        shown = report.listed_videos
        self.peak[out] = shown if force else max(self.peak[out], shown)
        # A few proved deletions are no loss.
        lost = self.peak[out] - shown - min(4, len(self.deleted))
        assert lost < 2 or lost <= self.peak[out] / 4, self.log
        return report

    def check_settings_hold(self, out):
        shown = self.runs.listed(out)
        allowed = {
            "nightly": self.paths[1:],
            "members": [*self.paths, "/members"],
            "narrow": [path for path in self.paths if path.startswith("/w/1")],
            "preview": [PREVIEW + path for path in self.paths],
            "seeded": [*self.paths, "/unlinked"],
        }
        assert set(shown) <= set(allowed[out]), self.log
        for video in shown.get("/w/2", ()):
            assert video.get("restriction") == ("US" if out == "nightly" else None), self.log


def is_member(hit):
    return bool(hit.headers["Cookie"])


@pytest.mark.parametrize("seed", range(3))
def test_a_destination_shows_what_a_fresh_run_would_and_never_gets_clearly_worse(runs, serve, seed):
    parked = serve()
    parked.fallback = page("This domain is for sale.")
    world = World(runs, parked, seed)
    for _ in range(STEPS):
        world.step()
    world.good_night("nightly")
    assert runs.crawl("nightly", **SETTINGS["nightly"]), (runs.error, world.log)
    assert set(runs.listed("nightly")) == set(world.paths[1:])


class Channel:
    """A small site whose editors add, mend, move and retire videos, and keep 12 to 14."""

    def __init__(self, site, seed):
        self.site, self.chance, self.numbers = site, random.Random(seed), count()
        # The number of the video on each page that should be listed.
        self.live = {}
        self.failing_page = None
        site["/"] = lambda hit: themed(page(links(*self.live), "Home"))
        for _ in range(13):
            self.add()

    def night(self):
        if self.failing_page:
            self.put(self.failing_page)
        self.failing_page = None
        changes = [self.retitle, self.move, self.hiccup, self.turn_over, self.turn_over, None]
        if change := self.chance.choice(changes):
            change(self.chance.choice(list(self.live)))

    def put(self, path, head=""):
        self.site[path] = themed(video_page(self.live[path], head=head))

    def add(self):
        number = next(self.numbers)
        self.live[f"/w/{number}"] = number
        self.put(f"/w/{number}")

    def retitle(self, path):
        html = themed(video_page(self.live[path]))
        self.site[path] = html.replace("Knot ", f"Lesson {next(self.numbers)}: knot ")

    def move(self, path):
        new = f"/films/{next(self.numbers)}"
        self.live[new] = self.live.pop(path)
        self.put(new)
        self.site[path] = redirect(new)

    def hiccup(self, path):
        self.site[path], self.failing_page = NO_ANSWER, path

    def turn_over(self, _):
        for old in self.chance.sample(list(self.live), self.chance.randint(0, 4)):
            self.retire(old)
        for _ in range(self.chance.randint(12, 14) - len(self.live)):
            self.add()

    def retire(self, path):
        number = self.live.pop(path)
        expired = json_ld(contentUrl=f"/v/{number}.mp4", expires="2020-01-01")
        endings = [
            Answer("", 404),
            Answer("", 410),
            redirect("/"),
            themed(page("No longer available.", f"Knot {number}")),
            themed(video_page(number, head=expired)),
            themed(video_page(number, head='<meta name="robots" content="noindex">')),
        ]
        self.site[path] = self.chance.choice(endings)


def test_no_night_of_an_ordinary_year_is_refused(runs, site, pass_days):
    channel = Channel(site, seed=1)
    for night in range(365):
        assert runs.crawl(), (night, runs.error)
        assert runs.listed().keys() == channel.live.keys(), night
        pass_days(1)
        channel.night()


def rows_in(file):
    """A file's size would also count free space, which depends on the order of the responses."""
    if not file.read_bytes().startswith(b"SQLite"):
        return 0
    with closing(sqlite3.connect(file)) as db:
        tables = db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        return sum(db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables)


def test_a_year_of_turnover_publishes_and_costs_the_same_throughout(runs, site, pass_days):
    """Each night a tenth of the videos go, in every usual way, and about as many come.

    To save time, the job runs nightly in the first and last four weeks, and weekly between.
    """
    chance, live, added = random.Random(1), [], 0
    endings = Answer("", 404), Answer("", 410), redirect("/"), page("No longer available")
    site["/"] = lambda hit: page(links(*live), "Home")
    requests, sizes = [], []
    for night in range(365):
        pass_days(1)
        for _ in range(chance.randint(1, 3) if len(live) > 18 else 0):
            site[live.pop(chance.randrange(5))] = chance.choice(endings)
        for _ in range(max(0, 20 - len(live) + chance.randint(-1, 1))):
            added += 1
            live.append(f"/w/{added}")
            site[live[-1]] = video_page(added)
        if 28 <= night < 365 - 28 and night % 7:
            continue
        report = runs.crawl()
        assert report and not report.totals["slow-erosion"], runs.error
        assert set(runs.listed()) == set(live)
        requests.append(len(site.hits))
        sizes.append(sum(map(rows_in, Path().glob("state.sqlite*"))))
    assert added > 600
    assert max(requests[-21:]) <= max(requests[:28]) + 3 < 40
    assert sizes[-1] <= 1.2 * sizes[27]
