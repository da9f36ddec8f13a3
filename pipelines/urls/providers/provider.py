"""What is declared about a video host."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, eq=False)
class Provider:
    """A row of the provider table.

    Patterns are searched in a URL's path and query, whatever the letter case, and capture `id`.
    Templates are filled from the named groups, `{host}` and `{origin}`.
    """

    name: str
    # Domains, subdomains included. None at all means software that runs on any host.
    hosts: tuple[str, ...] = ()
    # Players, which are listed as found.
    embeds: tuple[str, ...] = ()
    # Watch pages, which are listed as `player`.
    pages: tuple[str, ...] = ()
    # Scripts, Flash movies and retired addresses that load one video; listed as `player` too.
    loaders: tuple[str, ...] = ()
    # Media files and poster images whose address tells which video they belong to.
    files: tuple[str, ...] = ()
    posters: tuple[str, ...] = ()
    # Players of several videos, or of none in particular.
    playlists: tuple[str, ...] = ()
    identity: str = "{id}"
    player: str | None = None
    # The player's essential query parameters. None keeps all but presentation and tracking.
    keep: tuple[str, ...] | None = ()
    thumbnail: str | None = None
    oembed: str | None = None
    # The address that oEmbed is asked about, if not the player's.
    watch: str | None = None
    # It also embeds audio or documents.
    mixed: bool = False
    # Publishers use it as their own player, and declare its videos under unrelated file URLs.
    white_label: bool = False


def param(name: str, value: str = r"[^&]+", group: str = "id") -> str:
    """A pattern that captures a query parameter, wherever it stands among the others."""
    return rf"(?=.*?[?&]{name}=(?P<{group}>{value})(?![\w-]))"


def maybe(pattern: str) -> str:
    return f"(?:{pattern}|)"
