import pytest

from pipelines.urls.sections import pattern_of, section_of, series_of


@pytest.mark.parametrize(
    ("path", "section", "pattern", "series"),
    [
        ("/", "/", "/*", "/"),
        ("/?p=12", "/", "/*?p", "/?p=*"),
        ("/about/", "/*", "/*", "/about/"),
        ("/w/a/", "/w/*", "/w/*", "/w/a/"),
        ("/2024/03/knots/", "/*", "/*/*/*", "/*/*/knots/"),
        (
            "/shop/rope/red/thin?z=1&a=/b",
            "/shop/*",
            "/shop/rope/*/*?a&z",
            "/shop/rope/red/thin?z=*&a=/b",
        ),
        (
            "/de/blog/2024/knots-3?page=2",
            "/de/blog/*",
            "/de/blog/*/*?page",
            "/de/blog/*/knots*?page=*",
        ),
        ("/pt-BR/tv/news/a", "/pt-BR/tv/*", "/pt-BR/tv/news/*", "/pt-BR/tv/news/a"),
    ],
)
def test_the_three_widths(path, section, pattern, series):
    url = f"https://knots.example{path}"
    assert (section_of(url), pattern_of(url), series_of(url)) == (section, pattern, series)
