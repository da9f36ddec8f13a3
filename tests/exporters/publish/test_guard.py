import pytest
from exporters.publish.fates import Fate, Removal, StoredFates
from msgspec.structs import replace

from exporters.formats import FORMATS
from exporters.publish.guard import GuardError
from pipelines.model.results import Change
from pipelines.model.video import Entry
from tests.exporters.samples import EMPTIED, GONE, SITE, entries, entry, read, run, snapshot, video
from tests.pipelines.world import World
from tests.pipelines.world import video as world_video


def refusal(listed, folder, **options):
    before = snapshot(folder)
    with pytest.raises(GuardError) as refused:
        run(listed, folder, **options)
    assert snapshot(folder) == before
    return refused.value


@pytest.mark.parametrize(("before", "after"), [(100, 75), (5, 2), (3, 1), (8, 4), (20, 15)])
def test_a_small_loss_is_published(tmp_path, before, after):
    run(entries(before), tmp_path)
    assert run(entries(after), tmp_path).removed.count == before - after


@pytest.mark.parametrize(("before", "after"), [(100, 74), (5, 1), (6, 1), (19, 14)])
def test_a_large_loss_is_refused_until_forced(tmp_path, before, after):
    run(entries(before), tmp_path, max_urls=10)
    for _ in range(2):
        refused = refusal(entries(after), tmp_path, max_urls=10)
    assert f"{before - after} of the {before}" in str(refused)
    assert refused.harmed_locs == [page.loc for page in entries(before)[after:]]
    assert run(entries(after), tmp_path, force=True).videos == after


def test_the_message_groups_the_causes(tmp_path):
    run(entries(20), tmp_path)
    why = {True: "it is noindex", False: "the page answers 404"}
    refused = refusal(
        entries(5), tmp_path, fate=lambda loc: Fate(Removal.LOST, why[loc[-2] == "0"])
    )
    assert f"10: the page answers 404, such as {entry(10).loc}; 5: it is noindex" in str(refused)
    assert "--force" in str(refused)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("gzip", [False, True])
def test_any_published_file_is_a_witness(tmp_path, name, gzip):
    run(entries(20, duration=5), tmp_path, formats=[name], gzip=gzip, max_urls=8)
    refusal(entries(2), tmp_path, gzip=not gzip)
    result = run(entries(20, duration=5), tmp_path, gzip=not gzip)
    assert result.added.count == result.changed.count == result.removed.count == 0


def test_a_format_that_is_no_longer_written_does_not_block_for_ever(tmp_path):
    run(entries(40), tmp_path, formats=["csv"])
    run(entries(10), tmp_path, force=True)
    assert run(entries(10), tmp_path).removed.count == 0


def test_deliberate_removals_are_no_loss(tmp_path):
    run(entries(20), tmp_path)
    result = run(entries(1), tmp_path, fate=Fate(Removal.INTENDED, "expired"))
    assert result.removed.samples[0] == Change(entry(1).loc, "Knot 1", "expired")


def test_nothing_is_never_published(tmp_path):
    assert "No videos" in str(refusal([], tmp_path, formats=list(FORMATS)))
    run(entries(2), tmp_path)
    assert "2: the page answers 404" in str(refusal([], tmp_path, force=True))


@pytest.mark.parametrize(
    "moved",
    [
        lambda n: Entry(f"{SITE}new/{n:02}", [video(n, title=f"Renamed {n}")]),
        lambda n: entry(n, content_loc=f"https://cdn.example.net/{n}.mp4"),
        lambda n: Entry(entry(n).loc.replace("//", "//www."), [video(n, content_loc=f"{SITE}{n}")]),
    ],
    ids=["page", "CDN", "www"],
)
def test_a_move_is_a_change(tmp_path, moved):
    run(entries(20), tmp_path)
    result = run(map(moved, range(20)), tmp_path)
    assert (result.added.count, result.changed.count, result.removed.count) == (0, 20, 0)


def test_a_video_that_stays_on_one_page_has_still_left_the_others(tmp_path):
    run([Entry(page.loc, [video(0)]) for page in entries(100)], tmp_path)
    assert "99 of the 100" in str(refusal([Entry(f"{SITE}home", [video(0)])], tmp_path))


def test_other_videos_on_the_same_pages_are_a_loss(tmp_path):
    run(entries(20), tmp_path)
    refusal([Entry(page.loc, [video("promo")]) for page in entries(20)], tmp_path)


