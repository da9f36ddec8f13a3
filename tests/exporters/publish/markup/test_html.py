import json

import extruct
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exporters.formats.jsonld import objects_of
from exporters.publish.page_scripts import NoPlace, with_scripts
from pipelines.model.video import Entry, Video

SCRIPT = '<script type="application/ld+json" data-vidmap="">{"a": 1}</script>'


def objects(*titles):
    return objects_of(Entry("/", [Video(title=title) for title in titles]), ascii_only=True)


@pytest.mark.parametrize(
    "page",
    [
        "<html>\r\n<head><title>A</title>\r\n|</HEAD ><body></body>",
        "<!-- </head> --><title></head></title><script>'</head>'</script>|</head>",
        "<meta content='</head>' name=\"a>\"><template><body></template>|</head>",
        "<!doctype html><title>A</title>|<body class=a><p>B",
        "<!doctype html><title>A</title><p>1 < 2, isn't it?|</html>",
        "<!doctype html><title>A</title><p>B|",
        f"<head>|</head><textarea>{SCRIPT}</textarea><!--{SCRIPT}--><p data-vidmap>",
        '<head><script type="application/ld+json">{"name": "data-vidmap"}</script>|</head>',
    ],
)
def test_the_script_goes_where_a_browser_reads_it_and_comes_out_again(page):
    clean = page.replace("|", "").encode()
    marked = with_scripts(clean, ['{"a": 1}'])
    assert marked.decode() == page.replace("|", SCRIPT)
    assert with_scripts(marked, ['{"a": 1}']) == marked
    assert with_scripts(marked, []) == clean


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932", "cp1251"])
def test_a_page_keeps_its_encoding(encoding):
    clean = "<head><title>Узел</title></head>".encode(encoding)
    marked = with_scripts(clean, objects("Nœud 結"))
    [found] = extruct.extract(marked.decode(encoding), syntaxes=["json-ld"])["json-ld"]
    assert (found["name"], with_scripts(marked, [])) == ("Nœud 結", clean)


def test_a_minified_script_is_still_ours():
    page = b'<head><script data-vidmap type=application/ld+json>{"a":1}</script></head>'
    assert with_scripts(page, ['{"a": 1}']) == page
    assert with_scripts(page, []) == b"<head></head>"


@pytest.mark.parametrize("page", [b"<head><!-- a", b"<head><script>a", b"<head><meta a"])
def test_a_page_that_is_cut_short_is_refused(page):
    with pytest.raises(NoPlace):
        with_scripts(page, ["{}"])


@given(st.lists(st.sampled_from(["</script>", "<!--", "<script>", "]]>", "&", '"', "\\", "é"])))
def test_no_title_leaves_its_script(parts):
    title = "A" + "".join(parts)
    page = with_scripts(b"<head></head><body></body>", objects(title)).decode()
    [found] = extruct.extract(page, syntaxes=["json-ld"])["json-ld"]
    assert (found["name"], page.count("<")) == (title, 6)


PIECES = [
    "<head>",
    "</head>",
    "<body>",
    "<!--",
    "-->",
    "<script>",
    "</script>",
    "<a b='",
    "'>",
    "é",
]


@given(st.lists(st.sampled_from(PIECES)))
def test_any_page_gets_its_bytes_back(parts):
    clean = "".join(parts).encode()
    try:
        marked = with_scripts(clean, ["{}"])
    except NoPlace:
        return
    assert json.dumps({}).encode() in marked
    assert with_scripts(marked, []) == clean
