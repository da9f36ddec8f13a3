"""Check an element's children and attributes against a declaration of what it may have."""

from dataclasses import dataclass, field

from exporters.validate.values import SPACE, Check, anything
from exporters.validate.where import Where
from exporters.xmlio.xml_reading import Element
from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId


@dataclass(slots=True)
class Tag:
    namespace: str
    # With its usual prefix, as messages show it.
    name: str
    check: Check = anything
    required: bool = False
    # How often it may occur; 0 for no limit.
    most: int = 1
    deprecated: bool = False
    attributes: dict[str, Check] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    # In the order in which they must come.
    children: tuple["Tag", ...] = ()
    # Namespaces that are not extensions here. None if it takes no extensions at all.
    own_namespaces: frozenset[str] | None = None
    local: str = field(init=False)
    places: dict[str, tuple[int, "Tag"]] = field(init=False)

    def __post_init__(self) -> None:
        self.local = self.name.rpartition(":")[2]
        self.places = {
            f"{{{tag.namespace}}}{tag.local}": (place, tag)
            for place, tag in enumerate(self.children)
        }


_MOST_REMEMBERED = 1000
_LONGEST_REMEMBERED = 100

Contents = dict[str, tuple[Element, str]]


def split_name(tag: str) -> tuple[str, str]:
    """Give a tag's namespace and local name, even if its prefix was never declared."""
    namespace, _, name = tag.rpartition("}")
    return namespace[1:], name.rpartition(":")[2]


def check_parent(
    parent: Element, expected: Tag, where: Where
) -> tuple[Contents, list[tuple[Element, Contents]]]:
    """Check an element that has children.

    Give those that hold text, by local name, and the same for each child that has children itself.
    """
    children: list[Element] = parent[:]  # type: ignore[index, assignment]
    names = (expected.name, *[child.tag for child in children])
    # A file repeats a few arrangements, so each is worked out once.
    tags = where.arrangements.get(names)
    if tags is None:
        before = where.reported
        tags = _arrangement(parent, expected, where)
        small = len(names) < _LONGEST_REMEMBERED and len(where.arrangements) < _MOST_REMEMBERED
        if small and where.reported == before:
            where.arrangements[names] = tags
    if parent.keys():
        _check_attributes(parent, expected, where)
    loose = parent.text or ""
    leaves: Contents = {}
    branches = []
    for place, child in enumerate(children):
        tag = tags[place]
        if tail := child.tail:
            loose += tail
        if tag is None:
            continue
        if tag.children:
            branches.append((child, check_parent(child, tag, where)[0]))
            continue
        text = child.text or ""
        leaves[tag.local] = child, text
        if len(child):
            where.report(Fault("unknown-tag", split_name(child[0].tag)[1], f"in {tag.name}"), child)
        elif tag.check is not anything and (fault := tag.check(text)):
            where.report_value(fault, tag.name, child)
        if tag.needs or child.keys():
            _check_attributes(child, tag, where)
    if loose.strip(SPACE):
        where.report(Fault("stray-text", loose.strip(SPACE), f"in {expected.name}"), parent)
    return leaves, branches


def _arrangement(parent: Element, expected: Tag, where: Where) -> list[Tag | None]:
    """Give the `Tag` of each child, and report any that is unknown, repeated or misplaced."""
    tags: list[Tag | None] = []
    counts = [0] * len(expected.children)
    previous = 0
    for child in parent:
        found = expected.places.get(child.tag) or _misplaced(child, expected, where)
        tags.append(found[1] if found else None)
        if not found:
            continue
        place, tag = found
        counts[place] += 1
        if tag.most and counts[place] == tag.most + 1:
            where.report(Fault("too-many-tags", tag.name, f"the most is {tag.most}"), child)
        elif place < previous:
            where.report(_out_of_order(tag, expected.children[previous]), child)
        previous = place
        if tag.deprecated:
            where.report_once(Fault("deprecated-tag", tag.name), child)
    for tag, count in zip(expected.children, counts, strict=True):
        if tag.required and not count:
            where.report(Fault("missing-tag", tag.name, f"{expected.name} needs one"), parent)
    return tags


def _out_of_order(tag: Tag, previous: Tag) -> Fault:
    rule: RuleId = "video-tag-order" if previous.name.startswith("video:") else "tag-order"
    return Fault(rule, tag.name, f"it must come before {previous.name}")


def _misplaced(child: Element, expected: Tag, where: Where) -> tuple[int, Tag] | None:
    """Report a tag that was not expected. If only its namespace is wrong, give its `Tag`."""
    namespace, local = split_name(child.tag)
    for place, tag in expected.places.values():
        if tag.local == local:
            where.report_namespace(child, tag.name, tag.namespace)
            return place, tag
    own = expected.own_namespaces
    if own is None or namespace in own:
        where.report(Fault("unknown-tag", local, f"in {expected.name}"), child)
    return None


def _check_attributes(element: Element, tag: Tag, where: Where) -> None:
    for name in tag.needs:
        if element.get(name) is None:
            where.report(Fault("missing-attribute", name, f"{tag.name} needs one"), element)
    for key, value in element.items():
        name = str(key)
        check = tag.attributes.get(name)
        if check is None:
            where.report(Fault("unknown-attribute", name, f"on {tag.name}"), element)
        elif fault := check(str(value)):
            where.report_value(fault, f"{name} of {tag.name}", element)
