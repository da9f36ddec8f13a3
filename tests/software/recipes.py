"""The code blocks of docs/recipes.md."""

import re

from tests.support.reference import ROOT


def blocks(heading, language):
    """Give the blocks in this language under a second-level heading."""
    sections = (ROOT / "docs/recipes.md").read_text().split("\n## ")
    [section] = [text for text in sections if text.startswith(f"{heading}\n")]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
