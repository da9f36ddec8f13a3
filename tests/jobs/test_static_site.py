"""A build folder in CI, with one forgotten poster."""

from tests.jobs import static_site
from tests.support.pages import listed


def test_the_job_names_the_file_and_the_fix_adds_one_entry(vidmap, tmp_path):
    dist = tmp_path / "dist"
    static_site.build(dist, forgotten="ramen")
    job = ("crawl", "dist", "--public-url", static_site.PUBLIC, "-o", "dist", "--fail-on", "error")

    failure = vidmap(*job, "--no-external", status=1).stdout
    assert "dist/recipes/ramen/index.html: Nothing on the page gives a thumbnail" in failure
    assert "Fix: Add a poster attribute" in failure
    before = (dist / "video-sitemap.xml").read_text().split("<url>")

    static_site.write_recipe(dist, "ramen")
    assert "1 added, 0 changed, 0 removed" in vidmap(*job, "--no-external").stdout
    after = (dist / "video-sitemap.xml").read_text().split("<url>")
    assert [entry for entry in after if "ramen" not in entry] == before
    assert len(listed(dist)) == len(static_site.RECIPES)
