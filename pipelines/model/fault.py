"""A problem as it is recorded. The rule catalogue words it as a finding."""

from pipelines.model.causes import Cause
from pipelines.model.record import Record
from pipelines.model.rule_ids import PurposeId, RuleId


class Fault(Record):
    """Something wrong, with the value that is wrong and any particulars."""

    rule: RuleId | PurposeId
    value: str = ""
    detail: str = ""
    # Set if a request failed.
    cause: Cause | None = None
