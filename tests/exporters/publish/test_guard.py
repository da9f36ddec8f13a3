"""What the guard refuses and what it lets through, from one night to the next."""

import re
from itertools import product
from pathlib import Path

import pytest

from tests.support.pages import (
    build,
    contents,
    gallery,
    json_ld,
    knots,
    page,
    show,
    sitemap_index,
    themed,
    urlset,
    video_page,
)
from tests.support.server import Answer, redirect

FILES = {
    "sitemap": "video-sitemap.xml",
    "mrss": "video-feed.xml",
    "jsonld": "video-markup.json",
    "jsonl": "videos.jsonl",
    "csv": "videos.csv",
}
NOINDEX = '<meta name="robots" content="noindex">'
DATED = '<meta property="article:published_time" content="2024-03-05T10:00:00Z">'
PORTS = ["Brest", "Cork", "Vigo", "Porto", "Bergen", "Kiel", "Hull", "Cadiz", "Riga", "Oban"]
WEATHERS = ["fog", "rain", "sleet", "sunshine", "hail", "drizzle"]


def emptied(numbers):
    """Watch pages that still load, and have lost their player."""
    return {f"/w/{number}": page("The film is gone.", f"Knot {number}") for number in numbers}


@pytest.fixture
def publish(runs, site):
    """Crawl a site of just these pages, on which any other answers 404, and give the report."""

    def run(pages, **options):
        show(site, pages)
        report = runs.crawl(**options)
        assert report and report.published, runs.error
        return report

    return run


@pytest.fixture
def refusal(runs, site, out):
    """Like `publish`, for a crawl that must replace nothing. It gives the message."""

    def run(pages, **options):
        show(site, pages)
        before = contents(out)
        assert not runs.crawl(**options) and runs.status == 3
        assert contents(out) == before
        return runs.error

    return run


@pytest.mark.parametrize(("before", "after"), [(40, 30), (5, 2), (3, 1), (8, 4), (20, 15)])
def test_a_small_loss_is_published(publish, before, after):
    publish(knots(range(before)))
    assert publish(knots(range(after))).removed == before - after


@pytest.mark.parametrize(("before", "after"), [(40, 29), (5, 1), (6, 1), (19, 14)])
def test_a_large_loss_is_refused_until_forced(publish, refusal, before, after):
    publish(knots(range(before)))
    for _ in range(2):
        assert re.search(rf"\b{before - after} of (the )?{before}\b", refusal(knots(range(after))))
    assert publish(knots(range(after)), force=True).listed_videos == after


def test_the_message_groups_the_causes(publish, refusal, site):
    publish(knots(range(20)))
    said = refusal(knots(range(5)) | knots(range(5, 10), head=NOINDEX))
    assert re.search(rf"10: [^;]*404[^;]*{site.url}/w/1\d.*5: [^;]*noindex", said, re.S)
    assert "--force" in said


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("gzip", [False, True])
def test_a_file_of_any_format_is_its_own_baseline(publish, refusal, runs, name, gzip):
    options = {"format": name, "gzip": gzip}
    publish(knots(range(8), head=DATED), **options)
    runs.lose_state()
    refusal(knots([0], head=DATED) | emptied(range(1, 8)), **options)
    report = publish(knots(range(8), head=DATED), **options)
    assert report.added == report.changed == report.removed == 0


def test_the_parts_of_an_index_are_read(publish, refusal, runs, site, out):
    for half, numbers in (("a", range(6)), ("b", range(6, 12))):
        publish(knots(numbers))
        (out / FILES["sitemap"]).rename(f"video-sitemap-{half}.xml")
        runs.lose_state()
    parts = [part.rename(out / part.name) for part in Path().glob("video-sitemap-*.xml")]
    (out / FILES["sitemap"]).write_text(sitemap_index(*(f"{site.url}/{p.name}" for p in parts)))
    refusal(knots(range(2)) | emptied(range(2, 12)))


@pytest.mark.parametrize("name", ["mrss", "csv"])
def test_a_file_of_another_format_is_no_baseline(publish, refusal, out, name):
    publish(knots(range(20)), format=name)
    before = (out / FILES[name]).read_bytes()
    assert publish(knots(range(5))).added == 5
    assert (out / FILES[name]).read_bytes() == before
    refusal(knots(range(5)), format=name)
    assert publish(knots(range(5))).removed == 0


