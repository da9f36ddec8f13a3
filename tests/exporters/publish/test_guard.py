"""What the guard refuses and what it lets through, from one night to the next."""

import re
from pathlib import Path

import pytest

from tests.support.pages import (
    contents,
    gallery,
    json_ld,
    knots,
    page,
    show,
    sitemap_index,
    video_page,
)

FILES = {
    "sitemap": "video-sitemap.xml",
    "mrss": "video-feed.xml",
    "jsonld": "video-markup.json",
    "jsonl": "videos.jsonl",
    "csv": "videos.csv",
}
NOINDEX = '<meta name="robots" content="noindex">'
DATED = '<meta property="article:published_time" content="2024-03-05T10:00:00Z">'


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
        assert f"{before - after} of the {before}" in refusal(knots(range(after)))
    assert publish(knots(range(after)), force=True).listed_videos == after


def test_the_message_groups_the_causes(publish, refusal, site):
    publish(knots(range(20)))
    said = refusal(knots(range(5)) | knots(range(5, 10), head=NOINDEX))
    assert re.search(rf"10: [^;]*404[^;]*{site.url}/w/1\d.*5: [^;]*noindex", said, re.S)
    assert "--force" in said


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("gzip", [False, True])
def test_any_published_file_is_a_witness(publish, refusal, runs, name, gzip):
    publish(knots(range(8), head=DATED), format=name, gzip=gzip)
    runs.lose_state()
    refusal(knots(range(1), head=DATED), gzip=not gzip)
    report = publish(knots(range(8), head=DATED), gzip=not gzip)
    assert report.added == report.changed == report.removed == 0


def test_the_parts_of_an_index_are_read(publish, refusal, runs, site, out):
    for half, numbers in (("a", range(6)), ("b", range(6, 12))):
        publish(knots(numbers))
        (out / FILES["sitemap"]).rename(f"video-sitemap-{half}.xml")
        runs.lose_state()
    parts = [part.rename(out / part.name) for part in Path().glob("video-sitemap-*.xml")]
    (out / FILES["sitemap"]).write_text(sitemap_index(*(f"{site.url}/{p.name}" for p in parts)))
    assert "10 of the 12" in refusal(knots(range(2)) | emptied(range(2, 12)))


def test_a_format_that_is_no_longer_written_does_not_block_for_ever(publish):
    publish(knots(range(20)), format="csv")
    publish(knots(range(5)), force=True)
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


def test_a_video_that_stays_on_one_page_has_still_left_the_others(publish, refusal):
    def copies(languages):
        return {
            f"/{language}/knot": video_page(0)
            .replace('lang="en"', f'lang="{language}"')
            .replace("Knot 0", f"Knot in {language}")
            for language in languages
        }

    assert publish(copies(["en", "de", "fr", "es", "it", "nl", "sv"])).listed_videos == 7
    assert "6 of the 7" in refusal(copies(["en"]))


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


def test_another_format_stands_in_for_an_unreadable_one(publish, refusal, runs, out, caplog):
    publish(knots(range(12)), format=["sitemap", "jsonl"])
    runs.lose_state()
    (out / FILES["sitemap"]).write_text("Oops")
    refusal(knots(range(2)))
    assert "could not be read" in caplog.text


def test_a_loss_counts_once_however_many_files_witness_it(publish, out):
    publish(knots(range(16)), format=["sitemap", "mrss"])
    sitemap = out / FILES["sitemap"]
    sitemap.write_bytes(sitemap.read_bytes()[:-20])
    assert publish(knots(range(13)), format=["sitemap", "mrss"]).removed == 3


@pytest.mark.parametrize(("before", "after"), [(5, 2), (3, 1), (8, 4)])
def test_a_small_site_is_protected_from_losses_without_proof(publish, refusal, before, after):
    publish(knots(range(before)))
    refusal(knots(range(after)) | emptied(range(after, before)))


def test_new_videos_make_up_for_deleted_ones_but_not_for_lost_ones(publish, refusal):
    publish(knots(range(20)))
    refusal(knots(range(6, 26)) | emptied(range(6)))
    refusal(knots(range(20, 40)))
    assert publish(knots(range(6, 26))).added == 6


def test_a_page_may_change_its_videos_for_others(publish):
    publish({"/all": gallery(range(10))})
    assert publish({"/all": gallery(range(8, 18))}).written


def test_videos_pushed_onto_lists_are_worse(publish, refusal):
    lists = {f"/tag/{n}": gallery(range(n, 12, 3), f"Tag {n}") for n in range(3)}
    publish(knots(range(12)))
    assert "12 of the 12" in refusal(lists)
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
    assert "8 of the 8" in refusal(alike("shop"))
    publish(alike("shop"), force=True)
    publish(alike("store"))


def test_each_video_of_a_gallery_that_closes_has_the_reason(publish):
    publish(knots(["a"]) | {"/all": gallery(range(50))})
    report = publish(knots(["a"]) | {"/all": gallery(range(50), head=NOINDEX)}, force=True)
    assert ["noindex" in each.why for each in report.changes["removed"]] == [True] * 50


def test_a_few_deletions_count_when_most_videos_are_affected(publish, refusal):
    publish(knots(range(12)))
    refusal(knots(range(5)) | emptied(range(5, 8)))
    assert publish(knots(range(6)) | emptied(range(6, 8))).removed == 6
