"""How much of one page is read. Each limit lies well above what real pages bring."""

from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId

PAST_LIMIT: RuleId = "page-too-large"

MAX_TAGS = 400_000
MAX_LINKS = 50_000
MAX_ATTRIBUTES = 500
MAX_SIGHTINGS = 2_000
# Elements that might be a player, and so are looked at closely.
MAX_EXAMINED = 20_000
MAX_JSON_DEPTH = 200
# Tags that are left open, beyond the 2,048 levels that the HTML parser can nest.
MAX_UNCLOSED = 50_000
# Characters of script data that are searched for videos.
MAX_DATA = 8_000_000
# Levels of values inside values, such as markup in JSON in an attribute.
MAX_REREADS = 4


def past_limit(what: str, limit: int) -> Fault:
    return Fault(PAST_LIMIT, f"over {limit:,} {what}")


class LimitError(Exception):
    def __init__(self, what: str, limit: int) -> None:
        self.fault = past_limit(what, limit)
