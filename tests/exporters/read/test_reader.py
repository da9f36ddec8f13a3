import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exporters.formats import sitemap
from exporters.read.any_sitemap import Child, NotASitemap, SitemapError, read_sitemap
from exporters.xmlio.xml_reading import CHUNK_BYTES, MAX_ELEMENT_BYTES, TooLarge
from pipelines.model.video import Entry

A, B = "https://example.com/é?a=1&b=2", "https://example.com/b"
NAMESPACE = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
ESCAPED = A.replace("&", "&amp;")
URLSET = (
    f'<?xml version="1.0" encoding="UTF-8"?>\n<urlset {NAMESPACE}>\n'
    f"<url><loc>{ESCAPED}</loc></url>\n<url><loc>\n {B} </loc></url>\n</urlset>"
)
SPELLINGS = {
    "plain": URLSET.encode(),
    "gzip": gzip.compress(URLSET.encode()),
    "gzip twice": gzip.compress(gzip.compress(URLSET.encode())),
    "gzip in members": gzip.compress(URLSET[:9].encode()) + gzip.compress(URLSET[9:].encode()),
    "BOM and blank lines": f"\ufeff\r\n\n  {URLSET}".encode(),
    "UTF-16": URLSET.encode("utf-16"),
    "Latin-1": URLSET.replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "no namespace": URLSET.replace(NAMESPACE, "").encode(),
    "old namespace": URLSET.replace("0.9", "0.84").encode(),
    "undeclared prefix": URLSET.replace("</url>", "<x:y/></url>").encode(),
    "prefix": URLSET.replace("<url", "<s:url").replace("</url", "</s:url")
    .replace("xmlns", "xmlns:s").encode(),
    "CDATA": URLSET.replace(ESCAPED, f"<![CDATA[{A}]]>").encode(),
    "bare ampersand": URLSET.replace("&amp;", "&").encode(),
    "HTML entity": URLSET.replace("é", "&eacute;").encode(),
    "control code": URLSET.replace("é", "\x08é").encode(),
    "comment": URLSET.replace("<urlset", "<!-- <html> --><?style a?><urlset").encode(),
    "text": f"\ufeffMy pages\r\n{A}\r\n\r\n {B}".encode(),
    "comment first": f"<!-- cached -->\n{URLSET}".encode(),
    "PHP warning": f"<br />\n<b>Warning</b>: x is not set<br />\n{URLSET}".encode(),
    "plain warning": f"Deprecated: x in sitemap.php\n{URLSET}".encode(),
    "quoted list": f'"Address"\r\n"{A}"\r\n"{B}"\r\n'.encode(),
    "crawler's export": f'"Internal - HTML"\n"Address","Title"\n"{A}","A, b"\n"{B}",""\n'.encode(),
    "later column": f"Title;Image;Page URL\nA;{B}.png;{A}\nB;;{B}\n".encode("utf-8-sig"),
    "other language": f"Adresse,Status\n{A},200\n{B},200\n".encode(),
    "tabs": f"{A}\t200\n{B}\t200\n".encode("utf-16"),
    "no header": f"{A},Title A\r\n{B},Title B\r\n".encode(),
    "UTF-16 text": f"{A}\n{B}\n".encode("utf-16"),
    "RSS": f"""<rss><channel><link>https://example.com/</link><image><url>x</url></image>
        <item><link>{ESCAPED}</link></item><item><guid>{B}</guid></item></channel></rss>""".encode(),
    "Atom": f"""<feed xmlns="http://www.w3.org/2005/Atom"><link href="https://example.com/"/>
        <entry><link rel="edit" href="x"/><link href="{ESCAPED}"/></entry>
        <entry><link rel="alternate" href="{B}"/></entry></feed>""".encode(),
}  # fmt: skip


def read(data, **options):
    return list(read_sitemap(io.BytesIO(data), **options))


def read_until_fault(data, **options):
    found = []
    with pytest.raises(SitemapError) as fault:
        found.extend(read_sitemap(io.BytesIO(data), **options))
    return [entry.loc for entry in found], fault.value


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_pages(spelling):
    assert read(SPELLINGS[spelling]) == [Entry(A, []), Entry(B, [])]


def locs(text, **options):
    return [entry.loc for entry in read(text.encode(), **options)]


def test_commas_belong_to_the_urls_of_a_list():
    urls = [f"{B},1,a.html", f"{B},2,b.html"]
    assert locs("\n".join(urls)) == locs("\n".join(["URL", *urls])) == urls
    assert locs(f"{A},200\n{B},200\n", name="crawl.csv") == [A, B]


def test_a_table_may_hold_paths():
    assert locs("Page path,Views\n/a,5\n/b,1\nTotal,6\n") == ["/a", "/b"]


