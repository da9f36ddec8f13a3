"""Check the pages that a site puts in an iframe to load a host's player."""

from pipelines.checks.robots import GOOGLEBOT
from pipelines.model.fault import Fault
from pipelines.model.sighting import PageVideo
from pipelines.selection.check_results import CheckResults


def wrapper_faults(seen: PageVideo, checks: CheckResults) -> list[Fault]:
    """Googlebot never reaches a player whose wrapper the site's robots.txt closes."""
    wrappers = {one.placement.wrapper for one in seen.sightings if one.placement}
    # One that is itself listed as the player is checked as a player.
    unlisted = sorted(filter(None, wrappers - {player.url for player in seen.players}))
    return [Fault("wrapper-blocked", url) for url in unlisted if not checks.allows(url, GOOGLEBOT)]
