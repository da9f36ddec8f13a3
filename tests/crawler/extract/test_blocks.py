import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extract.document.tree import parse
from crawler.extract.page.blocks import blocks_from, text_in
from tests.crawler.extract.reading import listed

PIECES = [
    *("<div>", "</div>", "<p>", "</p>", "<h2>", "</h2>", "<b>", "</b>", "<span>", "</span>"),
    *("<br>", "<script>x</script>", "<nav>menu</nav>", "oar", "Keel ", " mast."),
]
PLAYERS = ['<video controls src="/a.mp4"></video>', '<video controls src="/b.mp4"></video>']


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_a_walk_backwards_meets_the_same_blocks(markup):
    root = parse(f"<main><hr>{markup}<hr></main>".encode())
    main = root.find(".//main")
    first, last = main.iter("hr")
    forwards = [block.text for block in blocks_from(first, within=main)]
    assert [block.text for block in blocks_from(last, backwards=True, within=main)] == forwards[
        ::-1
    ]


@given(st.lists(st.sampled_from([*PIECES, *PLAYERS * 3]), max_size=30).map("".join))
def test_cards_are_read_from_any_markup(markup):
    assert len(listed(markup)) == sum(player in markup for player in PLAYERS)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Rowing club<br>North pier", "Rowing club North pier"),
        ('Planing<a href="#planing">#</a>', "Planing"),
        ("Planing <span>¶</span>", "Planing"),
        ("Learn C#", "Learn C#"),
        ('<span class="sr-only">Video</span>Planing<i hidden>new</i>', "Planing"),
        ("<span>Ann Lee</span><span>Planing</span>", "Ann Lee Planing"),
        ("<b>P</b>laning", "Planing"),
    ],
)
def test_text_is_read_as_a_visitor_sees_it(markup, text):
    assert text_in(parse(f"<h1>{markup}</h1>".encode()).find(".//h1")) == text