def test_a_long_export_is_read_whole():
    rows = "".join(f'{B}/{number},"One,\ntwo"\n' for number in range(5000))
    assert len(locs(f"Address,Title\n{rows}")) == 5000


def test_a_workbook_gives_its_pages():
    book = openpyxl.Workbook()
    for row in (["Status", "Address"], [200, A], [200, B]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue()) == [Entry(A, []), Entry(B, [])]


def test_an_index_gives_its_children():
    index = f"<sitemapindex><sitemap><loc>{B}</loc><lastmod>2024-01-02</lastmod></sitemap>"
    assert read(f"{index}</sitemapindex>".encode()) == [Child(B, "2024-01-02")]


def test_repeated_elements_are_not_lost_on_read():
    data = f"""<urlset {NAMESPACE} xmlns:v="http://www.google.com/schemas/sitemap-video/1.1"><url>
        <loc>{B}</loc><lastmod>2024-01-02</lastmod>
        <v:video><v:title>Bowline</v:title><v:tag>rope</v:tag><v:tag>sail</v:tag></v:video>
        <v:video><v:title>Reef knot</v:title><v:tag>rope</v:tag></v:video>
        </url></urlset>""".encode()
    [entry] = read(data)
    assert [video.tag for video in entry.videos] == [("rope", "sail"), ("rope",)]
    assert read((sitemap.head(B) + sitemap.render(entry) + sitemap.TAIL).encode()) == [entry]
    assert read(data, with_videos=False) == [Entry(B, [], "2024-01-02")]


def test_a_group_of_renditions_is_one_video_and_a_picture_is_none():
    [entry] = read(
        f"""<rss xmlns:media="http://search.yahoo.com/mrss/"><channel><item>
        <title>Post</title><link>{B}</link><pubDate>Tue, 05 Mar 2024 10:00:00 +0100</pubDate>
        <media:content url="{B}.jpg" medium="image"/><media:thumbnail url="{B}.png"/>
        <media:title>Bowline</media:title>
        <media:group><media:content url="{B}-low.mp4"/>
        <media:content url="{B}.mp4" isDefault="true" duration="61.2"/></media:group>
        </item></channel></rss>""".encode()
    )
    [video] = entry.videos
    assert (video.title, video.content_loc, video.duration) == ("Bowline", f"{B}.mp4", 61)
    assert video.thumbnail_loc == f"{B}.png"
    assert entry.lastmod == video.publication_date == "2024-03-05T10:00:00+01:00"


@pytest.mark.parametrize("data", [b"", b"<!doctype html><html><p>Hi", b"Not found", b'{"a": 1}'])
def test_other_files_are_not_sitemaps(data):
    assert isinstance(read_until_fault(data)[1], NotASitemap)


def test_a_truncated_file_gives_its_whole_entries_and_then_says_so():
    locs, fault = read_until_fault(URLSET.encode()[:-30])
    assert (locs, fault.line) == ([A], 5)


def test_a_fault_has_its_line_in_the_file():
    locs, fault = read_until_fault(b"\n\n" + URLSET.replace("</urlset>", "</set>").encode())
    assert (locs, fault.line) == ([A, B], 8)


def test_truncated_gzip_is_not_taken_for_the_whole():
    locs, fault = read_until_fault(SPELLINGS["gzip"][:-6])
    assert locs == [A, B]
    assert "gzip" in fault.cause


def test_size_limits_stop_a_bomb():
    bomb = gzip.compress(b"<urlset>" + b"<padding-padding/>" * (MAX_ELEMENT_BYTES // 16), 1)
    assert "1,000,000" in read_until_fault(bomb, limit=10**6)[1].cause
    assert isinstance(read_until_fault(bomb)[1], TooLarge)


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "secret").write_text("secret")
    doctype = f'<!DOCTYPE urlset [<!ENTITY a SYSTEM "{tmp_path}/secret"><!ENTITY b "boom">]>'
    data = f"{doctype}<urlset><url><loc>{B}&a;&b;</loc></url></urlset>"
    locs, fault = read_until_fault(data.encode())
    assert locs == [f"{B}&a;&b;"]
    assert "declares entities" in fault.cause


def test_repairs_hold_across_chunks():
    urls = f"<url><loc><![CDATA[{A}>&]]></loc></url><url><loc>{ESCAPED}&</loc></url>"
    for shift in range(len(urls) + 10):
        data = f"<urlset>{' ' * (CHUNK_BYTES - shift)}{urls}</urlset>".encode()
        assert [entry.loc for entry in read(data)] == [f"{A}>&", f"{A}&"]


@given(st.sampled_from(list(SPELLINGS.values())), st.integers(0, 300), st.binary(max_size=6))
def test_damage_gives_pages_or_a_sitemap_error(data, position, junk):
    try:
        assert all(record.loc for record in read(data[:position] + junk + data[position + 3 :]))
    except SitemapError as error:
        assert error.cause
