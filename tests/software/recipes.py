"""The code blocks of the manual's recipes."""

import re

from tests.support.reference import ROOT


def blocks(heading, language, page="recipes.md"):
    """Give the blocks in this language under a second-level heading."""
    sections = (ROOT / "docs" / page).read_text().split("\n## ")
    [section] = [text for text in sections if text.startswith(f"{heading}\n")]
    return re.findall(rf"```{language}\n(.*?)```", section, re.DOTALL)
