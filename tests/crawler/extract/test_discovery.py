import base64
import gzip
import json
import runpy
from collections import Counter
from pathlib import Path

import pytest

from crawler.extract.document.markers import markers_for
from pipelines.model.sighting import MARK, Sighting, Syntax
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


@pytest.mark.parametrize("before", ['title="<b>"', "title='<i x=\"\">'", 'title="a<b"', "\n"])
def test_a_marker_is_traced_to_its_own_element(before):
    assert listed(f'{LINKS}<x-clip {before} data-src="{YT}"></x-clip>') == [YT]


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
        ('<meta property="og:video" content="/a.mp4">' + FRAME, 1),
        (declared(embedUrl=f"https://youtu.be/{ID}\nWatch") + FRAME, 1),
        (declared(embedUrl=f"https://youtu.be/{ID}Watch") + FRAME, 1),
        ('<meta property="og:video" content="//vimeo.com/12345\n2"><p data-vimeo-id="12345">', 1),
        (declared(contentUrl="/a.mp4 and more") + '<video src="/a.mp4"></video>', 1),
        ('<video src="/a.mp4?t=1790000001"></video><video src="/a.mp4?t=1790000002"></video>', 1),
        ('<video src="/play.mp4?token=a"></video><video src="/play.mp4?token=b"></video>', 2),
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


def test_a_preview_never_becomes_the_film():
    preview = '<video muted loop poster="/p.jpg" src="/clips/a_preview.mp4"></video>'
    (video,) = videos(declared(embedUrl=YT, thumbnailUrl="/p.jpg") + preview)
    assert (video.files, video.keys) == ([], [f"youtube:{ID}"])


def test_a_file_name_is_no_source():
    (video,) = videos('<video controls data-original="Knots.mp4"><source src="/a.mp4"></video>')
    assert [one.url for one in video.files] == ["https://example.com/a.mp4"]


def test_a_video_is_no_thumbnail():
    (video,) = videos(declared(embedUrl=YT, thumbnailUrl=["https://vimeo.com/1234", "/p.jpg"]))
    fields = video.sightings[0].fields
    assert (fields.thumbnails, len(fields.rejected)) == (["https://example.com/p.jpg"], 1)


@pytest.mark.parametrize("picture", ['{url: "/p.jpg", width: 640}', '["/p.jpg"]', '"/p.jpg"'])
def test_a_picture_in_data_may_be_an_object(picture):
    (video,) = videos(f'<script>player.setup({{thumb: {picture}, file: "/a.mp4"}})</script>')
    assert video.sightings[0].fields.thumbnails == ["https://example.com/p.jpg"]


def streamed(*rows, size=17):
    """React Server Components' data, cut into chunks."""
    text = "".join(rows)
    chunks = (json.dumps(text[start : start + size]) for start in range(0, len(text), size))
    return "".join(f"<script>self.__next_f.push([1,{chunk}])</script>" for chunk in chunks)


def component(**properties):
    return ["$", "$L7", None, properties]


def test_a_client_only_player_is_found_beside_a_rendered_one():
    player = component(url="/b.mp4", light="/b.jpg", title="$undefined")
    teaser = component(href="/other", children=component(src="/c.mp4", poster="/c.jpg"))
    rows = ("1:T3,é\n", f"2:{json.dumps([player, teaser])}\n")
    found = videos(FRAME + streamed(*rows))
    assert best_urls(found) == [YT, "https://example.com/b.mp4"]
    assert found[1].sightings[0].raw.keys() == {"contentUrl", "thumbnailUrl"}


def test_streamed_components_are_players_unless_they_are_links():
    urls = [f"https://vimeo.com/1234{number}" for number in range(6)]
    html = f'<a href="{urls[0]}">Watch</a>' + streamed(json.dumps([component(url=x) for x in urls]))
    assert [url[-1] for url in listed(html)] == list("12345")


def test_markup_in_a_streamed_text_is_read():
    assert listed(streamed(f"a:T{len(FRAME):x},{FRAME}", 'b:["$","p",null,{}]\n')) == [YT]


def test_injected_markup_is_no_source():
    own = {"@type": "VideoObject", "name": "Old", "contentUrl": "/gone.mp4"} | MARK
    script = ["$", "script", None, {"dangerouslySetInnerHTML": {"__html": json.dumps(own)}}]
    html = declared(**own) + streamed(f"1:{json.dumps(script)}\n")
    assert videos(html + f"<script>video = {json.dumps(own)}</script>") == []
    assert read(html + FRAME).facts.injected == [{"name": "Old", "contentUrl": "/gone.mp4"}]


def test_items_share_what_they_refer_to():
    item = '<p itemscope itemref="r" itemtype="VideoObject"><link itemprop="contentUrl" href="{}">'
    html = item.format("/a.mp4") + "</p>" + item.format("/b.mp4") + "</p>"
    found = videos(html + '<div id="r"><meta itemprop="duration" content="PT9S"></div>')
    assert [one.sightings[0].fields.values.duration for one in found] == [9, 9]


def test_properties_that_are_not_read_are_kept():
    (video,) = videos(declared(contentUrl="/a.mp4", inLanguage="de", author={"logo": "/l.png"}))
    assert video.sightings[0].unread == {"inLanguage": "de", "author": {"logo": "/l.png"}}


def test_requested_manifest_joins_the_blob_video():
    seen = Sighting(Syntax.NETWORK, raw={"contentUrl": "https://example.com/a.m3u8"})
    (video,) = videos('<video src="blob:https://example.com/1" poster="/p.jpg">', also=[seen])
    assert (video.files[0].url, len(video.sightings)) == ("https://example.com/a.m3u8", 2)


def test_several_videos_take_their_own_titles():
    html = f"""<h1>All</h1><h2>One</h2><iframe src="{YT}" title="YouTube video player"></iframe>
        <figure><video src="/b.mp4"></video><figcaption>Two</figcaption></figure>
        <div><video src="/c.mp4"></video><h3>Three</h3></div>"""
    assert [one.cards[0].titles[0] for one in videos(html)] == ["One", "Two", "Three"]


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
