import codecs
import gzip
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exporters.validate import validate
from exporters.validate.where import MOST_PER_RULE
from pipelines.errors import RunError
from pipelines.rules import RULES, Ignores
from tests.exporters.validate.faulty_files import (
    ATOM,
    EVERY_TAG_FILE,
    FAULTY_FILES,
    FEED,
    GOOD,
    OTHER_FILES,
)
from tests.exporters.validate.samples import (
    ADDRESS,
    PAGE,
    REQUIRED,
    check,
    entry,
    index,
    line_with,
    urlset,
)

BAD_DURATION = f"{REQUIRED}<video:duration>99999</video:duration>\n"
EXTENSIONS = """</loc>
<x:link xmlns:x="http://www.w3.org/1999/xhtml" rel="alternate" hreflang="de" href="https://example.com/de"/>
<lastmod>2024-03</lastmod>
<i:image xmlns:i="http://www.google.com/schemas/sitemap-image/1.1"><i:loc>https://example.com/i.jpg</i:loc></i:image>
<n:news xmlns:n="http://www.google.com/schemas/sitemap-news/0.9"><n:title>Knots</n:title></n:news>
"""


def rules_of(result):
    return [finding.rule for finding in result.findings]


@pytest.mark.parametrize(("rule", "content", "at"), FAULTY_FILES, ids=[c[0] for c in FAULTY_FILES])
def test_a_fault_gives_its_one_finding_at_its_line(rule, content, at):
    findings = check(content, OTHER_FILES).findings
    [finding] = [each for each in findings if each.rule != "no-videos" or rule == "no-videos"]
    assert finding.rule == rule
    assert finding.file == ADDRESS
    assert finding.line == line_with(content, at) if at else finding.line >= 1


def test_every_file_rule_has_an_example():
    tested_below = {"outside-folder", "file-too-large"}
    examples = {rule for rule, _, _ in FAULTY_FILES} | tested_below
    assert {rule.id for rule in RULES.values() if rule.topic == "files"} <= examples


@pytest.mark.parametrize(
    "content",
    [
        GOOD,
        FEED,
        ATOM,
        codecs.BOM_UTF8 + GOOD.replace("\n", "\r\n").encode(),
        gzip.compress(GOOD.encode()),
        GOOD.replace("video:", "v:").replace("xmlns:video", "xmlns:v"),
        re.sub(r">(https://[^<]*)<", r">\n   \1\n  <", GOOD),
        GOOD.replace("Knots", "<![CDATA[Knots & <bends>]]><!-- sic -->"),
        GOOD.replace("</loc>", EXTENSIONS),
        GOOD.replace("<urlset", '<?xml-stylesheet href="s.xsl"?>\n<!-- made -->\n<urlset'),
        GOOD.partition("\n")[2].replace("\n", ""),
        GOOD.replace("https://example.com/v/", "ftp://[2001:db8::1]:21/v/%C3%A9"),
    ],
)
def test_sound_files_give_no_finding(content):
    result = check(content)
    assert (result.findings, result.files, result.urls, result.videos) == ([], 1, 1, 1)


@pytest.mark.parametrize(
    ("content", "authority"),
    [
        (GOOD.replace("Knots", "K" * 101), "format"),
        (FEED.replace("Knots", "K" * 101), "google"),
        (GOOD.replace("<video:title>Knots</video:title>", ""), "format"),
        (FEED.replace("<media:title>Knots</media:title>", ""), "google"),
        (re.sub("<video:content_loc>.*</video:content_loc>", "", GOOD), "google"),
        (GOOD.replace("a.mp4", "a.mpd"), "google"),
    ],
)
def test_a_finding_says_whose_rule_it_is(content, authority):
    assert [finding.authority for finding in check(content).findings] == [authority]


def test_deprecated_tags_are_only_notes():
    assert set(rules_of(check(EVERY_TAG_FILE))) == {"deprecated-tag"}


def test_a_finding_names_the_page_and_quotes_the_value():
    [finding] = check(urlset(entry(BAD_DURATION))).findings
    assert finding.url == PAGE
    assert "99999" in finding.message and "28800" in finding.message


def test_it_goes_on_after_faults_in_the_xml():
    first = entry(REQUIRED.replace("Knots", "Q&A"))
    text = "\n\n" + urlset(first, entry(BAD_DURATION, f"{PAGE}2"))
    assert [(finding.rule, finding.line) for finding in check(text).findings] == [
        ("leading-whitespace", 1),
        ("malformed-xml", line_with(text, "Q&A")),
        ("invalid-tag-value", line_with(text, "99999")),
    ]


def test_entries_before_a_break_are_checked_and_the_broken_one_is_not():
    text = urlset(entry(BAD_DURATION), entry(loc=f"{PAGE}2"))
    result = check(text[: text.rindex("<video:description")])
    assert rules_of(result) == ["invalid-tag-value", "malformed-xml"]
    assert "could not be checked" in result.findings[1].message


