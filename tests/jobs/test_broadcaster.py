"""A broadcaster with rights in a spreadsheet, short nights, and a job that is evicted."""

from threading import Event

from lxml import etree

from tests.jobs import broadcaster
from tests.support.pages import contents, listed

EPISODES = 12
SETTINGS = 'out = "www"\nformat = ["sitemap", "mrss"]\nconcurrency = 1\n'


def evict_at(path, site, start):
    """Kill the job while it waits for `path`."""
    page, reached, killed = site.routes[path], Event(), Event()
    site[path] = lambda hit: (reached.set(), killed.wait(30), page)[-1]
    with start() as job:
        assert reached.wait(30)
        job.kill()
    killed.set()
    site[path] = page


def test_three_nights_cover_the_site_under_its_rights(vidmap, site, tmp_path):
    paths, www = broadcaster.build(site, EPISODES), tmp_path / "www"
    (tmp_path / "vidmap.toml").write_text(SETTINGS)
    (tmp_path / "rights.csv").write_text(broadcaster.RIGHTS, "cp1252", newline="\r\n")
    nightly = ("crawl", site.url, "--overrides", "rights.csv")

    assert "left for the next run" in vidmap(*nightly, "--max-pages", 5).stdout
    first_night = contents(www)
    assert 0 < len(listed(www)) < EPISODES / 2

    evict_at(paths[9], site, lambda: vidmap.start(*nightly))
    assert contents(www) == first_night

    vidmap(*nightly)
    episodes = listed(www, site.url)
    assert set(episodes) == set(paths) - {paths[1]}
    rights = [
        (v["restriction"], v["expiration_date"]) for v in episodes[paths[0]] + episodes[paths[2]]
    ]
    assert rights == [("DE AT CH", "2099-12-31"), ("DE", "2098-02-01")]
    streams = {each.get("url") for each in etree.parse(www / "video-feed.xml").iter("{*}content")}
    assert streams == {video["content_loc"] for (video,) in episodes.values()}
    assert "11 videos: 0 errors, 0 warnings" in vidmap("validate", "www/video-feed.xml").stdout

    expired = vidmap("inspect", site.url + paths[1]).stdout
    assert "Not listed: expired" in expired
    assert "allow DE AT CH  [override]" in expired