def test_expiry_is_no_loss(publish, site):
    publish(knots(range(12)))
    expired = {
        f"/w/{n}": video_page(n, head=json_ld(contentUrl=f"/v/{n}.mp4", expires="2020-01-01"))
        for n in range(1, 12)
    }
    first = publish(knots([0]) | expired).changes["removed"][0]
    assert (first.loc, first.title) == (f"{site.url}/w/1", "Knot 1")
    assert "expir" in first.why


def test_nothing_is_never_published(publish, refusal):
    assert "No videos" in refusal({}, format=list(FILES))
    publish(knots(range(2)))
    assert "404" in refusal({}, force=True)


@pytest.mark.parametrize(
    "move",
    [
        lambda path, html: (f"/new{path}", html.replace("Knot", "Renamed")),
        lambda path, html: (path, html.replace("/v/", "https://cdn.example.net/")),
    ],
    ids=["page", "CDN"],
)
def test_a_move_is_a_change(publish, move):
    publish(knots(range(12)))
    report = publish(dict(move(*each) for each in knots(range(12)).items()))
    assert (report.added, report.changed, report.removed) == (0, 12, 0)


def test_a_move_to_www_is_a_change(publish, runs):
    publish(knots(range(12)), public_url="https://example.com")
    runs.lose_state()
    report = publish(knots(range(12)), public_url="https://www.example.com")
    assert (report.added, report.changed, report.removed) == (0, 12, 0)


def test_a_video_that_keeps_one_of_its_watch_pages_is_not_harmed(publish):
    def copies(languages):
        return {
            f"/{language}/knot": video_page(0)
            .replace('lang="en"', f'lang="{language}"')
            .replace("Knot 0", f"Knot in {language}")
            for language in languages
        }

    assert publish(copies(["en", "de", "fr", "es", "it", "nl", "sv"])).listed_videos == 7
    assert publish(copies(["en"])).listed_videos == 1


def test_copies_may_name_their_canonical_pages(publish, runs):
    def printable(is_canonical):
        return {
            f"/print/{n}": video_page(
                n, f"<p>Sheet {n}.</p>", f'<link rel="canonical" href="/w/{n}">' * is_canonical
            ).replace("<title>", "<title>Print ")
            for n in range(6)
        }

    assert publish(knots(range(6)) | printable(False)).listed_pages == 12
    publish(knots(range(6)) | printable(True))
    assert runs.listed().keys() == knots(range(6)).keys()


def test_a_video_that_becomes_furniture_elsewhere_is_not_harmed(publish, runs):
    def diary(with_trailer):
        trailer = '<video controls src="/v/0.mp4" poster="/t/0.png"></video>'
        return {
            f"/diary/{port}-{weather}": page(
                f"<p>We made {port} in {weather}, and lay there a night.</p>" * 14
                + trailer * (number < with_trailer),
                f"{port} in {weather}",
            )
            for number, (port, weather) in enumerate(product(PORTS, WEATHERS))
        }

    assert publish(knots(range(5)) | diary(6)).listed_videos > 5
    publish(knots(range(5)) | diary(14))
    assert runs.listed().keys() >= knots(range(5)).keys()


def test_one_video_on_every_page_does_not_replace_their_own(publish, refusal):
    publish(knots(range(12)))
    refusal({f"/w/{n}": video_page(n).replace(f"/{n}.", "/promo.") for n in range(12)})


def test_another_sites_files_are_kept(publish, refusal):
    publish(knots([7]), public_url="https://example.org", state="other.sqlite")
    assert "example.org" in refusal(knots(range(3)))
    assert publish(knots(range(3)), force=True).written


def test_a_truncated_file_is_guarded_as_far_as_it_goes(publish, refusal, runs, out):
    publish(knots(range(20)))
    runs.lose_state()
    whole = (sitemap := out / FILES["sitemap"]).read_bytes()
    sitemap.write_bytes(whole[:-1000])
    refusal(knots(range(2)))
    publish(knots(range(20)))
    assert sitemap.read_bytes() == whole


@pytest.mark.parametrize("junk", [b"", b"<html>Oops", b"\x1f\x8b\xff", b"a,b\n\xff,2\n", b"[1]"])
def test_an_unreadable_file_is_replaced(publish, runs, junk):
    publish(knots(range(2), head=DATED))
    for name, file in FILES.items():
        Path(name).mkdir()
        Path(name, file).write_bytes(junk)
        assert runs.export(name, format=name).added == 2


def test_the_record_stands_in_for_an_unreadable_file(publish, refusal, out):
    publish(knots(range(12)))
    (out / FILES["sitemap"]).write_text("Oops")
    refusal(knots(range(2)))


