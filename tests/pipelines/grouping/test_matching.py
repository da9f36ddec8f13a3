import pytest

from tests.crawler.extract.reading import listed


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (("tide-high", "tide-low"), 2),
        (("episode-240", "episode-360"), 2),
        (("tour-desktop", "tour-mobile"), 1),
    ],
)
def test_posters_tell_videos_from_renditions(names, count):
    players = (f'<video controls src="/{name}.mp4" poster="/{name}.jpg"></video>' for name in names)
    assert len(listed("".join(players))) == count
