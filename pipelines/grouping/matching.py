"""Decide which sightings of a page are one video."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from pipelines.grouping.clues import clues_of, keys_of, renditions_of
from pipelines.grouping.comparisons import are_distinct, complement, contradict
from pipelines.grouping.group import Group
from pipelines.grouping.members import Member
from pipelines.grouping.pairs import PAIRINGS


def grouped(members: list[Member]) -> list[Group]:
    """Join sightings by keys, then by renditions, then by clues, and last by elimination."""
    groups = [Group([member]) for member in members]
    groups = _joined(groups, keys_of, lambda one, other: not contradict(one, other))
    if len(groups) < 2:
        return groups
    groups = _joined(groups, renditions_of, lambda one, other: not are_distinct(one, other))
    groups = _joined(groups, clues_of, complement, only_pairs=True)
    for rule in PAIRINGS:
        if len(groups) > 1 and (pair := rule(groups)):
            pair[0].members += pair[1].members
            groups.remove(pair[1])
    return groups


def _joined(
    groups: list[Group],
    signs: Callable[[Group], Iterable[str]],
    may_join: Callable[[Group, Group], bool],
    only_pairs: bool = False,
) -> list[Group]:
    """Join groups that share a sign. With `only_pairs`, a sign that two videos share joins none."""
    sharing = defaultdict(list)
    for group in groups:
        for sign in dict.fromkeys(signs(group)):
            sharing[sign].append(group)
    absorbed: dict[Group, Group] = {}

    def survivor(group: Group) -> Group:
        while group in absorbed:
            group = absorbed[group]
        return group

    for holders in (one for one in sharing.values() if len(one) > 1):
        head, *rest = current = list(dict.fromkeys(map(survivor, holders)))
        if only_pairs and (
            len(current) > 4
            or not all(may_join(a, b) for n, a in enumerate(current) for b in current[:n])
        ):
            continue
        for group in rest:
            if len(head.members) > 50 or may_join(head, group):
                head.members += group.members
                absorbed[group] = head
    return [group for group in groups if group not in absorbed]