def test_a_loss_counts_once_however_many_files_are_written(publish, out):
    publish(knots(range(16)), format=["sitemap", "mrss"])
    sitemap = out / FILES["sitemap"]
    sitemap.write_bytes(sitemap.read_bytes()[:-20])
    assert publish(knots(range(13)), format=["sitemap", "mrss"]).removed == 3


@pytest.mark.parametrize(("before", "after"), [(5, 2), (3, 1), (8, 4)])
def test_a_small_site_is_protected_from_losses_without_proof(publish, refusal, before, after):
    publish(knots(range(before)))
    refusal(knots(range(after)) | emptied(range(after, before)))


@pytest.mark.parametrize(
    ("before", "lost", "is_clear"),
    [(2, 1, False), (3, 1, False), (7, 2, True), (8, 2, False), (12, 3, False), (12, 4, True)],
)
def test_clearly_fewer_is_over_a_quarter_and_at_least_two(publish, refusal, before, lost, is_clear):
    publish(knots(range(before)))
    (refusal if is_clear else publish)(knots(range(before)) | emptied(range(lost)))


@pytest.mark.parametrize("leave", [emptied, lambda numbers: {}], ids=["emptied", "deleted"])
def test_new_videos_make_up_for_harmed_ones(publish, refusal, leave):
    publish(knots(range(20)))
    refusal(knots(range(10, 23)) | leave(range(10)))
    report = publish(knots(range(10, 26)) | leave(range(10)))
    assert (report.added, report.removed) == (6, 10)


def test_a_site_may_replace_all_its_videos_overnight(publish, runs):
    publish(knots(range(9)))
    publish(knots(range(20, 29)))
    assert runs.listed().keys() == knots(range(20, 29)).keys()


def test_slices_add_up_against_the_best_of_the_week(publish, refusal, pass_days):
    publish(knots(range(12)))
    for pages in (knots(range(16)), knots(range(16)) | emptied(range(3))):
        pass_days(1)
        publish(pages)
    pass_days(1)
    refusal(knots(range(16)) | emptied(range(5)))
    pass_days(7)
    assert publish(knots(range(16)) | emptied(range(5))).removed == 2


def test_what_was_forced_is_never_held_against_a_later_run(publish, refusal, runs):
    publish(knots(range(20)))
    refusal(knots(range(20)) | emptied(range(10)))
    publish(knots(range(20)) | emptied(range(10)), force=True)
    assert runs.export()
    publish(knots(range(20)) | emptied(range(10)))
    publish(knots(range(20)) | emptied(range(12)))
    refusal(knots(range(20)) | emptied(range(14)))


def test_force_settles_an_outage_that_lasts(publish, refusal, runs):
    closed = dict.fromkeys(knots(range(5)), Answer("", 403))
    publish(knots(range(11)))
    refusal(knots(range(11)) | closed)
    publish(knots(range(11)) | closed, force=True)
    publish(knots(range(12)) | closed)
    assert "/w/11" in runs.listed()
    refusal(dict.fromkeys(knots(range(12)), Answer("", 403)))


@pytest.mark.parametrize("flag", [{"exclude": "/w/1"}, {"include": "/w/2"}], ids=str)
def test_what_a_new_pattern_removes_is_harm(publish, refusal, flag):
    publish(knots(range(22)))
    refusal(knots(range(22)), **flag)
    publish(knots(range(22)), force=True, **flag)
    assert publish(knots(range(22)), **flag).removed == 0


def test_an_exclusion_in_a_file_is_deliberate(publish):
    Path("rights.csv").write_text("page,exclude\n/w/0,yes\n")
    Path("vidmap.toml").write_text('overrides = "rights.csv"\n')
    publish(knots(range(20)))
    Path("vidmap.toml").write_text('overrides = "rights.csv"\nexclude = ["/w/1"]\n')
    assert publish(knots(range(20))).removed == 11
    Path("rights.csv").write_text("page,exclude\n" + "".join(f"/w/{n},yes\n" for n in range(8)))
    assert publish(knots(range(20))).listed_videos == 2


@pytest.mark.parametrize("status", [404, 410])
def test_a_redirect_to_an_error_page_is_a_deletion(publish, runs, status):
    publish(knots(range(8)))
    publish(knots(range(8)) | {"/w/3": redirect("/sorry", 302), "/sorry": Answer("", status)})
    assert "/w/3" not in runs.listed()


