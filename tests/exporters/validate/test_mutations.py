"""Whatever the official schema rejects in a video entry is an error here too, but for order."""

import copy
import random

from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tests.exporters.validate.faulty_files import EVERY_TAG_FILE, FEED
from tests.exporters.validate.samples import check
from tests.support.reference import official_schema

VALUES = [
    *("", " ", "0", "-1", "+1", "-0", "1.5", "5.01", "1e1", "28801", "9" * 30, "٣", "1_0", "NaN"),
    *("yes", " yes", "yEs", "true", "allow", "Allow", "us", "USA", "US,CA", "US  CA", " US", "tv "),
    *("web  tv", "phone", "2024-02-30", "2024-2-3", "2024", "0000-01-01", "2024-01-01T10:00Z"),
    *("2024-01-01T10:00:00+0100", "2024-01-01T25:00:00Z", "2024-01-01 10:00:00", "2024-01-01Z"),
    *("2024-01-01T10:00:00+14:30", " 2024-01-01 ", "\n5\n", "\xa05", "x" * 101, "x" * 2049),
    *("https://example.com/100%", "https://example.com/a[1]", "https://example.com/#a#b"),
    *("https://example.com:port/", "https://example.com:/", "https://a@b@example.com/", "://"),
    *("https://[::1/", "https://exa%mple.com/", "https://example.com:99999999999/", "x" * 257),
]
NAMES = ["relationship", "currency", "type", "info", "duration", "lang", "allow_embed"]


def mutate(video, chance):
    elements = list(video.iter())
    target, other = chance.choice(elements[1:]), chance.choice(elements)
    text = target.text or ""
    spot = chance.randint(0, len(text))
    match chance.randrange(12):
        case 0:
            target.getparent().remove(target)
        case 1:
            for _ in range(chance.choice([1, 32])):
                target.addnext(copy.deepcopy(target))
        case 2:
            video.insert(chance.randrange(len(video)), target)
        case 3:
            target.tag = chance.choice([other.tag, f"{target.tag}x", "title", "{urn:x}live"])
        case 4:
            other.set(chance.choice([*NAMES, *other.attrib]), chance.choice(VALUES))
        case 5:
            target.attrib.clear()
        case 6:
            target.tail = chance.choice(VALUES)
        case 7:
            etree.SubElement(other, chance.choice([target.tag, "{urn:x}extra"]))
        case 8 | 9:
            target.text = text[:spot] + chance.choice(" %[]#:@-+.09Zé\n|") + text[spot + 1 :]
        case _:
            target.text = chance.choice(VALUES)


def test_what_the_schema_rejects_is_an_error():
    schema, chance, rejected = official_schema(), random.Random(5), 0
    sound = etree.fromstring(EVERY_TAG_FILE.encode())
    schema.assertValid(sound)
    for _ in range(4000):
        root = copy.deepcopy(sound)
        mutate(root[0][1], chance)
        content = etree.tostring(root)
        if not schema.validate(etree.fromstring(content)):
            rejected += 1
            result = check(content)
            assert result.counts["error"] or result.totals["video-tag-order"], schema.error_log
    assert rejected > 2000


@given(st.sampled_from([EVERY_TAG_FILE, FEED]), st.data())
def test_damaged_xml_never_passes_and_never_crashes(text, data):
    content = text.encode()
    start = data.draw(st.integers(0, len(content)))
    end = data.draw(st.integers(start, len(content)))
    content = content[:start] + data.draw(st.binary(max_size=4)) + content[end:]
    errors = check(content).counts["error"]
    try:
        etree.fromstring(content)
    except etree.XMLSyntaxError:
        assert errors
