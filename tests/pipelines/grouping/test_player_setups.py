"""Players as their libraries and hosts set them up, from the page to its entry."""

import json
from html import escape

import pytest

from tests.crawler.extract.reading import videos
from tests.pipelines.selection.sites import listed, meta, post, videos_on
from tests.pipelines.urls.examples import UUID, YT
from tests.pipelines.world import SITE

# An empty player, the script that feeds it, and the file that it plays.
SETUPS = {
    "video.js": (
        '<video id="p" class="video-js" controls poster="/t/a.png"></video>',
        "videojs('p').src({type: 'application/x-mpegURL', src: '@'});",
        "/v/a.m3u8",
    ),
    "video.js element": (
        '<video-js id="p" controls poster="/t/a.png"></video-js>',
        "var player = videojs('p'); player.src('@');",
        "/v/a.mp4",
    ),
    "dash.js": (
        '<video id="p" controls poster="/t/a.png"></video>',
        "var url = '@'; dashjs.MediaPlayer().create().initialize(p, url, true);",
        "/v/a.mpd",
    ),
    "dash.js, inline": (
        '<video id="p" controls poster="/t/a.png"></video>',
        "player.initialize(document.querySelector('#p'), '@', true);",
        "/v/a.mpd",
    ),
    "plyr": (
        '<video id="p" playsinline controls data-poster="/t/a.png"></video>',
        "new Plyr('#p').source = {type: 'video', sources: [{src: '@', type: 'video/mp4'}]};",
        "/v/a.mp4",
    ),
    "shaka": (
        '<video id="p" poster="/t/a.png" controls autoplay></video>',
        "const manifestUri = '@'; new shaka.Player(p).load(manifestUri);",
        "/v/a.mpd",
    ),
}


def data(name, **values):
    return f'data-{name}="{escape(json.dumps(values))}"'


def shown(body):
    return videos_on(post("Firing", body, meta("og:image", f"{SITE}/page.png")))


@pytest.mark.parametrize("library", SETUPS)
def test_a_player_and_the_script_that_feeds_it_are_one_video(library):
    player, script, file = SETUPS[library]
    [video] = videos(f"{player}<script>{script.replace('@', file)}</script>")
    assert [one.url for one in video.files] == [SITE + file]
    assert [url for one in video.sightings for url in one.fields.thumbnails] == [f"{SITE}/t/a.png"]


def test_a_script_is_paired_with_neither_of_two_empty_players():
    player, script, file = SETUPS["plyr"]
    other = '<video controls poster="/t/b.png"></video>'
    [video] = shown(f"{other}{player}<script>{script.replace('@', file)}</script>")
    assert video.thumbnail_loc != f"{SITE}/t/b.png"


@pytest.mark.parametrize(("controls", "count"), [(False, 0), (True, 1)])
@pytest.mark.parametrize("where", ["player", "settings"])
def test_a_silent_loop_is_decoration_wherever_its_settings_stand(where, controls, count):
    settings = data("options", autoplay=True, loop=True, muted=True, controls=controls)
    player = f"<video muted loop autoplay {'controls' * controls}></video>"
    rest = f">{player}" if where == "player" else f" {settings}>"
    assert len(shown(f'<div data-video-src="/v/flames.mp4"{rest}</div>')) == count


def test_squarespace_gives_a_thumbnail():
    stem = f"https://video.squarespace-cdn.com/content/v1/5f00aa/{UUID}"
    [video] = shown(f"<div {data('config-video', alexandriaUrl=stem + '/{variant}')}></div>")
    assert video.content_loc == f"{stem}/playlist.m3u8"
    assert video.thumbnail_loc == f"{stem}/thumbnail"


CLOUD = "https://res.cloudinary.com/studio/video/upload"


@pytest.mark.parametrize(
    ("poster", "thumbnail"),
    [
        ("", "firing.jpg"),
        ("w_640,f_webp/firing.mp4", "w_640,f_webp/firing.mp4"),
        ("w_640/firing.mp4", "firing.jpg"),
    ],
)
def test_cloudinary_urls_are_told_apart_by_their_form(poster, thumbnail):
    poster = poster and f'poster="{CLOUD}/{poster}"'
    [video] = shown(f'<video controls {poster} src="{CLOUD}/q_auto/firing"></video>')
    assert video.thumbnail_loc == f"{CLOUD}/{thumbnail}"


def test_open_edx_lists_the_stream_of_normal_speed():
    streams = f"0.75:SlowSlow_01,1.00:{YT},1.50:FastFast_01"
    settings = data("metadata", streams=streams, ytApiUrl="https://www.youtube.com/iframe_api")
    [video] = shown(f'<div class="video" {settings}></div>')
    assert video.player_loc == f"https://www.youtube.com/embed/{YT}"


def test_a_video_host_outweighs_a_word_in_the_path():
    url = "https://video.studio.example/embed/map"
    iframe = f'<iframe src="{url}" width="1280" height="720" allowfullscreen></iframe>'
    assert [video.player_loc for video in shown(iframe)] == [url]


def test_files_that_differ_only_by_a_token_are_the_videos_of_their_pages():
    pages = {
        f"/class/{n}": post(
            f"Evening {n}",
            f'<video controls><source src="/evening.webm?token=k{n}x9"></video>',
            meta("og:image", f"{SITE}/t/{n}.png"),
        )
        for n in range(15)
    }
    assert listed(pages).keys() == pages.keys()
