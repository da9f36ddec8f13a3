"""Find a run's destination in the state, and the settings that the run takes over from it."""

import hashlib
import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from click import format_filename
from msgspec.structs import replace as with_fields

from crawler.config.kept import (
    SHAPING,
    as_flags,
    is_dropped,
    missing_settings,
    settings_of,
    with_settings,
)
from crawler.config.options import Options
from crawler.config.target import Target
from crawler.run.ownership import is_known
from crawler.run.upgrade import borne_out
from crawler.run.views import source_of
from exporters.publish.baseline import published_locs
from exporters.publish.plan import Plan
from exporters.publish.remote import local_path, without_password
from pipelines.errors import RefusedError, RunError
from pipelines.model.destination import VERSION_1, Destination, Setup, View
from pipelines.store.state import SiteState

logger = logging.getLogger(__name__)

# The source of a destination that was exported from a state with audits only.
_AUDIT = "audit"
_URLS = ("public_url", "output_url")
_HOW_TO_GIVE = {"target": "the secret in the start URL", "sitemap": "the secret in --sitemap's URL"}


def destination_of(state: SiteState, options: Options) -> Destination:
    """Give the record of the place that `options` write to, which may be a new one."""
    places = [options.merge_into] if options.merge_into else []
    if not options.merge_into or set(options.format) != {"sitemap"}:
        places.append(options.out or ".")
    names = [name for place in places for name in _names_of(place, state.path)]
    new_id = hashlib.sha256(os.fsencode(names[0])).hexdigest()[:16]
    destination = state.destinations.named(names) or Destination(new_id)
    destination.names = list(dict.fromkeys([*destination.names, *names]))
    return destination


def published_at(state: SiteState, out: str) -> Destination | None:
    """Find the destination that was last published with this `-o`."""
    names = _names_of(out, state.path)
    latest_first = sorted(state.destinations.all(), key=lambda each: -each.used_at)
    merged = (each for each in latest_first if each.place and each.place.out in names)
    return state.destinations.named(names) or next(merged, None)


def options_for_crawl(
    state: SiteState, earlier: Setup, options: Options, target: Target
) -> Options:
    """Keep, aloud, the settings that shaped the destination and that this run does not give."""
    kept = missing_settings(options, earlier, SHAPING)
    if target.url and not is_known(state.main, target.url):
        # They would make any site pass for the one that the state belongs to.
        kept = {name: value for name, value in kept.items() if name not in _URLS}
    public_url = kept.get("public_url", options.public_url)
    if earlier.view and earlier.view.source != source_of(target, public_url):
        kept.pop("staging", None)
    if kept:
        logger.warning(
            "Keeping %s from the last run to %s. To drop a setting, pass --forget %s.",
            as_flags(kept),
            _shown(options),
            next(iter(kept)).replace("_", "-") if len(kept) == 1 else "NAME",
        )
    return with_settings(options, kept, earlier)


def with_known_public_url(
    state: SiteState, options: Options, target: Target, is_audit: bool
) -> Options:
    """Give a run that has no public URL the one that the site's crawls have.

    A folder or --staging cannot do without one. Otherwise only an audit takes it, and only if no
    crawl has another.
    """
    if options.public_url or (target.url and not is_known(state.main, target.url)):
        return options
    setups = [each.setup for each in state.destinations.crawled()]
    urls = [setup.settings.get("public_url") for setup in setups]
    is_needed = target.path or options.staging
    if not (is_needed or (is_audit and len(set(urls)) == 1)):
        return options
    for setup in setups:
        if kept := missing_settings(options, setup, ["public_url"]):
            logger.warning("Keeping %s from the last crawl.", as_flags(kept))
            return with_settings(options, kept, setup)
    return options


def view_to_audit(state: SiteState, view: View) -> View:
    """Let the audits of successive preview hosts share a view, and so a history.

    A crawl's view is never lent to another host, whose pages the crawl would then publish.
    """
    last = (state.last_audit() or Setup()).view
    if last and with_fields(view, host=last.host) == last:
        return view if any(each.view == last for each in state.destinations.crawled()) else last
    return view


