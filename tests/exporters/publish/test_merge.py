import gzip
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exporters.publish.publisher import claim
from exporters.xmlio import namespaces
from pipelines.errors import RefusedError, RunError
from tests.exporters.samples import (
    SITE,
    entries,
    entry,
    plan,
    read,
    read_set,
    run,
    served_at,
    snapshot,
    tree,
)
from tests.support.pages import knots, show
from tests.support.reference import official_schema

IMAGES = 'xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"'
IMAGE = f"<image:image><image:loc>{SITE}é.jpg</image:loc></image:image>"
THEIR_VIDEO = (
    f'<v:video xmlns:v="{namespaces.VIDEO}"><v:thumbnail_loc>{SITE}a.jpg</v:thumbnail_loc>'
    f"<v:title>Theirs</v:title><v:description/><v:content_loc>{SITE}a.mp4</v:content_loc></v:video>"
)


def url(number, extra=""):
    return f"\n\t<url><loc>{entry(number).loc}</loc><priority>0.5</priority>{extra}</url>"


def urlset(*urls):
    return (
        "<?xml version='1.0' encoding='UTF-8'?>\n<?xml-stylesheet href='a.xsl'?><!-- theirs -->\n"
        f"<urlset xmlns='{namespaces.SITEMAP}' {IMAGES} >{''.join(urls)}\n</urlset>\n"
    )


def index(*names):
    items = "".join(f"\n<sitemap><loc>{SITE}{name}</loc></sitemap>" for name in names)
    return f'<sitemapindex xmlns="{namespaces.SITEMAP}">{items}\n</sitemapindex>'


def with_videos(path):
    return [page for page in read_set(path) if page.videos]


@pytest.fixture
def target(tmp_path):
    return tmp_path / "sitemap.xml"


def merge(listed, target, **options):
    result = run(listed, target.parent, merge_into=target, **options)
    once = snapshot(target.parent)
    assert not run(listed, target.parent, merge_into=target, **options).written
    assert snapshot(target.parent) == once
    return result


def test_videos_are_added_and_every_other_byte_is_kept(target):
    hreflang = '<x:link xmlns:x="http://www.w3.org/1999/xhtml" hreflang="de" href="a>b"/>'
    original = urlset(url(9), "<!-- note -->", url(1, IMAGE + hreflang), url(0))
    target.write_text(original)
    result = merge(entries(3), target, formats=["sitemap", "csv"])
    assert [page.videos for page in read(target)] == [[], *(entry(n).videos for n in (1, 0, 2))]
    ours = r"(?s)\n<!-- vidmap: page.*?</url>|\n<!-- vidmap.*?-->"
    ours += r'|\n  <video:video>.*?</video:video>| xmlns:video=".*?"'
    assert re.sub(ours, "", target.read_text()) == original
    assert set(snapshot(target.parent)) == {"sitemap.xml", "videos.csv"}
    assert served_at(result) == f"{SITE}sitemap.xml"


def test_only_what_vidmap_put_in_is_taken_out(target):
    target.write_text(urlset(url(0, THEIR_VIDEO + IMAGE), url(1), url(9, THEIR_VIDEO)))
    merge(entries(3), target)
    merge([entry(0, title="New")], target)
    titles = {page.loc[-1]: [video.title for video in page.videos] for page in read(target)}
    assert titles == {"0": ["New"], "1": [], "9": ["Theirs"]}
    official_schema().assertValid(tree(target))


