"""Give the settings and history of a version 1 state to the destination that they belong to.

Version 1 kept only those of its last run, which may have been a trial into another folder.
"""

from collections.abc import Sequence

from crawler.config.kept import settings_of
from crawler.config.options import Options
from exporters.publish.baseline import published_locs
from exporters.publish.plan import Plan
from exporters.publish.published import host_of_loc
from pipelines.model.destination import VERSION_1, Destination, Setup
from pipelines.patterns import Exclusions
from pipelines.selection import Judge
from pipelines.store.codec import encode
from pipelines.store.state import SiteState
from pipelines.urls import absolute


def inherit_version_1(
    state: SiteState, destination: Destination, options: Options, plan: Plan
) -> bool:
    """Let a destination inherit if it has files, or if its crawl contradicts no old setting."""
    old = state.destinations.get(VERSION_1)
    if not old or (destination.attempted and destination.source != VERSION_1):
        return False
    known, locs = old.setup.settings, published_locs(plan)
    differs = any(known.get(name, value) != value for name, value in settings_of(options).items())
    if (differs or options.cookie) and not locs:
        return False
    settings = borne_out(old.setup, locs).settings
    # Files cannot show whether these two were meant, and a crawl of version 1 never kept them.
    settings.pop("include", None)
    settings.pop("staging", None)
    destination.attempted = destination.published = Setup(settings)
    destination.history = destination.history or old.history
    return True


def borne_out(setup: Setup, locs: Sequence[str]) -> Setup:
    """Leave out the settings with which these pages cannot have been published."""
    settings = {name: value for name, value in setup.settings.items() if value}
    urls = list(filter(None, map(absolute, locs)))
    public_url = settings.get("public_url")
    if urls and public_url and host_of_loc(public_url) not in map(host_of_loc, urls):
        del settings["public_url"]
        settings.pop("output_url", None)
    if any(map(Exclusions(settings.get("include", ()), ()), urls)):
        del settings["include"]
    if any(map(Exclusions((), settings.get("exclude", ())), urls)):
        del settings["exclude"]
    return Setup(settings)


def restore_record(state: SiteState, destination: Destination, judge: Judge) -> None:
    """Work out from the stored pages what was last published, since version 1 kept no record."""
    if destination.history and not state.destinations.has_entries(destination.id):
        entries = filter(None, (judged.entry() for judged in judge.pages()))
        rows = [(entry.loc, encode(entry)) for entry in entries]
        state.destinations.replace_entries(destination.id, rows)
        state.main.commit()