def refuse_missing_credentials(earlier: Setup, view: View, options: Options) -> None:
    """Credentials are never stored, so a run that lacks them cannot keep them."""
    if options.force or not earlier.view or earlier.view.source != view.source:
        return
    for option in earlier.view.credentials:
        if option not in view.credentials and not is_dropped(options, option, earlier):
            raise RefusedError(
                f"{_shown(options)} was last published with"
                f" {_HOW_TO_GIVE.get(option, f'--{option}')}, which this run lacks. Nothing was"
                f" replaced.\nGive it again or, to do without it, pass --forget {option}."
            )


def setup_to_export(
    state: SiteState, destination: Destination, options: Options, plan: Plan
) -> Setup:
    """Choose the settings and the view from which an export starts.

    A destination that is crawled has its own. Any other exports the crawls of its source, which
    is the last crawl at the time of its first export or of `--forget crawl`.
    """
    shown = destination.published and destination.published.view
    if destination.attempted and destination.source is None:
        setup = destination.attempted
    else:
        source = None if "crawl" in options.forget else state.destinations.get(destination.source)
        if source:
            _warn_of_later_crawl(state, source)
        if not destination.published and published_locs(plan):
            # Files of which there is no record may be a public site's, from before an upgrade.
            source, shown = state.destinations.get(VERSION_1), View()
        source = source or last_crawled(state)
        destination.source = source.id if source else _AUDIT
        setup = source.attempted if source and source.attempted else last_audit(state)
        if source and source.id == VERSION_1:
            destination.history = destination.history or source.history
            setup = borne_out(setup, published_locs(plan))
        if own := destination.published:
            setup = _combined(own, setup)
    if shown and setup.view and setup.view.has_access_beyond(shown) and not options.force:
        raise RefusedError(
            f"The last crawl had credentials or --staging, and what is in {_shown(options)} may"
            " be public. Nothing was replaced.\nCrawl again without them, or use --force."
        )
    return setup


def options_for_saved(setup: Setup, options: Options) -> Options:
    """Fill in, from the run that saw the pages, what a command without a crawl leaves open."""
    filled = with_settings(options, missing_settings(options, setup, SHAPING), setup)
    if options.exclude and not options.sources.get("exclude") and "exclude" not in options.forget:
        # More exclusions never bring back what the crawl left out.
        exclude = dict.fromkeys([*setup.settings.get("exclude", ()), *options.exclude])
        filled = replace(filled, exclude=tuple(exclude))
    return filled


def given_to_export(start: Setup, options: Options) -> dict[str, Any]:
    """Give the settings that were given to this export or to an earlier one, and not dropped."""
    earlier = with_fields(start, settings=start.given)
    return missing_settings(options, earlier, SHAPING) | settings_of(options)


def last_crawled(state: SiteState) -> Destination | None:
    return next(iter(state.destinations.crawled()), None)


def last_audit(state: SiteState) -> Setup:
    if not (setup := state.last_audit()):
        raise RunError("The state file holds no crawl yet. Run `vidmap crawl` first.")
    return setup


def _warn_of_later_crawl(state: SiteState, source: Destination) -> None:
    last = last_crawled(state)
    if last and source.place and last.attempted != source.attempted:
        logger.warning(
            "Exporting the crawl to %s, as before, and not a later one with other settings."
            " To follow that one, pass --forget crawl.",
            format_filename(source.place.out),
        )


def _combined(own: Setup, source: Setup) -> Setup:
    """An export keeps what it was given itself, and takes the rest from its source each time."""
    settings = source.settings | own.given
    if exclude := [*own.given.get("exclude", ()), *source.settings.get("exclude", ())]:
        settings["exclude"] = list(dict.fromkeys(exclude))
    sources = {name: file for name, file in own.sources.items() if name in own.given}
    return Setup(settings, source.sources | sources, source.view, own.given)


def _names_of(place: str, state_path: Path) -> list[str]:
    """Name a place so that it is known again through a link, or when it moves with the state."""
    if not (path := local_path(place)):
        return [without_password(place)]
    real = path.resolve()
    names = [os.path.abspath(path), str(real)]  # noqa: PTH100
    if real.drive == (beside := state_path.resolve().parent).drive:
        names.append(os.path.relpath(real, beside))
    return names


def _shown(options: Options) -> str:
    return format_filename(without_password(options.merge_into or options.out or str(Path.cwd())))
