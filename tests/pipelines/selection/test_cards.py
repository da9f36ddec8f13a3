"""The ways in which people lay out several videos on one page."""

import pytest

from tests.pipelines.selection.sites import (
    clip,
    embed,
    html,
    listed,
    meta,
    post,
    video_object,
    videos_on,
)

FILMS = [
    ("Launch day", "The whole village came to see her go down the slip."),
    ("Mast raising", "Four of us and a borrowed crane took one afternoon."),
    ("First sail", "We reached the point and came home on the evening tide."),
]
INTRO = "<p>These films follow one boat from the shed to the open sea.</p>"
# Each is repeated for every film, with its player, name and text.
LAYOUTS = {
    "heading, player, text": "<h2>{name}</h2>{player}<p>{text}</p>",
    "heading, text, player": "<h3>{name}</h3><p>{text}</p><div>{player}</div>",
    "player, heading, text": "{player}<h3>{name}</h3><p>{text}</p>",
    "bold label": "<p><strong>{name}</strong></p><p>{player}</p><p>{text}</p>",
    "bold label and line breaks": "<b>{name}</b><br>{player}<br>{text}<br><br>",
    "label and text in one paragraph": "{player}<p><strong>{name}</strong><br>{text}</p>",
    "definition list": "<dl><dt>{name}</dt><dd>{player}<p>{text}</p></dd></dl>",
    "table row": "<table><tr><td>{player}</td><td><b>{name}</b><p>{text}</p></td></tr></table>",
    "card with a body": "<div><div>{player}</div><div><h5>{name}</h5><p>{text}</p></div></div>",
    "card with text first": "<section><div><h2>{name}</h2><p>{text}</p></div>{player}</section>",
    "card of divs": '<div>{player}<div class="film-title">{name}</div><div>{text}</div></div>',
    "card of spans": '<li>{player}<span class="name">{name}</span><span>{text}</span></li>',
    "card with plain lines": "<div>{player}<p>{name}</p><p>{text}</p></div>",
    "card with a date first": "<div>{player}<p>3 May 2024</p><h3>{name}</h3><p>{text}</p></div>",
    "card with a kicker": "<div><span>New</span><h3>{name}</h3>{player}<p>{text}</p></div>",
    "subtitled card": "<div><h2>{name}</h2><h4>Film one</h4>{player}<p>{text}</p></div>",
    "card with a credit": "<div><h3>{name}</h3>{player}<p>Filmed by Ines</p><p>{text}</p></div>",
    "card with a button": '<div>{player}<h3>{name}</h3><p>{text}</p><a href="#">Share</a></div>',
    "card with a footer": "<div>{player}<footer><h3>{name}</h3><p>{text}</p></footer></div>",
    "figure": "<figure>{player}<figcaption><h3>{name}</h3><p>{text}</p></figcaption></figure>",
    "captioned": "<h2>{name}</h2><figure>{player}<figcaption>{text}</figcaption></figure>",
    "details": "<details><summary>{name}</summary>{player}<p>{text}</p></details>",
    "article": "<article><header><h2>{name}</h2></header>{player}<p>{text}</p></article>",
    "permalinks": '<h2>{name}<a class="anchor" href="#x">#</a></h2>{player}<p>{text}</p>',
    "blocks": "<div>{player}</div><div><div><h3>{name}</h3><p>{text}</p></div></div>",
    "generic subheading": "<h2>{name}</h2><p>{text}</p><h3>Video</h3>{player}",
    "bold label, text, player": "<p><b>{name}</b></p><p>{text}</p>{player}",
    "accordion": "<div><h2><button>{name}</button></h2><div>{player}<p>{text}</p></div></div>",
    "unfolding panel": '<button class="accordion">{name}</button><div><p>{text}</p>{player}</div>',
    "linked first line": '<div>{player}<p><a href="/{number}.pdf">{name}</a><br>{text}</p></div>',
    "dated heading": "<h2>{name}</h2><h3>1{number} May 2024</h3>{player}<p>{text}</p>",
    "card headed by a date": "<div><h4>1{number} May 2024</h4>{player}<p>{name}</p>{text}</div>",
    "small heading first": "<div>{player}<h6>Reel {number}</h6><h3>{name}</h3><p>{text}</p></div>",
    "speaker first": (
        '<div>{player}<p class="speaker-name">Ines</p><p class="title">{name}</p>{text}</div>'
    ),
    "meta box": '<div>{player}<div class="meta"><p class="title">{name}</p>{text}</div></div>',
    "repeated subheading": "<h2>{name}</h2><p>{text}</p><h3>Recording</h3>{player}<p>{text}</p>",
    "beside a photograph": (
        '<div><div class="tile"><h3>Photo {number}</h3><p>She lay at anchor all day.</p></div>'
        '<div class="tile">{player}<h3>{name}</h3><p>{text}</p></div></div>'
    ),
    "example of a feature": (
        "<h2>{name}</h2><p>{text}</p><h3>Options</h3><p>It takes no options at all.</p>"
        "<h3>Example</h3>{player}"
    ),
    "subsection after it": (
        "<h2>{name}</h2><p>{text}</p>{player}<h3>Part {number}</h3><p>It is made of oak.</p>"
    ),
    "facts above it": "<h3>{name}</h3><p>Length: 4 min</p><p>Level: easy</p>{player}<p>{text}</p>",
    "one line for all": "<h3>{name}</h3>{player}<p>Download the slides here.</p><p>{text}</p>",
    "pop-up": '<div><a href="#m{number}"><h3>{name}</h3></a><p>{text}</p></div>',
}


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("intro", ["", INTRO], ids=["bare", "introduced"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_video_has_its_own_name_and_text(layout, intro, count):
    films = FILMS[:count]
    body = "".join(
        LAYOUTS[layout].format(player=embed(number), name=name, text=text, number=number)
        for number, (name, text) in enumerate(films)
    )
    if layout == "pop-up":
        body += "".join(f'<div class="modal" id="m{n}">{embed(n)}</div>' for n in range(count))
    videos = videos_on(post("Films", intro + body))
    assert [(video.title, video.description) for video in videos] == films


@pytest.mark.parametrize(
    "layout",
    [
        "<p>{name}</p><p>{player}</p>",
        "{player}<p><em>{name}</em></p>",
        "<figure>{player}<figcaption>{name}</figcaption></figure>",
        '<div>{player}</div><p class="caption">{name}</p>',
        "<ul><li>{name}</li></ul>{player}",
        '{player}<p><a href="https://vimeo.com/1">{name}</a> from Ann on Vimeo.</p>',
        '<div><img src="/{name}.jpg" alt="{name}">{player}</div>',
    ],
)
def test_a_label_names_its_video(layout):
    body = "".join(layout.format(player=embed(n), name=name) for n, (name, _) in enumerate(FILMS))
    videos = videos_on(post("Films", f"<h2>This year</h2>{INTRO}{body}"))
    assert [video.title for video in videos] == [name for name, _ in FILMS]


@pytest.mark.parametrize("layout", ["{player}<p>{text}</p>", "<p>{text}</p>{player}"])
def test_text_goes_to_the_player_that_the_page_pairs_it_with(layout):
    body = "".join(layout.format(player=embed(n), text=text) for n, (_, text) in enumerate(FILMS))
    videos = videos_on(post("Films", body))
    assert [video.description for video in videos] == [text for _, text in FILMS]
    assert [video.title for video in videos] == ["Films", "Films (2)", "Films (3)"]


@pytest.mark.parametrize(
    "layout", ["<tr>{names}</tr><tr>{players}</tr>", "<tr>{players}</tr><tr>{names}</tr>"]
)
def test_a_row_of_labels_names_a_row_of_players(layout):
    names = "".join(f"<td>{name}</td>" for name, _ in FILMS)
    rows = layout.format(names=names, players="".join(f"<td>{embed(n)}</td>" for n in range(3)))
    videos = videos_on(post("Films", f"<table>{rows}</table>"))
    assert [video.title for video in videos] == [name for name, _ in FILMS]


def test_a_section_with_one_video_does_not_name_it_if_all_are_named_below():
    tiles = [f"<div>{embed(n)}<h3>{name}</h3></div>" for n, (name, _) in enumerate(FILMS)]
    body = f"<section><h2>Ashore</h2>{tiles[0]}</section><h2>Afloat</h2>{tiles[1]}{tiles[2]}"
    assert [video.title for video in videos_on(post("Films", body))] == [name for name, _ in FILMS]


def test_comments_neither_name_a_video_nor_describe_it():
    body = f"{embed(1)}<h2>Kommentare</h2><p>I filmed it too, from the pier.</p>{embed(2)}"
    own, other = videos_on(post("Gale", body))
    assert (own.title, own.description, other.title) == ("Gale", "Gale", "Gale (2)")


def test_videos_without_text_take_that_of_their_section():
    row = f"<div><h3>Bow</h3>{embed(1)}</div><div><h3>Stern</h3>{embed(2)}</div>"
    body = f"<h2>Planking</h2><p>Larch goes on green.</p>{row}<h2>Rigging</h2>{embed(3)}"
    videos = videos_on(post("Films", INTRO + body))
    assert [video.title for video in videos] == ["Bow", "Stern", "Rigging"]
    assert [video.description for video in videos[:2]] == ["Larch goes on green."] * 2
    assert "Larch" not in videos[2].description


def test_a_numbered_part_is_named_after_its_page():
    videos = videos_on(post("Lofting", f"<h2>Part 1</h2>{embed(1)}<h2>Part 2</h2>{embed(2)}"))
    assert [video.title for video in videos] == ["Lofting: Part 1", "Lofting: Part 2"]


def test_a_few_words_that_lead_in_to_a_player_follow_the_pages_title():
    videos = videos_on(post("Tiller", f"<p>On a tablet:</p>{embed(1)}<p>On a phone:</p>{embed(2)}"))
    assert [video.title for video in videos] == ["Tiller: On a tablet", "Tiller: On a phone"]


def test_cards_with_one_heading_are_told_apart_by_their_next_line():
    cards = (
        f"<div>{embed(n)}<h3>Interview</h3><p>{x}</p></div>" for n, x in enumerate(["Ann", "Bo"])
    )
    videos = videos_on(post("Voices", "".join(cards)))
    assert [video.title for video in videos] == ["Interview: Ann", "Interview: Bo"]


def test_a_label_that_all_players_share_gives_way_to_their_headings():
    body = "".join(
        f"<h2>{name}</h2>{embed(n, 'title=Boatyard-TV')}" for n, (name, _) in enumerate(FILMS)
    )
    assert [video.title for video in videos_on(post("Films", body))] == [name for name, _ in FILMS]


def test_a_cards_picture_beats_the_pages_image_but_an_icon_does_not():
    cards = "".join(
        f'<div><img src="/play.png"><img src="/{name}.jpg"><video src="/{name}.mp4"></video></div>'
        for name in ("gale", "calm")
    )
    videos = videos_on(html(cards, head=meta("og:image", "/site.png")))
    assert [video.thumbnail_loc[-8:] for video in videos] == ["gale.jpg", "calm.jpg"]


@pytest.mark.parametrize(
    ("layout", "title"),
    [
        ("<h3>{name}</h3><h4>Crew {number}</h4>{player}", "{name}: Crew {number}"),
        ("<tr><td>{name}</td><td>Crew {number}</td><td>4 min</td><td>{player}</td></tr>", "{name}"),
        ("<p><b>{name}</b> - {text}</p>{player}", "{name}"),
        ("<h2>{name}</h2><p>{text}</p><li>Oak<li>Ash<li>Lot {number}</li>{player}", "{name}"),
        ("<div>{player}<p>{name}.</p></div>", "{name}."),
        ('{player}<p class="line-{number}">{name}</p>', "{name}"),
    ],
)
def test_titles_where_the_nearest_line_is_not_the_whole_name(layout, title):
    films = [
        {"player": embed(number), "name": name, "text": text, "number": number}
        for number, (name, text) in enumerate(FILMS)
    ]
    videos = videos_on(post("Films", "".join(layout.format(**film) for film in films)))
    assert [video.title for video in videos] == [title.format(**film) for film in films]


@pytest.mark.parametrize(("width", "thumbnail"), [(48, "cover.png"), (640, "track.png")])
def test_an_icon_in_a_players_settings_is_no_thumbnail(width, thumbnail):
    track = f'{{file: "/v/a.mp4", image: {{src: "/track.png", width: {width}, height: 64}}}}'
    body = f'<script>jwplayer("p").setup({{playlist: [{track}]}})</script>'
    [video] = videos_on(post("Oars", body, meta("og:image", "/cover.png")))
    assert video.thumbnail_loc.endswith(thumbnail)


@pytest.mark.parametrize(("title", "heading"), [("Videos", "<h1>Videos</h1>"), ("Document", "")])
def test_a_page_whose_title_names_nothing_leaves_it_to_the_card(title, heading):
    [video] = videos_on(html(f"{heading}<h2>Launch day</h2>{embed(1)}", title))
    assert video.title == "Launch day"


def test_a_table_of_facts_is_no_description():
    facts = "<tr><th>Level</th><td>Beginners and up</td></tr><tr><th>Rope</th><td>8 mm hemp</td>"
    [video] = videos_on(post("Tying a hitch", f"{embed(1)}<table>{facts}</table>"))
    assert video.description == "Tying a hitch"


def test_a_name_in_markup_stays_though_another_video_has_it_nearby():
    head = video_object(name="The crossing", contentUrl="/v/film.mp4")
    body = f"<div><h2>Free films</h2>{clip('film')}</div>"
    body += f"<div><h2>The crossing</h2>{clip('teaser', 'title=Teaser')}</div>"
    assert [x.title for x in videos_on(post("Films", body, head))] == ["The crossing", "Teaser"]


def test_a_figures_caption_may_stand_above_its_player():
    figures = "".join(
        f"<figure><figcaption>{text}</figcaption>{embed(number)}<p>Filmed at dawn.</p></figure>"
        for number, (_, text) in enumerate(FILMS)
    )
    assert [x.description for x in videos_on(post("Films", figures))] == [x for _, x in FILMS]


@pytest.mark.parametrize(("tag", "is_continued"), [("h2", False), ("h3", True)])
def test_a_heading_called_video_ends_a_section_of_its_own_level(tag, is_continued):
    name, text = FILMS[1]
    body = f"{INTRO}<h2>{name}</h2><p>{text}</p>{embed(1)}<{tag}>Video</{tag}>{embed(2)}"
    _, second = videos_on(post("Rigging", body))
    assert second.title == (f"{name} (2)" if is_continued else "Rigging")
    assert (text in second.description) == is_continued


def test_a_heading_that_many_pages_share_is_kept_whole_after_the_pages_title():
    name = "Introduction to the tools and the timber for this week of work"
    pages = {
        f"/{n}": post(f"Week {n}", f"<h2>{name}</h2>{embed(n)}<h2>Job {n}</h2>{embed(10 + n)}")
        for n in range(4)
    }
    assert listed(pages)["/1"][0].title == f"Week 1: {name}"


def each(layout):
    return "".join(
        layout.format(player=embed(number), name=name, text=text, number=number)
        for number, (name, text) in enumerate(FILMS)
    )


NAMED = each("<div><h3>{name}</h3><p>{text}</p></div>")
PLAYERS = each("<div>{player}</div>")


@pytest.mark.parametrize(
    "body",
    [
        f"<div>{PLAYERS}</div><div>{NAMED}</div>",
        f"<div>{NAMED}</div><div>{PLAYERS}</div>",
        "<table><tr>{}<tr>{}<tr>{}</table>".format(
            *map(each, ("<th>{name}", "<td>{player}</td>", "<td>{text}"))
        ),
        each("<h2>{name}</h2><p>{text}</p>{player}") + "<h2>Thanks</h2><p>All of you helped.</p>",
    ],
    ids=["row below", "row above", "columns", "a last section"],
)
def test_rows_and_sections_keep_to_their_own_video(body):
    assert [(x.title, x.description) for x in videos_on(post("Films", INTRO + body))] == FILMS


@pytest.mark.parametrize(
    ("bar", "tab", "panel"),
    [
        ('role="tablist"', '<button role="tab">{name}</button>', 'role="tabpanel"'),
        ('role="tablist"', '<li role="tab" class="tabs__item">{name}</li>', 'role="tabpanel"'),
        ('class="nav nav-tabs"', '<li><a data-toggle="tab">{name}</a></li>', 'class="tab-pane"'),
        ('class="tabbed-labels"', "<label>{name}</label>", 'class="tabbed-block"'),
    ],
)
def test_a_tab_names_its_video(bar, tab, panel):
    panels = each(f"<div {panel}>{{player}}<p>{{text}}</p></div>")
    videos = videos_on(post("Films", f"<div><div {bar}>{each(tab)}</div><div>{panels}</div></div>"))
    assert [(x.title, x.description) for x in videos] == [(f"Films: {a}", b) for a, b in FILMS]


def test_a_long_list_of_steps_does_not_part_a_video_from_its_section():
    steps = "".join(f"<li>Turn screw {n} of part {{number}}.</li>" for n in range(15))
    videos = videos_on(post("Films", each(f"<h2>{{name}}</h2><p>{{text}}</p>{steps}{{player}}")))
    assert [(x.title, x.description.partition(" Turn")[0]) for x in videos] == FILMS


def test_bold_words_name_the_video_whose_caption_they_open():
    figure = "<figure>{player}<figcaption><b>{name}</b> {text}</figcaption></figure>"
    assert [x.title for x in videos_on(post("Films", each(figure)))] == [x for x, _ in FILMS]


@pytest.mark.parametrize(
    "line",
    [
        "This entry was posted in Boats. Bookmark the permalink.",
        "[SHOP_ADD2CART item=7] [SHOP_VIEWCART] [SHOP_CHECKOUT]",
    ],
)
def test_a_line_of_the_sites_software_is_no_description(line):
    [video] = videos_on(post("Launch day", f"{embed(1)}<p>{line}</p>"))
    assert video.description == "Launch day"


def test_a_label_in_every_card_is_no_description():
    cards = each("<div>{player}<h3>{name}</h3><div>Get a quote today</div></div>")
    assert [x.description for x in videos_on(post("Films", cards))] == [x for x, _ in FILMS]
