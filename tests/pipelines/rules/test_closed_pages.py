"""Which pages that are closed to Google are the site's fault."""

import pytest

import vidmap
from tests.pipelines.rules.judging import TITLE, declared, page, player, video_object
from tests.support.pages import links

NOINDEX = '<meta name="robots" content="noindex">'
# The copies and lists that a site closes on purpose, each with its markup.
COPIES = ("/knot?action=edit", "/knot?oldid=4", "/knot/print")
LISTS = ("/tag/rope/", "/blog/page/2")


@pytest.fixture
def closed(site, tmp_path):
    """Audit these pages, and give the findings about those that are closed."""

    def audit(pages):
        site["/"] = page(links(*pages))
        site.routes |= pages
        report = vidmap.audit(
            site.url, out=tmp_path, state=tmp_path / "state", no_external=True, no_check=True
        )
        rules = ("noindex", "only-on-closed-page")
        return [(f.rule, f.url.removeprefix(site.url)) for f in report.findings if f.rule in rules]

    return audit


def test_closed_copies_of_an_open_page_are_no_fault(closed):
    copies = dict.fromkeys(COPIES, page(player(), NOINDEX + video_object()))
    assert closed({"/knot": page(player()), **copies}) == []


@pytest.mark.parametrize(
    "title",
    [
        "Archive",
        TITLE,
    ],
)
def test_closed_lists_that_show_an_open_pages_video_are_no_fault(closed, title):
    archive = page(player(), NOINDEX).replace(TITLE, title) + video_object()
    assert closed({"/knot": page(player()), **dict.fromkeys(LISTS, archive)}) == []


def test_a_video_that_is_only_in_an_old_revision_is_a_note(closed):
    pages = {"/knot": page(player()), "/knot?oldid=4": page(player("old"), NOINDEX)}
    assert closed(pages) == [("only-on-closed-page", "/knot?oldid=4")]


def test_an_open_list_does_not_excuse_a_closed_watch_page(closed):
    pages = {
        "/category/knots/bowline": page(player(), NOINDEX),
        "/knots": page(player(), declared("CollectionPage"), heading="<h1>Knots</h1>"),
    }
    assert closed(pages) == [("noindex", "/category/knots/bowline")]
