"""On random sites, each fix gains what it promised, and the changes account for the totals.

To try more sites, set AUDIT_SEEDS to their number.
"""

import os
from copy import deepcopy
from itertools import count

import pytest
from msgspec.structs import astuple

import vidmap
from exporters.audit.audit_json import STANDINGS
from tests.exporters.audit.random_sites import PLANTED, RandomSite

SEEDS = range(int(os.environ.get("AUDIT_SEEDS", 2)))


@pytest.fixture
def audit(site, tmp_path, quick_retries):
    """Each audit has a folder of its own, and a state of its own unless one is named."""
    numbers = count()

    def run(state=None, **options):
        out = tmp_path / str(next(numbers))
        state = tmp_path / (state or f"{out.name}.sqlite")
        return vidmap.audit(site.url, out=out, state=state, no_external=True, **options)

    return run


@pytest.mark.parametrize("seed", SEEDS)
def test_each_fix_alone_gains_what_it_promises(audit, site, seed):
    model = RandomSite(site, seed)
    model.publish()
    first, planted = audit(), (model.files, model.pages)
    advised = [x for x in first.rules if x.gained or x.needing_more or x.rule in PLANTED]
    gains = {}
    for fix in advised:
        model.files, model.pages = deepcopy(planted)
        for finding in first.findings:
            if finding.rule == fix.rule:
                model.mend(fix.rule, finding.url.removeprefix(site.url))
        model.publish()
        gains[fix.rule] = audit().eligible - first.eligible
    model.files, model.pages = planted
    assert advised and gains == {x.rule: x.gained for x in advised}, model.describe()


def totals_after_changes(before, report):
    changes = [*report.added, *report.lost, *report.other_changes]
    steps = [(STANDINGS.index(each.was), STANDINGS.index(each.now)) for each in changes]
    return tuple(
        total + sum((now >= step) - (was >= step) for was, now in steps)
        for step, total in enumerate(astuple(before), 1)
    )


@pytest.mark.parametrize("has_baseline", [False, True], ids=["state", "baseline"])
@pytest.mark.parametrize("seed", SEEDS)
def test_the_changes_account_for_the_totals(audit, site, tmp_path, seed, has_baseline):
    model = RandomSite(site, seed)
    model.publish()
    last = audit("kept")
    nights = ["busy", "limited", "plain", "plain"]
    model.random.shuffle(nights)
    for number, night in enumerate(nights):
        earlier = model.describe()
        for _ in range(4):
            model.edit()
        model.publish(busy=0.15 * (night == "busy"))
        options = {"baseline": tmp_path / str(number)} if has_baseline else {"state": "kept"}
        report = audit(**options, **{"max_pages": 6} if night == "limited" else {})
        story = f"{nights[: number + 1]}\n{earlier}\nbecame\n{model.describe()}"
        assert report.previous_totals.funnel == last.funnel, story
        assert totals_after_changes(last.funnel, report) == astuple(report.funnel), story
        last = report
