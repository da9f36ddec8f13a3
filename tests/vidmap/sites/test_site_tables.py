import os
import tomllib

import pytest

from crawler.config.sites import load, load_one
from pipelines.errors import UsageError
from tests.support.pages import add_videos
from vidmap.sites.language_tables import tables_to_add

A = '[[site]]\nname = "a"\ntarget = "a.example"\nout = "a"\n'
B = '[[site]]\nname = "b-2"\ntarget = "b.example"\nout = "b"\n'


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("VIDMAP_")]:
        monkeypatch.delenv(name)
    return (tmp_path / "vidmap.toml").write_text


def test_flag_beats_own_variable_beats_variable_beats_table_beats_top(write, monkeypatch):
    write(f"rate = 1\ntimeout = 1\nmax_pages = 1\n{A}rate = 2\ntimeout = 2\n{B}")
    monkeypatch.setenv("VIDMAP_TIMEOUT", "3")
    monkeypatch.setenv("VIDMAP_SITE_B_2_TIMEOUT", "4")
    monkeypatch.setenv("VIDMAP_SITE_B_2_MAX_PAGES", "4")
    monkeypatch.setenv("VIDMAP_SITE_A_AUTH", "ann:sesame")
    found = load("crawl", {"max_pages": 5}, None).chosen.values()
    assert [(x.rate, x.timeout, x.max_pages, x.auth) for x in found] == [
        (2, 3, 5, "ann:sesame"),
        (1, 4, 5, None),
    ]


def test_a_target_uses_only_the_top_of_the_file(write):
    write(f"rate = 1\n{A}auth = 'ann:sesame'\n{B}")
    options = load("crawl", {"target": "c.example"}, None)
    assert (options.target, options.rate, options.auth, options.out) == ("c.example", 1, None, None)


def test_one_chosen_site_may_take_the_general_credentials(write, monkeypatch):
    write(A + B)
    monkeypatch.setenv("VIDMAP_AUTH", "ann:sesame")
    assert load_one("crawl", {"site": "a"}, None).auth == "ann:sesame"
    with pytest.raises(UsageError, match="VIDMAP_SITE_A_AUTH"):
        load("crawl", {}, None)


def test_only_sites_that_share_a_host_get_new_states(write):
    write(A + B + '[[site]]\nname = "c"\ntarget = "www.b.example/de/"\nout = "c"')
    a, b, c = (each.state for each in load("crawl", {}, None).chosen.values())
    assert a is None and b.endswith("b.example@b-2.sqlite") and c.endswith("b.example@c.sqlite")
    assert load_one("why", {"site": ("c",)}, None).state == c


def test_a_sites_selector_knows_its_line(write):
    write(f"{A}[[site.selector]]\ntitle = 'h1'\n{B}[[site.selector]]\ntitle = 'h2'")
    found = load("crawl", {}, None).chosen.values()
    assert [each.selector[0]["line"]["title"] for each in found] == [6, 12]


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        ("site = 'a.example'", {}, r"write each site as \[\[site\]\]"),
        ("[[site]]\ntarget = 'a.example'", {}, "a name"),
        ("[[site]]\nname = 'a'", {}, "needs a target"),
        (f"target = 'c.example'\n{A}", {}, "move the target"),
        (A + A, {}, "repeats"),
        (B + B.replace("b-2", "B_2"), {}, "repeats"),
        *(
            (A.replace('name = "a"', f'name = "{name}"'), {}, "safe folder name")
            for name in ("", "..", "a/b", "a b", "-a", "nul", "index.html", "a\\n")
        ),
        (A + B + "rat = 1", {}, "site 'b-2'.*Did you mean rate"),
        (A + B.replace('"b"', '"./x/../a/"'), {}, "own out"),
        (A + B.replace('"b"', '"a"'), {"site": "a"}, "own out"),
        (A + B, {"out": "both"}, "own out"),
        (A + B, {"state": "both"}, "own state"),
        (f"merge_into = 'sitemap.xml'\n{A}{B}", {}, "own merge_into"),
        (f"cookie = 'id=sesame'\n{A}{B}", {"site": "a"}, "cookie belongs to one site"),
        (f"sitemap = 'https://a.example/map.xml'\n{A}{B}", {}, "sitemap belongs to one site"),
        (f"sitemap = 'urls.txt'\n{A}{B}", {}, "sitemap belongs to one site"),
        (f"sitemap = '/map.xml?token=sesame'\n{A}{B}", {}, "sitemap belongs to one site"),
        (A + B, {"header": "X-Key: sesame"}, "header belongs to one site"),
        (A + B, {"site": "c"}, "The sites are a, b-2"),
        (A + B, {"site": "a", "target": "c.example"}, "not both"),
        ("", {"site": "a"}, "needs a settings file"),
        (A + B, {}, "Name one site"),
    ],
)
def test_wrong_settings(write, text, given, message):
    write(text)
    with pytest.raises(UsageError, match=message) as caught:
        load_one("crawl", given, None)
    assert "sesame" not in str(caught.value)


@pytest.mark.parametrize("variable", ["VIDMAP_SITE_C_AUTH", "VIDMAP_SITE_A_AUHT"])
def test_a_mistyped_variable_is_refused(write, monkeypatch, variable):
    write(A + B)
    monkeypatch.setenv(variable, "ann:sesame")
    with pytest.raises(UsageError, match=variable):
        load("crawl", {}, None)


def test_the_tables_to_add_are_valid_settings(write):
    lines = list(tables_to_add(["de.a.example", "www.b.example:8080"], also="https://a.example/"))
    write(text := "\n".join(lines[2:]))
    assert len(tomllib.loads(text)["site"]) == 3
    assert list(load("audit", {}, None).chosen) == ["a-example", "de-a-example", "b-example-8080"]


def test_a_site_keeps_its_state_when_a_second_joins_its_host(write, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "vidmap").mkdir()
    (tmp_path / "vidmap/a.example.sqlite").touch()
    write(A + '[[site]]\nname = "de"\ntarget = "a.example/de/"\nout = "de"')
    first, second = (each.state for each in load("crawl", {}, None).chosen.values())
    assert first is None and second.endswith("a.example@de.sqlite")


def test_naming_the_target_does_not_pass_for_deleting_its_tables_lines(write, vidmap, site):
    add_videos(site, 4)
    top = "no_check = true\nno_external = true\n"
    write(f'{top}[[site]]\nname = "a"\ntarget = "{site.url}"\nout = "a"\nexclude = "/w/0"')
    vidmap("crawl")
    assert "--exclude /w/0" in vidmap("crawl", site.url, "-o", "a", status=3).stderr
