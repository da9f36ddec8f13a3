"""Settings files with several sites, and the processes that run them."""

import json
from contextlib import suppress

import psutil

from tests.support.pages import add_videos


def write_sites(folder, tables, top="no_external = true"):
    """`tables` has each site's settings by its name."""
    lines = [top]
    for name, table in tables.items():
        settings = {"name": name} | table
        lines += ["[[site]]", *(f"{key} = {json.dumps(value)}" for key, value in settings.items())]
    (folder / "vidmap.toml").write_text("\n".join(lines))


def serve_sites(serve, names, videos=2):
    """Give a server and a table for each name."""
    servers = {name: serve() for name in names}
    for server in servers.values():
        add_videos(server, videos)
    return servers, {name: {"target": x.url, "out": name} for name, x in servers.items()}


def hold(server, path, released):
    """Keep the answer for a path back until an event is set."""
    answer = server.routes[path]
    server[path] = lambda hit: released.wait(120) and answer


def process_of(name, parent=None):
    for child in psutil.Process(parent).children():
        # Another site's process may end at any moment.
        with suppress(psutil.NoSuchProcess):
            if child.cmdline()[-2:] == ["vidmap.sites.child", name]:
                return child
    raise LookupError(name)
