"""Files that a page plays only after a password, and what may speak for them."""

import pytest

from tests.pipelines.selection.sites import clip, meta, post, video_object, videos_on

LOCKED = {
    "an attribute": '<div data-movie="/v/film.mp4" data-password="x"><button>Open</button></div>',
    "a hidden box": f'<div><input type="password"><div hidden>{clip("film")}</div></div>',
    "a paywall": f'<div class="members-only" style="display:none">{clip("film")}</div>',
    "a script": "<script>if (password === 'x') { player.src = '/v/film.mp4' }</script>",
    "a catalogue": '<div data-films=\'[{"video": "/v/film.mp4", "password": "x"}]\'></div>',
    "a call": "<button onclick=\"openPasswordBox('/v/film.mp4', 'Film')\">Open</button>",
    "one of two buttons": '<div data-movie="/v/film.mp4" data-password="x"></div>'
    "<button onclick=\"show('/v/film.mp4')\">Open</button>",
}
OPEN = {
    "a login form": f"<div><input type=email><input type=password><p hidden>{clip('film')}</div>",
    "a visible player": f'<div class="premium"><input type="password">{clip("film")}</div>',
    "an empty password": '<div data-movie="/v/film.mp4" data-password=""></div>',
    "another call": "<button onclick=\"unlockScroll(); show('/v/film.mp4')\">Open</button>",
}


@pytest.mark.parametrize("kind", LOCKED | OPEN)
def test_a_file_behind_a_password_is_not_listed(kind):
    page = post("The crossing", clip("trailer") + (LOCKED | OPEN)[kind], meta("og:image", "/a.png"))
    names = [video.content_loc.rpartition("/")[2] for video in videos_on(page)]
    assert names == (["trailer.mp4"] if kind in LOCKED else ["trailer.mp4", "film.mp4"])


@pytest.mark.parametrize("is_named", [False, True])
@pytest.mark.parametrize(
    "player",
    [
        f'<div class="members-only" hidden>{clip("film")}</div>',
        '<video autoplay muted loop src="/v/film.mp4" poster="/t/film.png"></video>',
    ],
    ids=["locked", "loop"],
)
def test_markup_speaks_only_for_a_file_that_it_names(player, is_named):
    url = {"contentUrl": "/v/film.mp4"} if is_named else {}
    head = video_object(name="The crossing", thumbnailUrl="/t/film.png", **url)
    assert len(videos_on(post("The crossing", player, head))) == is_named
