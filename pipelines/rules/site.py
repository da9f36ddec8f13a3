"""What the whole site shows."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pipelines.rules.catalogue import Finding
from pipelines.rules.page import page_findings

if TYPE_CHECKING:
    from pipelines.judge import Judge
    from pipelines.store import Store


def site_findings(store: "Store", judge: "Judge") -> Iterator[Finding]:
    for judged in judge.pages():
        yield from page_findings(judged)
