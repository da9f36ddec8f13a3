import os

import pytest

from crawler.config.load import load_options
from crawler.config.target import parse_target
from pipelines.errors import UsageError
from pipelines.patterns import Exclusions


@pytest.fixture(autouse=True)
def alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("VIDMAP_")]:
        monkeypatch.delenv(name)


def test_flag_beats_variable_beats_file(tmp_path, monkeypatch):
    (tmp_path / "vidmap.toml").write_text("rate = 1\nconcurrency = 1\nmax-pages = 1\nout = 'www'")
    monkeypatch.setenv("VIDMAP_RATE", "2")
    monkeypatch.setenv("VIDMAP_CONCURRENCY", "2")
    monkeypatch.setenv("VIDMAP_BIN", "someone else's")
    options = load_options("crawl", {"rate": 3, "gzip": None})
    assert (options.rate, options.concurrency, options.max_pages, options.out) == (3, 2, 1, "www")
    assert load_options("audit", {}).out is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_as_people_save_it(tmp_path, encoding):
    text = (
        'URL = "example.com"\r\n\r\nFormat = "Sitemap; MRSS"\r\nno_check = "yes"\r\n'
        'Max-Time = "1h 30min"\r\nexclude = "/café/"\r\nstate = "s.db"\r\n'
        '[headers]\r\nX-Key = "k"\r\n'
    )
    (tmp_path / "etc").mkdir()
    (tmp_path / "etc/site.toml").write_bytes(text.encode(encoding))
    options = load_options("crawl", {}, "etc/site.toml")
    assert (options.target, options.format, options.no_check) == (
        "example.com",
        ("sitemap", "mrss"),
        True,
    )
    assert (options.max_time, options.exclude, options.state) == (5400, ("/café/",), "etc/s.db")
    assert options.header == ("X-Key: k",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("concurency = 4", "Did you mean concurrency"),
        ("concurrency = 0", "concurrency"),
        ("rate = [1, 2]", "single value"),
        ("max_time = 'soon'", "length of time"),
        ("format = ['pdf']", "sitemap"),
        ("public_url = 'ftp://example.com'", "https://example.com"),
        ("out = C:\\www", "line 1"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "vidmap.toml").write_text(text)
    with pytest.raises(UsageError, match=message):
        load_options("crawl", {})


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com", "https://example.com/"),
        (" HTTP://WWW.Example.COM/Path ", "http://www.example.com/Path"),
        ("Bücher.example/straße", "https://xn--bcher-kva.example/stra%C3%9Fe"),
        ("localhost:8000", "https://localhost:8000/"),
        ("https://user:word@example.com:443#top", "https://example.com/"),
    ],
)
def test_targets_as_people_type_them(typed, url):
    assert parse_target(typed).url == url


@pytest.mark.parametrize(
    "typed", ["", "dist", "./example.com", "file:///etc", "ftp://u:word@x.com"]
)
def test_a_target_that_is_neither_site_nor_folder(typed):
    with pytest.raises(UsageError) as error:
        parse_target(typed)
    assert "word" not in str(error.value)


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("/tag/", "/tag/a", "/a/tag/"),
        ("/tag/*", "/tag/", "/tags"),
        ("*/print$", "/a/print", "/a/print/2"),
        ("?sort=", "/a?sort=1", "/sort=1"),
        ("https://staging.example.com/café", "/caf%C3%A9/1", "/cafe"),
        (r"/\d{4}/", "/news/2024/", "/news/24/"),
        ("^/(a|b)/", "/b/1", "/c/b/"),
    ],
)
def test_patterns(pattern, matched, unmatched):
    excluded = Exclusions([], [pattern])
    assert excluded(f"https://example.com{matched}")
    assert not excluded(f"https://example.com{unmatched}")


def test_an_option_for_one_file_refuses_a_second(vidmap):
    done = vidmap("export", "--state", "a.sqlite", "--state", "b.sqlite", status=2)
    assert "takes one path, not a.sqlite and b.sqlite" in done.stderr