@pytest.mark.parametrize(
    "wall",
    [
        "<html><title>Zugriff verweigert</title><body><h2>Vorgang 77-41</h2></body></html>",
        "<html><body><pre>upstream pool is draining</pre></body></html>",
    ],
    ids=["firewall", "proxy"],
)
def test_a_page_without_the_template_proves_nothing(publish, runs, wall):
    pages = {path: themed(html) for path, html in knots(range(9)).items()}
    publish(pages)
    assert publish(pages | {"/w/4": wall}).removed == 0
    publish(pages | {"/w/4": themed(emptied([4])["/w/4"])})
    assert "/w/4" not in runs.listed()


def test_a_record_that_was_never_deployed_is_dropped(runs, site):
    def crawl(count):
        return runs.crawl_folder(build(Path("dist"), knots(range(count))), **options)

    options = {"public_url": site.url, "no_external": False}
    assert crawl(9)
    site["/video-sitemap.xml"] = Path("dist/video-sitemap.xml").read_bytes()
    assert crawl(17).added == 8
    assert crawl(9).removed == 0
    assert not crawl(2) and runs.status == 3


@pytest.mark.parametrize("where", ["live", "at the destination"])
def test_another_tools_dead_entries_are_no_loss(publish, refusal, runs, site, out, where):
    publish(knots(range(15)), state="other.sqlite")
    sitemap = out / FILES["sitemap"]
    # Without its comment, the file does not show that vidmap wrote it.
    sitemap.write_text(theirs := re.sub(r"<!--.*?-->", "", sitemap.read_text(), flags=re.S))
    live = {}
    if where == "live":
        sitemap.unlink()
        live = {"/video-sitemap.xml": theirs}
    refusal(knots(range(2)) | emptied(range(2, 7)) | live)
    assert publish(knots(range(7)) | live).listed_videos == 7


def test_a_live_sitemap_that_gives_no_answer_refuses_only_as_the_sole_baseline(publish, refusal):
    pages = knots(range(3)) | {"/video-sitemap.xml": Answer("", 502)}
    refusal(pages)
    publish(pages, force=True)
    publish(pages)


def test_a_merged_file_may_lose_its_last_video(publish, site):
    theirs = urlset(f"{site.url}/", f"{site.url}/w/0")
    Path("sitemap.xml").write_text(theirs)
    publish(knots([0]), merge_into="sitemap.xml")
    assert "Knot 0" in Path("sitemap.xml").read_text()
    assert publish({"/w/0": Answer("", 410)}, merge_into="sitemap.xml").removed == 1
    assert "Knot 0" not in (merged := Path("sitemap.xml").read_text())
    assert f"<loc>{site.url}/w/0</loc>" in merged


def test_a_page_may_change_its_videos_for_others(publish):
    publish({"/all": gallery(range(10))})
    assert publish({"/all": gallery(range(8, 18))}).written


def test_videos_pushed_onto_lists_are_worse(publish, refusal):
    lists = {f"/tag/{n}": gallery(range(n, 12, 3), f"Tag {n}") for n in range(3)}
    publish(knots(range(12)))
    refusal(lists)
    assert publish(lists, force=True).listed_videos == 12
    assert publish(knots(range(12))).listed_pages == 12


@pytest.mark.parametrize(
    ("own", "shared"),
    [
        (r"(?<!about )Knot \d+", "Rope {}"),
        (r"All about Knot \d+", "The best {} on the web"),
        (r"/t/\d+", "/{}"),
    ],
    ids=["title", "description", "thumbnail"],
)
def test_values_that_become_boilerplate_are_worse(publish, refusal, own, shared):
    def alike(word):
        pages = knots(range(8)).items()
        return {path: re.sub(own, shared.format(word), html) for path, html in pages}

    publish(knots(range(8)))
    refusal(alike("shop"))
    publish(alike("shop"), force=True)
    publish(alike("store"))


def test_each_video_of_a_gallery_that_closes_has_the_reason(publish):
    publish(knots(["a"]) | {"/all": gallery(range(50))})
    report = publish(knots(["a"]) | {"/all": gallery(range(50), head=NOINDEX)}, force=True)
    assert ["noindex" in each.why for each in report.changes["removed"]] == [True] * 50


def test_a_few_deletions_neither_add_to_other_harm_nor_excuse_it(publish, refusal):
    publish(knots(range(12)))
    refusal(knots(range(6)) | emptied(range(6, 10)))
    assert publish(knots(range(8)) | emptied(range(8, 10))).removed == 4