SPELLINGS = {
    "prefixed": re.sub(r"<(/?)(url|loc|priority)", r"<\1s:\2", urlset(url(0)))
    .replace("xmlns=", "xmlns:s=")
    .encode(),
    "own video prefix": urlset(url(0)).replace(IMAGES, f'xmlns:v="{namespaces.VIDEO}"').encode(),
    "prefix taken": urlset(url(0)).replace("xmlns:image", "xmlns:video").encode(),
    "empty": f'<urlset xmlns="{namespaces.SITEMAP}"/>'.encode(),
    "Windows": urlset(url(0)).replace("\n", "\r\n").encode("utf-8-sig"),
    "Latin-1": urlset(url(0, IMAGE)).replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "CDATA": urlset(f"<url><loc> <![CDATA[{entry(0).loc}]]>\n</loc></url>").encode(),
    "upper-case host": urlset(url(0)).replace("example.com/w", "EXAMPLE.com:443/w").encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_any_spelling_stays_valid(target, spelling):
    target.write_bytes(SPELLINGS[spelling])
    listed = entries(2, title="Nœud <video:title> ☃")
    merge(listed, target)
    assert [page.videos for page in read(target)] == [page.videos for page in listed]
    official_schema().assertValid(tree(target))


def test_an_index_gets_videos_in_its_children_and_a_part_for_the_rest(target, caplog):
    folder = target.parent
    target.write_text(index("maps/a.xml", "b.xml.gz", "list.txt", "dynamic.xml", "../outside.xml"))
    (folder / "maps").mkdir()
    (folder / "maps/a.xml").write_text(urlset(url(0)))
    (folder / "b.xml.gz").write_bytes(gzip.compress(urlset(url(1)).encode()))
    (folder / "list.txt").write_text(SITE)
    merge(entries(4), target)
    assert read(folder / "maps/a.xml") + read(folder / "b.xml.gz") == entries(2)
    assert tree(folder / "b.xml.gz").tag.endswith("urlset")
    assert read(folder / read(target)[-1].loc.removeprefix(SITE)) == entries(4)[2:]
    assert "dynamic.xml is not beside its index" in caplog.text
    merge(entries(2), target)
    assert len(read(target)) == len(snapshot(folder)) + 1 == 5


def test_an_index_lists_only_urlsets(target):
    target.write_text(index("sitemap.xml", "nested.xml", "a.xml"))
    target.with_name("nested.xml").write_text(index("a.xml", "b.xml", "sitemap.xml"))
    target.with_name("a.xml").write_text(urlset(url(0)))
    target.with_name("b.xml").write_text(urlset(url(1)))
    merge(entries(2), target)
    assert [child.loc for child in read(target)] == [f"{SITE}a.xml", f"{SITE}b.xml"]
    assert with_videos(target) == entries(2)


def test_an_index_shows_where_its_folder_is_served(target):
    target.write_text(index("seo/a.xml"))
    target.with_name("a.xml").write_text(urlset(url(0)))
    assert served_at(merge(entries(2), target)) == f"{SITE}seo/sitemap.xml"
    assert read(target)[1].loc.startswith(f"{SITE}seo/sitemap-videos-")


NUMBERS = st.lists(st.integers(0, 11), min_size=1, unique=True).map(sorted)


@settings(max_examples=25)
@given(NUMBERS, NUMBERS, NUMBERS)
def test_what_a_child_has_no_room_for_goes_to_parts(tmp_path_factory, theirs, earlier, later):
    target = tmp_path_factory.mktemp("merge") / "sitemap.xml"
    target.write_text(index("a.xml"))
    target.with_name("a.xml").write_text(urlset(*map(url, theirs)))
    for numbers in (earlier, later):
        merge(list(map(entry, numbers)), target, max_bytes=2000)
        found = sorted(with_videos(target), key=lambda page: page.loc)
        assert found == list(map(entry, numbers))
        assert max(map(len, snapshot(target.parent).values())) <= 2000


@pytest.mark.parametrize("limit", [{"max_urls": 4}, {"max_bytes": 1000}])
def test_a_urlset_without_room_is_untouched(target, limit):
    target.write_text(original := urlset(url(0), url(9)))
    with pytest.raises(RefusedError, match="would pass the limit"):
        merge(entries(4), target, **limit)
    assert target.read_text() == original


def test_the_guard_applies(target, runs, site):
    target.write_text(urlset(f"<url><loc>{site.url}/</loc></url>"))
    show(site, knots(range(20)))
    assert runs.crawl(merge_into=target).added == 20
    before = target.read_bytes()
    for left in (3, 0):
        show(site, knots(range(left)))
        runs.crawl(merge_into=target)
        assert runs.status == 3 and "vanished" in runs.error
    assert target.read_bytes() == before


def test_only_vidmaps_own_videos_count_as_changes(target, runs, site):
    target.write_text(urlset(url(9, THEIR_VIDEO)).replace(SITE, f"{site.url}/"))
    show(site, knots(range(3)))
    runs.crawl(merge_into=target)
    show(site, {"/w/0": knots([0])["/w/0"].replace("Knot 0", "Bowline")})
    runs.lose_state()
    result = runs.crawl(merge_into=target)
    assert (result.added, result.changed, result.removed) == (0, 1, 2)


def test_another_sites_sitemap_is_untouched(target, runs, site):
    target.write_text(original := urlset(url(0)))
    show(site, knots(range(2)))
    runs.crawl(merge_into=target)
    assert runs.status == 3 and "another site" in runs.error
    assert target.read_text() == original


@pytest.mark.parametrize("name", ["sitemap.xml", "child.xml"])
@pytest.mark.parametrize(
    "content",
    [
        urlset(url(0))[:-9].encode(),
        urlset(url(0, "&")).encode(),
        urlset(url(0)).encode("utf-16"),
        gzip.compress(urlset(url(0)).encode())[:-9],
        b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset/>',
        b"<html></html>",
        b"",
    ],
    ids=["truncated", "ampersand", "UTF-16", "gzip", "DTD", "HTML", "empty"],
)
def test_a_malformed_file_is_refused_early_and_untouched(target, name, content):
    target.write_text(index("child.xml"))
    target.with_name(name).write_bytes(content)
    before = snapshot(target.parent)
    with pytest.raises(RunError, match=name), claim(plan(target.parent, merge_into=target), "run"):
        pass
    with pytest.raises(RunError, match="untouched"):
        merge(entries(1), target)
    assert snapshot(target.parent) == before


def test_a_missing_file_is_refused_early(target):
    with (
        pytest.raises(RunError, match="no such file"),
        claim(plan(target.parent, merge_into=target), "run"),
    ):
        pass


def test_a_file_below_the_output_folder_is_served_below_it(tmp_path):
    target = tmp_path / "seo/sitemap.xml"
    target.parent.mkdir()
    target.write_text(urlset(url(0)))
    assert served_at(run(entries(1), tmp_path, merge_into=target)) == f"{SITE}seo/sitemap.xml"
