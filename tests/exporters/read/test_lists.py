"""Lists of pages as other tools export them."""

import gzip
import io

import pytest

from exporters.read.any_sitemap import NotASitemap, read_sitemap
from pipelines.user_files import content_of
from tests.support.files import saved, xlsx, zipped
from tests.support.pages import urlset

A, B = "https://knots.example/a", "https://knots.example/b"


@pytest.fixture
def read(tmp_path):
    def run(content):
        data = content_of(saved(tmp_path / "list", content))
        return sorted(entry.loc for entry in read_sitemap(io.BytesIO(data)))

    return run


LISTS = {
    "zip": zipped({"a.csv": f"Address,Code\n{A},200\n", "b.txt": B, "chart.csv": "Day,Hits\n1,2"}),
    "folder": {"a.txt": A.encode("utf-16"), "in/b.zip": zipped({"b.txt": B})},
    "sitemaps in a folder": {"a.xml": urlset(A), "b.xml.gz": gzip.compress(urlset(B).encode())},
    "a sitemap beside a list": zipped(
        {"a.xml": urlset(A), "b.txt": B, "robots.txt": "User-agent: *"}
    ),
    "players first": f"Video link,Where\n{A}/embed,{A}\n{B}/embed,{B}\n",
    "links": xlsx([["Title", "Views"], ["Bowline", 3], ["Reef", 4]], links={"A2": A, "A3": B}),
    "files first": f"Poster,File,Where\n{A}.jpg,{A}.mp4,{A}\n{B}.jpg,{B}.mp4,{B}\n",
    "old encoding": f"URL;Titre\n{A};Très facile à réaliser\n{B};Été\n".encode("cp1252"),
}


@pytest.mark.parametrize("case", LISTS)
def test_the_pages_are_found(read, case):
    assert read(LISTS[case]) == [A, B]


def test_paths_and_urls_without_a_scheme_count(read):
    assert read(f"{A}\n/b\nknots.example/c\n") == ["//knots.example/c", "/b", A]
    assert read("127.0.0.1:8000/d\n") == ["//127.0.0.1:8000/d"]


WRONG_KINDS = {
    "JSON": '[\n"https://knots.example/a",\n"/b"\n]',
    "a PDF": zipped({"a.txt": A, "export.xls": "%PDF-1.7"}),
}


@pytest.mark.parametrize("kind", WRONG_KINDS)
def test_another_kind_of_file_is_named(read, kind):
    with pytest.raises(NotASitemap, match=kind):
        read(WRONG_KINDS[kind])