def test_another_sites_files_are_kept(tmp_path):
    run([Entry("https://example.org/a", [video(1)])], tmp_path, force=True)
    assert "another site, example.org" in str(refusal(entries(3), tmp_path))
    assert run(entries(3), tmp_path, force=True).written


def test_a_truncated_file_is_guarded_as_far_as_it_goes(tmp_path):
    run(entries(40), tmp_path)
    path = tmp_path / "video-sitemap.xml"
    path.write_bytes(path.read_bytes()[:-2000])
    refusal(entries(2), tmp_path)
    run(entries(40), tmp_path)
    assert read(path) == entries(40)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("junk", [b"", b"<html>Oops", b"\x1f\x8b\xff", b"a,b\n\xff,2\n", b"[1]"])
def test_an_unreadable_file_is_replaced(tmp_path, name, junk):
    (tmp_path / FORMATS[name].file_name).write_bytes(junk)
    assert run(entries(2), tmp_path, formats=[name]).added.count == 2


def test_another_format_stands_in_for_an_unreadable_one(tmp_path, caplog):
    run(entries(20), tmp_path, formats=["sitemap", "jsonl"])
    (tmp_path / "video-sitemap.xml").write_text("Oops")
    refusal(entries(2), tmp_path)
    assert "could not be read" in caplog.text


def test_a_loss_counts_once_however_many_files_witness_it(tmp_path):
    run(entries(20), tmp_path, formats=["sitemap", "mrss"])
    sitemap = tmp_path / "video-sitemap.xml"
    sitemap.write_bytes(sitemap.read_bytes()[:-20])
    assert run(entries(17), tmp_path, formats=["sitemap", "mrss"]).tally.deleted == 3


@pytest.mark.parametrize(("before", "after"), [(5, 2), (3, 1), (8, 4)])
def test_a_small_site_is_protected_from_losses_without_proof(tmp_path, before, after):
    run(entries(before), tmp_path)
    refusal(entries(after), tmp_path, fate=EMPTIED)


def test_new_videos_make_up_for_deleted_ones_but_not_for_lost_ones(tmp_path):
    run(entries(40), tmp_path)
    turned_over = entries(52)[12:]
    refusal(turned_over, tmp_path, fate=EMPTIED)
    refusal(entries(80)[40:], tmp_path)
    assert run(turned_over, tmp_path).added.count == 12


def test_a_page_may_change_its_videos_for_others(tmp_path):
    run([Entry(SITE, [video(n) for n in range(10)])], tmp_path)
    assert run([Entry(SITE, [video(n) for n in range(8, 18)])], tmp_path, fate=EMPTIED).written


def test_videos_pushed_onto_lists_are_worse(tmp_path):
    run(entries(20), tmp_path)
    lists = [Entry(f"{SITE}tag/{n}", [video(n), video(n + 10)]) for n in range(10)]
    assert "20: pushed onto a list" in str(refusal(lists, tmp_path))
    run(lists, tmp_path, force=True)
    assert run(entries(20), tmp_path).tally.gained == 20


@pytest.mark.parametrize("field", ["title", "description", "thumbnail_loc"])
def test_values_that_become_boilerplate_are_worse(tmp_path, field):
    own = [entry(n, description=f"How to tie knot {n}.") for n in range(20)]
    run(own, tmp_path)
    for value, is_worse in ((f"{SITE}logo", True), (f"{SITE}new-logo", False)):
        alike = [Entry(e.loc, [replace(e.videos[0], **{field: value})]) for e in own]
        if is_worse:
            assert "fell back to boilerplate" in str(refusal(alike, tmp_path))
        run(alike, tmp_path, force=is_worse)


def test_a_large_gallery_is_judged_once(monkeypatch, request):
    world = World()
    request.addfinalizer(world.store.close)
    world.add("/gallery", *(world_video(f"knot{n}") for n in range(50)), noindex=True)
    judge, judged = world.judge(), []
    selected = judge.selected
    monkeypatch.setattr(judge, "selected", lambda page: judged.append(page) or selected(page))
    fates = StoredFates(world.store, judge)
    (gallery,) = judge.pages()
    whys = {fates.fate_of(gallery.page.url, each.video).why for each in gallery.verdicts}
    assert (whys, len(judged)) == ({"page is marked noindex"}, 1)


def test_a_few_deletions_count_when_most_videos_are_affected(tmp_path):
    def fate(loc):
        return GONE if loc >= entry(8).loc else EMPTIED

    run(entries(12), tmp_path)
    refusal(entries(5), tmp_path, fate=fate)
    assert run(entries(6), tmp_path, fate=fate).removed.count == 6
