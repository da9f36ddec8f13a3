from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.errors import UsageError
from pipelines.model.video import UrlKind, Video
from pipelines.urls import parameters
from pipelines.urls.identity import keys_of, locate
from pipelines.urls.providers import BUILT_IN, Providers
from tests.pipelines.urls.examples import EXAMPLES, H32, UUID, YT

PROVIDERS = Providers()


@pytest.mark.parametrize("provider", BUILT_IN, ids=lambda provider: provider.name)
def test_each_row_matches_its_examples_and_no_others(provider):
    video_id, good, bad = EXAMPLES[provider.name]
    assert good and bad
    for url in good:
        place = locate(f"https://{url}", PROVIDERS)
        assert (place.provider, place.id) == (provider.name, video_id), url
        assert not place.url or locate(place.url, PROVIDERS).key == place.key, url
    assert [url for url in bad if locate(f"https://{url}", PROVIDERS).provider] == []


@pytest.mark.parametrize(
    ("written", "listed"),
    [
        (f"www.youtube-nocookie.com/embed/{YT}?rel=0", f"www.youtube-nocookie.com/embed/{YT}"),
        ("vimeo.com/12345/0a1b2c3d4e", "player.vimeo.com/video/12345?h=0a1b2c3d4e"),
        ("player.vimeo.com/video/12345?badge=0&h=0a", "player.vimeo.com/video/12345?h=0a"),
        ("example.org/a.mp4?b=1&a=%2f", "example.org/a.mp4?b=1&a=%2f"),
        ("tiktok.com/embed/v2/7000000000?lang=de", "www.tiktok.com/player/v1/7000000000"),
    ],
)
def test_listed_url(written, listed):
    assert locate(f"https://{written}", PROVIDERS).url == f"https://{listed}"


def test_identity_ignores_scheme_and_signature_but_not_the_rest_of_the_query():
    signed = locate("http://example.org/a.mp4?id=1&Expires=1700000000&Signature=x", PROVIDERS)
    assert signed.signed
    assert keys_of(Video(content_loc="https://example.org/a.mp4?id=1"), PROVIDERS) == [signed.key]
    assert locate("https://example.org/a.mp4?id=2", PROVIDERS).key != signed.key


def test_user_adds_a_provider_and_changes_an_endpoint():
    own = {"hosts": "tv.example.org", "embeds": r"^/e/(?P<id>\d+)"}
    providers = Providers({"acme": own, "youtube": {"oembed": "http://127.0.0.1:9/o"}})
    assert locate("https://tv.example.org/e/7", providers).key == "acme:7"
    assert locate(f"https://youtu.be/{YT}", providers).oembed.startswith(
        "http://127.0.0.1:9/o?url="
    )
    assert providers.user_endpoints == ("http://127.0.0.1:9/o",)


@pytest.mark.parametrize(
    ("tables", "hint"),
    [
        ({"youtube": {"oembd": "x"}}, "Did you mean oembed"),
        ({"yotube": {"oembed": "http://a/"}}, "Did you mean youtube"),
        ({"acme": {"embeds": "("}}, "not a regular expression"),
        ({"acme": {"embeds": "a"}}, "needs a group"),
    ],
)
def test_bad_settings_name_the_cause(tables, hint):
    with pytest.raises(UsageError, match=hint):
        Providers(tables)


@given(st.sampled_from(PROVIDERS.hosts), st.text())
def test_any_path_is_located(host, path):
    assert locate(f"https://{host}/{path}", PROVIDERS).kind in UrlKind


ASKED = {
    f"youtube-nocookie.com/embed/{YT}": f"www.youtube.com/watch?v={YT}",
    "player.vimeo.com/video/123?h=0a": "vimeo.com/123/0a",
    "fast.wistia.net/embed/iframe/ab12cd34ef": "fast.wistia.com/embed/iframe/ab12cd34ef",
    f"tube.example.org/videos/embed/{UUID}": f"tube.example.org/videos/watch/{UUID}",
    "odysee.com/$/embed/@a:1/clip:2": "odysee.com/@a:1/clip:2",
    "odysee.com/%24/embed/%40a%3A1%2Fclip%3A2?r=x": "odysee.com/@a:1/clip:2",
    "odysee.com/$/embed/clip/0a1b": "odysee.com/clip:0a1b",
    f"rutube.ru/play/embed/{H32}/": f"rutube.ru/video/{H32}/",
    f"rutube.ru/play/embed/{H32}?p=k": f"rutube.ru/video/private/{H32}/?p=k",
    "rutube.ru/play/embed/1234567": None,
}


@pytest.mark.parametrize(("player", "subject"), ASKED.items())
def test_oembed_is_asked_about_the_form_that_the_host_accepts(player, subject):
    lookup = locate(f"https://{player}", PROVIDERS).oembed
    assert (lookup and unquote(parameters(lookup)["url"]).removeprefix("https://")) == subject


@pytest.mark.parametrize(
    ("url", "kind"),
    [
        ("video.ted.com/talks/podcast/Knots_2010.mp4", UrlKind.FILE),
        ("archive.org/embed/an_item/knots.mp4", UrlKind.PLAYER),
        ("example.org/wiki/Datei:Knoten.webm", UrlKind.NOTHING),
        ("example.org/v/10:30.webm", UrlKind.FILE),
    ],
)
def test_what_only_looks_like_a_file_or_a_watch_page(url, kind):
    assert locate(f"https://{url}", PROVIDERS).kind == kind
