"""Random sequences of runs and mishaps, and a year of a busy site."""

import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.support.pages import add_videos, contents, links, page, urlset, video_page
from tests.support.server import Answer, redirect

VIDEOS = 16
STEPS = 40
PREVIEW = "https://preview.example.com"
# Each destination's own settings.
SETTINGS = {
    "nightly": {"exclude": "/w/0", "overrides": "rights.csv"},
    "members": {"cookie": "login=1"},
    "narrow": {"include": "/w/1"},
    "preview": {"public_url": PREVIEW},
    "seeded": {"sitemap": "/more.xml"},
}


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
        # The destinations whose settings the state knows, and the most videos that each
        # has shown since the operator last accepted a loss.
        self.remembered, self.peak = set(), Counter()
        # The pages that have at some time proved deleted.
        self.deleted = set()
        self.log = []

    def step(self):
        chance = self.chance
        out = chance.choice(["nightly"] * 4 + list(SETTINGS))
        steps = [self.crawl] * 6 + [self.export] * 2 + [self.bad_night, self.good_night] * 2
        step = chance.choice([*steps, self.audit, self.lose_state, self.rebuild])
        self.log.append((step.__name__, out))
        step(out)

    def crawl(self, out):
        forgets_flags = out in self.remembered and self.chance.random() < 0.3
        options = {} if forgets_flags else dict(SETTINGS[out])
        options["max_pages"] = self.chance.choice([None, None, 4, 9])
        self.publish(self.runs.crawl, out, options)

    def export(self, out):
        if out in self.remembered:
            self.publish(self.runs.export, out, {})

    def audit(self, out):
        self.runs.audit(**SETTINGS[out])

    def bad_night(self, out):
        failures = page("Back soon"), Answer("", 404), Answer("", 403), redirect("/w/3")
        failure = self.chance.choice(failures)
        share = self.chance.choice([0.2, 0.2, 0.5, 0.9])
        spoiled = self.chance.sample(self.paths, int(VIDEOS * share))
        self.site.routes |= dict.fromkeys(spoiled, failure)
        if getattr(failure, "status", 200) in (301, 404):
            self.deleted.update(spoiled)
        if self.chance.random() < 0.2:
            self.site["/"] = redirect(self.parked.url)

    def good_night(self, out):
        self.site.routes = dict(self.good_routes)

    def lose_state(self, out):
        self.runs.lose_state()
        self.remembered.clear()
        # The week's history goes with it, and only the files still tell what was published.
        self.peak = Counter({each: len(self.runs.listed(each)) for each in SETTINGS})

    def rebuild(self, out):
        if out in self.remembered:
            shutil.rmtree(out, ignore_errors=True)

    def publish(self, command, out, options):
        force = self.chance.random() < 0.05 and self.site.routes["/"] is self.good_routes["/"]
        before = {each: contents(Path(each)) for each in SETTINGS}
        report = command(out, force=force, **options)
        self.log.append((options, force, self.runs.error))
        for each in SETTINGS:
            assert (each == out and report) or contents(Path(each)) == before[each], self.log
        if not report:
            return
        self.remembered.add(out)
        self.check_settings_hold(out)
        shown = report.listed_videos
        self.peak[out] = shown if force else max(self.peak[out], shown)
        lost = self.peak[out] - shown
        assert lost < 5 or lost <= self.peak[out] / 2, self.log
        # A few proved deletions are no loss.
        lost -= min(4, len(self.deleted))
        assert lost < 5 or lost <= self.peak[out] / 4, self.log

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
def test_a_destination_shows_only_its_own_and_never_gets_clearly_worse(runs, serve, seed):
    parked = serve()
    parked.fallback = page("This domain is for sale.")
    world = World(runs, parked, seed)
    for _ in range(STEPS):
        world.step()
    world.good_night("nightly")
    assert runs.crawl("nightly", **SETTINGS["nightly"]), (runs.error, world.log)
    assert set(runs.listed("nightly")) == set(world.paths[1:])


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
        sizes.append(sum(file.stat().st_size for file in Path().glob("state.sqlite*")))
    assert added > 600
    assert max(requests[-21:]) <= max(requests[:28]) + 3 < 40
    assert sizes[-1] <= 1.1 * sizes[35]
