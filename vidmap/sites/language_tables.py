"""The `[[site]]` tables for the hosts that an audit's hreflang links name."""

import json
import re
from collections.abc import Iterator

from pipelines.urls import bare_host


def tables_to_add(hosts: list[str], also: str | None = None) -> Iterator[str]:
    """`also` is the audited site, if it has no table yet."""
    if not hosts:
        return
    yield ""
    yield "To audit the other languages too, add this to vidmap.toml, and run `vidmap audit`:"
    targets = {bare_host(also): also} if also else {}
    for host in hosts:
        targets.setdefault(host.removeprefix("www."), host)
    for host, target in targets.items():
        name = re.sub(r"[^a-z\d]+", "-", host)[:64].strip("-")
        yield from ("", "[[site]]", f'name = "{name}"', f"target = {json.dumps(target)}")
