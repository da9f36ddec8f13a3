import base64
import gzip
import json
import runpy
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.markers import markers_for
from pipelines.model.sighting import Sighting, Syntax
from tests.crawler.extract.reading import PROVIDERS, best_urls, listed, read, videos
from tests.support.reference import shared

ID = "aB3dE5fG7_-"
YT = f"https://www.youtube.com/embed/{ID}"
FRAME = f'<iframe src="{YT}"></iframe>'
LINKS = '<a href="/x">x</a>' * 20
TEXT = Path(__file__).with_name("markup.txt").read_text().replace("@YT", YT).replace("@ID", ID)
TEXT = TEXT.replace("@64", base64.b64encode(FRAME.encode()).decode())
ROWS = [[part.strip() for part in line.split("|")] for line in TEXT.splitlines()[1:]]


def declared(**properties):
    data = json.dumps({"@type": "VideoObject", "name": "Knots", **properties})
    return f'<script type="application/ld+json">{data}</script>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(("state", "ending", "markup"), ROWS, ids=range(len(ROWS)))
def test_markup(state, ending, markup, encoding):
    # With many links, only a marker can get the page parsed.
    found = videos(f"<body>{LINKS}{markup}".encode(encoding))
    states = [one.ignored or one.sightings[0].hidden or "visible" for one in found]
    assert (states or ["nothing"]) == [state], markup
    if ending:
        assert (found[0].files or found[0].players)[0].url.endswith(ending)


BREAKS = [
    "\n",
    "\r",
    "\r\n",
    "<!--\n-->",
    "<p\n>",
    '<i title="\n">',
    "<script>\n</script>",
    "&#10;",
]
BREAKS += [
    "<style>\r\n\n</style>",
    "</p\n>",
    "</body>\n",
    "</html>\n",
    "<?a\n>",
    "<!doctype\n>",
    "\0\f",
]


@given(st.lists(st.sampled_from(BREAKS), max_size=20).map("".join), st.sampled_from([0, 0, 70_000]))
def test_lines_are_counted_as_the_parser_counts_them(before, blank):
    after = "\n<br>" * 5
    player = f"{after}<a\ndata-fancybox\nhref='{YT}'\n\n>x</a>{after}"
    assert listed(LINKS + before + "\n" * blank + player) == [YT]


def test_watch_page_in_content_url_becomes_the_player():
    (video,) = videos(declared(contentUrl=f"https://www.youtube.com/watch?v={ID}") + FRAME)
    assert (video.files, [one.url for one in video.players]) == ([], [YT])
    assert [fault.rule for fault in video.faults] == ["url-in-wrong-property"]


@pytest.mark.parametrize(
    "declaration",
    [declared(embedUrl="/p/closed"), '<meta name="twitter:player" content="/p/closed">'],
)
def test_frame_at_a_declared_address_is_the_videos_element(declaration):
    (video,) = videos(f'{declaration}<iframe src="/p/closed?autoplay=1"></iframe>')
    assert [one.via for one in video.sightings[1:]] == ["iframe src"]


def test_relative_urls_follow_the_base():
    (video,) = videos('<base href="/b/c/"><video poster="../a.jpg"><source src="//cdn.org/a.mp4">')
    assert video.sightings[0].fields.thumbnails == ["https://example.com/b/a.jpg"]
    assert video.files[0].url == "https://cdn.org/a.mp4"


def test_broken_block_costs_only_itself():
    html = '<script type="application/ld+json">{oops</script>' + declared(contentUrl="/a.mp4")
    assert listed(html) == ["https://example.com/a.mp4"]
    assert [fault.rule for fault in read(html).facts.faults] == ["broken-json-ld"]


@pytest.mark.parametrize(
    ("html", "count"),
    [
        (declared(contentUrl="/a.mp4") + '<video src="/a-720p.webm"></video>', 1),
        (declared(contentUrl="/a.mp4") + '<video src="/b.mp4"></video>', 2),
        (declared(contentUrl="/a.mp4") + FRAME, 2),
        (declared() + FRAME, 1),
        (declared(embedUrl="/video/123") + '<iframe src="/video/123?w=9" allowfullscreen>', 1),
        (declared(embedUrl="/video/123") + '<iframe src="/video/124" allowfullscreen>', 2),
        (declared(contentUrl="/a.mp4", thumbnailUrl=f"//i.ytimg.com/vi/{ID}/0.jpg") + FRAME, 1),
        ("".join(declared(contentUrl=url, duration="PT9S") for url in ("/a.mp4", "/b.mp4")), 1),
        ("".join(declared(contentUrl=url, image="/p.jpg") for url in ("/a.mp4", "/b.mp4")), 2),
        ("".join(f'<meta property="og:video" content="/{x}">' for x in ("a.mp4", "b.webm")), 1),
        ("".join(f'<meta property="og:video" content="/{x}">' for x in ("a.mp4", "b.mp4")), 2),
        (declared(contentUrl="/a.mp4") + declared(contentUrl="/b.mp4"), 2),
        ('<video src="/a.mp4" poster="/p.jpg"></video><video src="/b.mp4" poster="/p.jpg">', 2),
        ('<video src="/v.mp4?id=1"></video><video src="/v.mp4?id=2"></video>', 2),
        ('<video src="/v/360.mp4"></video><video src="/v/480.mp4"></video>', 2),
    ],
)
def test_merging(html, count):
    assert len(listed(html)) == len(videos(html)) == count


def test_requested_manifest_joins_the_blob_video():
    seen = Sighting(Syntax.NETWORK, raw={"contentUrl": "https://example.com/a.m3u8"})
    (video,) = videos('<video src="blob:https://example.com/1" poster="/p.jpg">', also=[seen])
    assert (video.files[0].url, len(video.sightings)) == ("https://example.com/a.m3u8", 2)


def test_several_videos_take_their_own_titles():
    html = f"""<h1>All</h1><h2>One</h2><iframe src="{YT}" title="YouTube video player"></iframe>
        <figure><video src="/b.mp4"></video><figcaption>Two</figcaption></figure>
        <div><video src="/c.mp4"></video><h3>Three</h3></div>"""
    assert [one.sightings[0].fields.values.title for one in videos(html)] == ["One", "Two", "Three"]


def test_corpus_scores_and_the_shortcut_loses_nothing(monkeypatch):
    folder = shared("corpus")
    judge, tally = runpy.run_path(str(folder / "score.py"))["judge"], Counter()
    for label in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
        page = gzip.decompress((folder / label["file"]).read_bytes())
        found = videos(page, label["url"])
        with monkeypatch.context() as patch:
            patch.setattr(markers_for(PROVIDERS), "match_everything", True)
            assert listed(page, url=label["url"]) == best_urls(found), label["file"]
        urls = [one.files[:1] + one.players[:1] for one in found if not one.ignored]
        judge(label, [{"content_loc": [one.url for one in pair]} for pair in urls], tally)
    assert tally["found"] / (tally["found"] + max(tally["false"], tally["missed"])) >= 0.95
