import json

import pytest

from tests.exporters.validate.samples import entry, index, urlset


@pytest.mark.parametrize("child", ["sitemap.xml?page=1", "blog/sitemap.xml"])
def test_a_saved_index_is_not_its_own_child(vidmap, tmp_path, child):
    (tmp_path / "sitemap.xml").write_text(index(f"https://example.com/{child}"))
    result = json.loads(vidmap("validate", "sitemap.xml", "--no-external", "--json").stdout)
    assert list(result["totals"]) == ["sitemap-not-checked"]


def test_an_address_without_a_scheme_falls_back_to_http(vidmap, site):
    site["/sitemap.xml"] = urlset(entry(loc=f"{site.url}/a"))
    assert "1 video: 0 errors" in vidmap("validate", f"{site.host}/sitemap.xml").stdout
