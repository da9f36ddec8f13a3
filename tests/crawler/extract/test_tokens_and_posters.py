"""What a host's embed code says beyond the video's id."""

from urllib.parse import quote

import pytest

import vidmap
from tests.support.pages import page

TOKEN = "eyJhbGciOiJSUzI1NiJ9.eyJleHAiOjIwMDAwMDAwMDB9.c2lnbmVk"
POSTER = "https://knots.example/posters/reef.jpg?w=1280"
CHOSEN = quote(POSTER, safe="")
MUX, STILL = (
    "https://player.mux.com/Ab01Cd02Ef03",
    "https://image.mux.com/Ab01Cd02Ef03/thumbnail.webp",
)
CLOUDFLARE = f"https://customer-ab12.cloudflarestream.com/{TOKEN}/iframe"
BUNNY = "https://iframe.mediadelivery.net/embed/12/0a1b2c3d-1111-2222-3333-444455556666"
API_VIDEO = "https://embed.api.video/vod/viAb12Cd34Ef56Gh78Ij90Kl"
WISTIA = "https://fast.wistia.net/embed/iframe/abc123def4"


def iframe(url):
    return f'<iframe src="{url}"></iframe>'


# The embed code, the player that is listed, and the thumbnail.
EMBEDS = {
    "mux, with a token for the video only": (
        f'<mux-player playback-id="Ab01Cd02Ef03" playback-token="{TOKEN}"></mux-player>',
        f"{MUX}?playback-token={TOKEN}",
        None,
    ),
    "mux, with both tokens": (
        iframe(f"{MUX}?thumbnail-token={TOKEN}&muted=1&playback-token={TOKEN}"),
        f"{MUX}?thumbnail-token={TOKEN}&playback-token={TOKEN}",
        f"{STILL}?token={TOKEN}",
    ),
    "cloudflare": (iframe(f"{CLOUDFLARE}?poster={CHOSEN}"), CLOUDFLARE, POSTER),
    "bunny": (
        iframe(f"{BUNNY}?token=0a1b&expires=2000000000&autoplay=false"),
        f"{BUNNY}?token=0a1b&expires=2000000000",
        None,
    ),
    "mux, with the token in the id": (
        f'<mux-video playback-id="Ab01Cd02Ef03?token={TOKEN}"></mux-video>',
        f"{MUX}?playback-token={TOKEN}",
        None,
    ),
    "mux, with a chosen moment": (
        '<mux-player playback-id="Ab01Cd02Ef03" thumbnail-time="7.5"></mux-player>',
        MUX,
        f"{STILL}?time=7.5",
    ),
    "cloudflare's element": (
        f'<stream src="{TOKEN}" poster="{POSTER}" controls></stream>',
        f"https://iframe.videodelivery.net/{TOKEN}",
        POSTER,
    ),
    "bunny's watch page": (
        iframe(f"{BUNNY.replace('embed', 'play')}?token=0a1b&expires=2000000000"),
        f"{BUNNY}?token=0a1b&expires=2000000000",
        None,
    ),
    "a lone token": (
        iframe(f"{API_VIDEO}?token=0a1b&thumbnail={CHOSEN}"),
        f"{API_VIDEO}?token=0a1b",
        POSTER,
    ),
    "wistia": (iframe(f"{WISTIA}?stillUrl={CHOSEN}"), WISTIA, POSTER),
}


@pytest.mark.parametrize("case", EMBEDS)
def test_tokens_and_the_owners_poster_are_kept(case):
    embed, *expected = EMBEDS[case]
    [video] = vidmap.extract(page(embed), "https://knots.example/a")
    assert [video.player_loc, video.thumbnail_loc] == expected
