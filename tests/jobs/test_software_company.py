"""A script-built site, crawled on staging and listed under its production address."""

from tests.jobs import software
from tests.support.pages import contents, listed


def test_staging_gives_the_production_sitemap(vidmap, site, tmp_path):
    (tmp_path / "vidmap.toml").write_text(software.build(site))
    command = ("crawl", site.url, "--public-url", software.PRODUCTION, "--no-external", "-o", "out")
    login = {"VIDMAP_AUTH": software.LOGIN}
    assert "pass --staging" in vidmap(*command, env=login, status=3).stderr
    assert "--render auto" in vidmap(*command, "--staging", env=login, status=3).stderr

    done = vidmap(*command, "--staging", "--render", "auto", env=login)
    assert f"Crawling a copy of {software.PRODUCTION}" in done.stderr
    players = {
        path: [(video["title"], video["player_loc"]) for video in videos]
        for path, videos in listed(tmp_path / "out", software.PRODUCTION).items()
    }
    assert players == {
        "/tour": [("Ledgerly tour", "https://fast.wistia.net/embed/iframe/k3x9q2m7ab")],
        "/customers/acme": [
            ("Acme's story", "https://player.vimeo.com/video/812345678?h=9f8e7d6c5b")
        ],
    }
    assert not any(site.host.encode() in text for text in contents(tmp_path / "out").values())
    assert not any(b"s3cret" in text for text in contents(tmp_path).values())
    hero = vidmap("why", site.url).stdout
    assert f"{software.PRODUCTION}/: Not listed: decoration. It is a background loop." in hero
