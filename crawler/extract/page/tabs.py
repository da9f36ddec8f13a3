"""Find the label of the tab that shows a player."""

from collections import Counter
from itertools import islice

from lxml import etree

from crawler.extract.document.tree import Element, text_of
from crawler.extract.page import phrasing

# Bootstrap's tabs need no roles, and MkDocs Material's have none.
_TABS = etree.XPath(
    ".//*[@role='tab' or @data-toggle='tab' or @data-bs-toggle='tab']"
    " | ./*[@class='tabbed-labels']/label"
)
_PANEL_CLASSES = frozenset({"tab-pane", "tabbed-block"})
_PANEL_LEVELS = 6
_SET_LEVELS = 2
_MOST_TABS = 30


def tab_labels(players: list[Element]) -> list[str | None]:
    """The label for each player, if it has a tab to itself."""
    around = (islice(player.iterancestors(), _PANEL_LEVELS) for player in players)
    panels = [next(filter(_is_panel, boxes), None) for boxes in around]
    held = Counter(panels)
    return [None if panel is None or held[panel] > 1 else _label(panel) for panel in panels]


def _label(panel: Element) -> str | None:
    """Tabs and their panels come in the same order, whereas few themes give them ids."""
    if (parent := panel.getparent()) is None or len(parent) > _MOST_TABS:
        return None
    panels = list(filter(_is_panel, parent))
    for box in islice(panel.iterancestors(), _SET_LEVELS):
        tabs: list[Element] = _TABS(box)  # type: ignore[assignment]
        if len(tabs) == len(panels):
            return phrasing.as_title(text_of(tabs[panels.index(panel)]))
    return None


def _is_panel(box: Element) -> bool:
    return box.get("role") == "tabpanel" or bool(_PANEL_CLASSES & {*box.get("class", "").split()})
