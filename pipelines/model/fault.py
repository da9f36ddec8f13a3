"""A problem as it is recorded. The rule catalogue words it as a finding."""

from pipelines.model.causes import Cause
from pipelines.model.record import Record


class Fault(Record):
    """Something wrong that was met on the way. `rule` is an id in the rule catalogue."""

    rule: str
    value: str = ""
    detail: str = ""
    # Set if a request failed.
    cause: Cause | None = None


# The rule for a page that answered, but that the browser could not show whole.
NOT_RENDERED = "not-rendered"