def test_lines_are_exact_in_a_long_file():
    entries = [entry(loc=f"{PAGE}{number}") for number in range(8000)]
    text = urlset(*entries, entry(BAD_DURATION.replace("<video:title>Knots</video:title>", "")))
    at_value = line_with(text, "99999")
    assert at_value > 2**16
    assert [finding.line for finding in check(text).findings] == [at_value - 5, at_value]


def test_findings_are_capped_but_counted():
    count = MOST_PER_RULE + 5
    result = check(urlset(*(entry(BAD_DURATION, f"{PAGE}{number}") for number in range(count))))
    assert len(result.findings) == MOST_PER_RULE
    assert result.totals == {"invalid-tag-value": count}
    assert result.counts == {"error": count, "warning": 0, "note": 0}


def test_ignored_findings_are_not_counted():
    text = urlset(entry(BAD_DURATION), entry(BAD_DURATION, "https://example.com/old/a"))
    result = check(text, ignores=Ignores(["invalid-tag-value:/old/*"]))
    assert [finding.url for finding in result.findings] == [PAGE]
    assert result.counts["error"] == 1


def test_urls_outside_the_folder():
    assert rules_of(check(GOOD, address="https://example.com/maps/a.xml")) == ["outside-folder"]


def test_a_compression_bomb_stops_at_the_limit():
    padding = gzip.compress(entry().encode() + b" " * 2**20)
    bomb = gzip.compress(GOOD.removesuffix("</urlset>\n").encode()) + padding * 2000
    assert set(rules_of(check(bomb))) == {"duplicate-url", "file-too-large"}


def test_entities_are_never_expanded(tmp_path):
    (tmp_path / "secret").write_text("hush")
    doctype = f'<!DOCTYPE urlset [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>\n<urlset'
    result = check(GOOD.replace("<urlset", doctype).replace(PAGE, "&x;"))
    assert rules_of(result) == ["malformed-xml"]
    assert "hush" not in str(result)


def test_an_index_that_lists_itself():
    child, opened = "https://example.com/video-1.xml", []
    result = check(index(ADDRESS, child), {child: GOOD}, opened=opened)
    assert opened == [ADDRESS, child]
    assert rules_of(result) == ["nested-index"]
    assert (result.files, result.urls, result.videos) == (2, 1, 1)


def test_an_index_cannot_name_a_local_file():
    opened = []
    result = check(index("/tmp/some/sitemap.xml", "file:///tmp/sitemap.xml"), opened=opened)
    assert opened == [ADDRESS]
    assert rules_of(result) == ["invalid-url", "invalid-url"]


def test_children_of_a_local_index_are_found_beside_it(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.xml.gz").write_bytes(gzip.compress(urlset(entry(BAD_DURATION)).encode()))
    absent = "https://example.com/two.xml"
    (tmp_path / "index.xml").write_text(index("https://example.com/maps/parts/one.xml.gz", absent))

    def open_file(location):
        if location == absent:
            raise PermissionError("no request may be sent")
        return (tmp_path / location).open("rb")

    result = validate(str(tmp_path / "index.xml"), open_file)
    assert [(finding.rule, finding.file) for finding in result.findings] == [
        ("invalid-tag-value", str(tmp_path / "parts/one.xml.gz")),
        ("sitemap-not-checked", str(tmp_path / "index.xml")),
    ]


def test_a_file_that_cannot_be_opened_is_no_result():
    with pytest.raises(RunError, match="HTTP 503"):
        check(OSError("HTTP 503"))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_fifty_megabytes_fit_in_150_of_memory(tmp_path):
    video = REQUIRED.replace("Tie a bowline.", "word " * 145)
    path = tmp_path / "big.xml"
    path.write_text(urlset(*(entry(video, f"{PAGE}{number}") for number in range(50_000))))
    assert path.stat().st_size > 50_000_000
    program = (
        "import sys; from exporters.validate import validate;"
        "result = validate(sys.argv[1], lambda name: open(name, 'rb'));"
        "print(result.videos, len(result.findings), open('/proc/self/status').read())"
    )
    output = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    assert output.startswith("50000 0 ")
    assert int(re.search(r"VmHWM:\s*(\d+)", output)[1]) < 150 * 1024


@given(st.sampled_from([EVERY_TAG_FILE, FEED]), st.data())
def test_any_character_reference_anywhere_gives_findings_not_a_crash(text, data):
    places = [found.end() for found in re.finditer('>|="', text)]
    place = data.draw(st.sampled_from(places))
    codes = data.draw(
        st.lists(st.sampled_from([0, 8, 0xD83D, 0xDE00, 0xFFFF, 0x110000]), min_size=1)
    )
    references = "".join(f"&#{code};" for code in codes)
    assert check(text[:place] + references + text[place:]).counts["error"] > 0
