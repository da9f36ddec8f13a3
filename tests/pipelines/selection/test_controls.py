"""The words of a player's controls, as a browser leaves them in the page, describe no video."""

import pytest

from tests.pipelines.selection.sites import post
from tests.pipelines.selection.test_themes import FILMS, SAID, words

VIDEO = '<video src="/v/{n}.mp4" poster="/t/{n}.png"></video>'
BAR = '<div class="bar"><div role="slider"></div><span>Time left 0:00</span></div>'
PLAYERS = {
    "named box": f'<div class="video-js">{VIDEO}<div>The player is loading.</div>{BAR}</div>',
    "info panel": f'<div class="some-player"><div>{VIDEO}</div>{BAR}'
    '<div><div class="info-title">Player version</div></div></div>',
    "range": f'<div><div>{VIDEO}</div><div><input type="range"><span>Speed is normal.</span></div>'
    "</div>",
    "volume": f'<div>{VIDEO}<div><div class="volume-bar"></div><div>Captions off</div></div></div>',
    "a host's player": '<div class="video-js" data-youtube-id="Kn0t_x9Qw0{n}"><div></div>'
    f"<div>The player is loading.</div>{BAR}</div>",
    "its script": f'<div id="p{{n}}"><div class="some-player">{VIDEO}{BAR}</div></div>'
    '<script>new Player({{url: "/v/{n}.mp4"}})</script>',
}


@pytest.mark.parametrize("player", PLAYERS)
def test_one_video(player):
    body = f"{PLAYERS[player].format(n=1)}<p>{SAID}</p>"
    assert words(post("Firing", body)) == [("Firing", SAID)]


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize(
    "layout",
    [
        "<h2>{name}</h2>{player}<p>{text}</p>",
        '<div class="card">{player}<h3>{name}</h3><p>{text}</p></div>',
    ],
    ids=["sections", "cards"],
)
def test_several_videos(player, layout):
    body = "".join(
        layout.format(name=name, text=text, player=PLAYERS[player].format(n=n))
        for n, (name, text) in enumerate(FILMS)
    )
    assert words(post("Throwing", body)) == FILMS


def test_an_authors_words_in_the_players_box_are_kept():
    body = "".join(
        f'<div class="player">{VIDEO.format(n=n)}{BAR}<h3>{name}</h3><p class="a">{text}</p></div>'
        for n, (name, text) in enumerate(FILMS)
    )
    assert words(post("Throwing", body)) == FILMS
