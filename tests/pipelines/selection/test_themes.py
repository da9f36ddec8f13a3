"""A video's own words and date, in the markup that common themes write."""

import pytest

from tests.pipelines.selection.sites import clip, embed, html, judged, listed, meta, post, videos_on

SAID = "The kiln climbs slowly for nine hours before the cones begin to bend."
OTHER = "Glazes keep for a year if their buckets have tight lids."
LEAD = "<p>This page gathers what a new member of the studio needs to know.</p>"
FILMS = [
    ("Wedging", "Mara folds the clay until no pocket of air is left."),
    ("Centring", "Both elbows stay on the knees while the wheel runs fast."),
    ("Trimming", "A leather-hard bowl gets its foot ring in three passes."),
]


def words(text):
    return [(video.title, video.description) for video in videos_on(text)]


def each(template):
    return "".join(
        template.format(n=n, name=name, text=text, player=embed(n), id=f"Kn0t_x9Qw{n:02}")
        for n, (name, text) in enumerate(FILMS)
    )


SECTIONS = {
    "mkdocs": '<h2 id="s">{}<a class="headerlink" href="#s">¶</a></h2>{}',
    "sphinx": '<section><h2>{}<a class="headerlink" href="#s">¶</a></h2>{}</section>',
    "docusaurus": '<h2 class="anchor">{}<a href="#s" class="hash-link">\u200b</a></h2>{}',
    "vitepress": '<h2 tabindex="-1">{} <a class="header-anchor" href="#s">\u200b</a></h2>{}',
    "wagtail": '<div class="block-heading"><h2>{}</h2></div><div class="block-text">{}</div>',
    "mdbook": '<h2 id="s"><a class="header" href="#s">{}</a></h2>{}',
}


def manual(theme="mkdocs", heading="Firing", head=""):
    parts = [
        ("Storage", f"<p>{OTHER}</p>"),
        (heading, f"<p>{SAID}</p>{embed(1)}"),
        ("Cleaning", "<p>Mop the floor, since a broom only raises the dust.</p>"),
    ]
    body = "".join(SECTIONS[theme].format(*part) for part in parts)
    return post("Studio", LEAD + body, head)


@pytest.mark.parametrize("theme", SECTIONS)
def test_a_manuals_only_video_goes_by_its_section(theme):
    assert words(manual(theme)) == [("Studio: Firing", SAID)]


@pytest.mark.parametrize(
    "page",
    [manual(heading="Video walkthrough"), manual(head=meta("date", "2024-05-03"))],
    ids=["a section for the video", "a dated post"],
)
def test_a_video_of_the_whole_page_keeps_the_pages_title(page):
    assert [title for title, _ in words(page)] == ["Studio"]


CARDS = {
    "bootstrap card": '<div class="col"><div class="card"><div class="ratio">{player}</div>'
    '<div class="card-body"><h5 class="card-title">{name} <span class="badge bg-info">New</span>'
    '</h5><p class="card-text">{text}</p></div></div></div>',
    "bootstrap modal": '<div class="card"><h5>{name}</h5><p>{text}</p>'
    '<button data-bs-toggle="modal" data-bs-target="#m{n}">Watch</button></div>'
    '<div class="modal fade" id="m{n}"><div class="modal-body">{player}</div></div>',
    "bootstrap modal with a title": '<div class="card"><h5>{name}</h5><p>{text}</p>'
    '<button data-bs-toggle="modal" data-bs-target="#m{n}">Watch</button></div>'
    '<div class="modal fade" id="m{n}"><div class="modal-header"><h5 class="modal-title">{name}'
    '</h5></div><div class="modal-body">{player}</div></div>',
    "button around a card": '<a href="#" class="js-video" data-youtube-id="{id}">'
    "<h4>{name}</h4><p>{text}</p></a>",
    "script link around a card": '<a href="javascript:void(0)" data-youtube-id="{id}">'
    "<h4>{name}</h4><p>{text}</p></a>",
    "lightbox around a card": '<a data-fancybox href="https://www.youtube.com/watch?v={id}">'
    "<h4>{name}</h4><p>{text}</p></a>",
    "subtitle": "<div>{player}<h3>{name}</h3><h5>Beginners</h5><p>{text}</p></div>",
    "vitepress badge": '<h2>{name} <span class="VPBadge tip">beta</span></h2>{player}<p>{text}</p>',
    "sphinx badge": '<h2>{name} <span class="sd-badge">beta</span></h2>{player}<p>{text}</p>',
    "text before a labelled figure": "<h2>{name}</h2><p>{text}</p><figure>{player}</figure>",
}


@pytest.mark.parametrize("card", CARDS)
def test_each_card_gives_its_own_words(card):
    head = meta("description", "Short films from the studio's evening classes.")
    assert words(post("Classes", each(CARDS[card]), head)) == FILMS


def test_a_line_that_leads_in_to_the_next_player_is_not_this_ones():
    lines = ["Why does the rim wobble?", "Press the base down before you pull the wall."]
    body = "".join(f"<p>{line}</p><div>{embed(n)}</div>" for n, line in enumerate(lines))
    first, second = map(" ".join, words(post("Studio", f"<h2>Common faults</h2>{body}")))
    assert lines[1] not in first
    assert lines[1] in second


@pytest.mark.parametrize(
    "photo",
    [
        '<figure><img src="/a.jpg"><figcaption>Our old kiln</figcaption></figure>',
        '<div class="figure"><a href="/a.jpg"><img src="/a.jpg"></a>'
        '<p class="caption"><span class="caption-text">Our old kiln</span></p></div>',
        '<div><picture><img src="/a.jpg"></picture><div class="caption">Our old kiln</div></div>',
    ],
)
def test_the_caption_of_a_photograph_is_not_the_videos(photo):
    assert words(post("Firing", f"<p>{SAID}</p>{embed(1)}{photo}")) == [("Firing", SAID)]


NAMES = "Ada Lindqvist, Tom de Vries, Yuki Mori, Pablo Serrano, Grace Oduya, Ivan Petrov, Noor Aziz"
CLUTTER = {
    "mkdocs callout": f'<div class="admonition note"><p>Note</p><p>{OTHER}</p></div>',
    "docusaurus callout": '<div class="theme-admonition theme-admonition-tip admonition_xJq3 alert'
    f' alert--success"><div class="admonitionContent_BuS1"><p>{OTHER}</p></div></div>',
    "vitepress callout": f'<div class="tip custom-block"><p>TIP</p><p>{OTHER}</p></div>',
    "github callout": f'<div class="markdown-alert markdown-alert-note"><p>{OTHER}</p></div>',
    "bootstrap alert": f'<div class="alert alert-warning" role="alert">{OTHER}</div>',
    "quarto callout": f'<div class="callout callout-note"><p>{OTHER}</p></div>',
    "reading time": "<p>About the kiln · 4 min read</p>",
    "reading time as a sentence": "<p>Reading time: about 4 minutes.</p>",
    "estimated reading time": "<p>Estimated reading time: 4 minutes.</p>",
    "german reading time": "<p>Lesezeit: ca. 4 Minuten.</p>",
    "credits": f"<p>{NAMES}, Lea Roth</p>",
    "credits with a label": f"<p>With: {NAMES} and Lea Roth.</p>",
    "chapters": "<p>0:00 Loading the shelves<br>3:10 Lighting up<br>12:45 What went wrong?</p>",
    "transcript": '<div class="transcript"><p>Hello, can everyone hear me at the back?</p></div>',
    "folded transcript": "<details><summary>Transcript</summary>"
    "<p>Hello, can everyone hear me at the back?</p></details>",
}


@pytest.mark.parametrize("clutter", CLUTTER)
def test_clutter_before_the_text_is_passed_over(clutter):
    assert words(post("Firing", f"{embed(1)}{CLUTTER[clutter]}<p>{SAID}</p>")) == [("Firing", SAID)]


def test_a_transcript_under_its_heading_is_no_description():
    body = f"{embed(1)}<h2>Transcript</h2><p>Hello, can everyone hear me at the back?</p>"
    assert words(post("Firing", body)) == [("Firing", "Firing")]


@pytest.mark.parametrize(
    "excerpt",
    [
        f"Sorry, your browser doesn't support embedded videos. {SAID}",
        f"Sorry, your browser doesn\u2019t support embedded videos. {SAID}",
        f"Ihr Browser unterstützt das Video-Element nicht. {SAID}",
        "To view this video please enable JavaScript, and consider upgrading to a web browser that"
        f" supports HTML5 video {SAID}",
        f"6 minute read {SAID}",
        "Chapters: 0:00 Loading 3:10 Lighting up 12:45 Cooling",
        "Filmed by Tom de Vries. Music: Lea Roth (CC BY 4.0).",
        NAMES,
    ],
)
def test_clutter_that_a_generator_copied_into_the_meta_description_is_dropped(excerpt):
    page = post("Firing", f"{clip('a')}<p>{SAID}</p>", meta("description", excerpt))
    assert words(page) == [("Firing", SAID)]


@pytest.mark.parametrize(
    "text",
    [
        "Doors open at 18:30, and the firing starts at 19:00 sharp.",
        "We fire bowls, jugs, tiles, lamps and whatever else will fit.",
        "A tour of kilns in New York, San Francisco, Los Angeles, New Orleans, Santa Fe.",
    ],
)
def test_prose_with_times_or_commas_is_kept(text):
    assert words(post("Firing", f"{embed(1)}<p>{text}</p>")) == [("Firing", text)]


def test_half_an_emoji_is_dropped_from_the_end_of_a_description():
    page = post("Firing", embed(1), meta("description", f"{SAID}\ufffd…"))
    assert words(page) == [("Firing", f"{SAID}…")]


@pytest.mark.parametrize("home", ["/fr/", "/pt-br/", "/fr/index.html"])
def test_each_language_has_its_own_template(home):
    tagline, said = meta("description", "Le manuel de notre atelier"), "Le four chauffe lentement."
    lesson = home.removesuffix("index.html") + "cuisson"
    pages = {
        "/": post("Studio", LEAD, meta("description", "The handbook of our studio")),
        home: post("Atelier", "<p>Bienvenue.</p>", tagline),
        lesson: post("Cuisson", f"{clip('a')}<p>{said}</p>", tagline),
    }
    language = f'lang="{home.split("/")[1]}"'
    pages |= {path: pages[path].replace('lang="en"', language) for path in (home, lesson)}
    assert [video.description for video in listed(pages)[lesson]] == [said]


def date_of(before="", after=""):
    body = f"<main><article><header><h1>Firing</h1></header>{before}{embed(1)}<p>{SAID}</p>"
    date = judged({"/firing": html(f"{body}</article>{after}</main>", "Firing")})[0]["/firing"].date
    return date and date[:10]


BYLINES = {
    "pelican": '<div><footer><abbr class="published" title="2024-05-03T09:00:00+00:00">Fri</abbr>'
    "</footer></div>",
    "wagtail": '<p class="meta">May 3, 2024</p>',
    "wagtail bakery": '<div class="blog__published">May 3, 2024 by Ada Lindqvist</div>',
    "papermod": '<div class="post-meta"><span title="2024-05-03 09:00:00 +0000 UTC">May 3, 2024'
    "</span> · 4 min</div>",
    "clean blog": '<span class="meta">Posted by <a href="#">Ada</a> on May 3, 2024</span>',
    "labelled": '<div class="byline">Published: 3 May 2024</div>',
    "plain": "<p>Published on May 3, 2024</p>",
    "german": '<span class="date">03.05.2024</span>',
    "japanese": '<span class="date">2024年5月3日</span>',
    "updated first": '<div>Updated <time datetime="2025-01-01"></time> · Published '
    '<time datetime="2024-05-03"></time></div>',
    "iso": '<span class="date">2024-05-03</span>',
}
FOOTERS = {
    "vitepress": '<footer><p class="VPLastUpdated">Last updated: '
    '<time datetime="2024-05-03T09:00:00.000Z"></time></p></footer>',
    "docusaurus": '<footer><span class="theme-last-updated">Last updated<!-- --> on <b>'
    '<time datetime="2024-05-03T09:00:00.000Z">May 3, 2024</time></b></span></footer>',
}


@pytest.mark.parametrize("theme", BYLINES)
def test_the_date_in_a_byline_is_read(theme):
    assert date_of(before=BYLINES[theme]) == "2024-05-03"


@pytest.mark.parametrize("theme", FOOTERS)
def test_a_manuals_last_update_stands_in_for_its_date(theme):
    assert date_of(after=FOOTERS[theme]) == "2024-05-03"


def test_the_date_of_publication_comes_before_the_last_update():
    assert date_of('<p class="meta">June 9, 2021</p>', FOOTERS["vitepress"]) == "2021-06-09"


def test_a_comments_date_is_not_the_pages():
    assert date_of('<div class="comment"><p class="meta">May 3, 2024</p></div>') is None


def test_a_related_posts_date_is_not_the_pages():
    assert date_of('<div class="related-posts"><time datetime="2021-06-01"></time></div>') is None


ASIDES = {
    "a photo's caption": f'<figure><img src="/a.png"><figcaption>{OTHER}</figcaption></figure>',
    "ghost": f'<div class="kg-card kg-callout-card"><div>{OTHER}</div></div>',
    "minimal mistakes": f'<p class="notice--warning">{OTHER}</p>',
    "chirpy": f'<blockquote class="prompt-tip"><p>{OTHER}</p></blockquote>',
    "asciidoctor": f'<div class="admonitionblock note"><p>{OTHER}</p></div>',
    "mkdocs": f'<details class="note"><summary>Note</summary><p>{OTHER}</p></details>',
    "markdown": f"<blockquote><p><strong>Note:</strong> {OTHER}</p></blockquote>",
    "chapters": "<p>Intro (0:00)<br>Loading the kiln (2:00)<br>Watching the cones bend (4:10)"
    "<br>Letting it cool down overnight (6:30)</p>",
}


@pytest.mark.parametrize("kind", ASIDES)
def test_an_aside_is_no_description(kind):
    assert words(post("Firing", f"{embed(1)}{ASIDES[kind]}<p>{SAID}</p>")) == [("Firing", SAID)]


@pytest.mark.parametrize(
    "opening",
    [
        "Reading Time: &lt; 1 minute",
        "Lesezeit: 3 Minuten",
        "By Ada Lindqvist | March 5, 2024",
        "Sorry, your browser doesn't support embedded videos, but don't worry, you can save it.",
    ],
)
def test_a_generators_opening_is_cut_from_the_meta_description(opening):
    head = meta("description", f"{opening} {SAID}")
    assert words(post("Firing", embed(1), head)) == [("Firing", SAID)]


def test_a_posts_closing_line_describes_none_of_its_videos():
    lead_ins = each("<p>{name} came next, and here is all of it from start to finish:</p>{player}")
    found = words(post("This week", f"{lead_ins}<p>That is all, and thanks for reading.</p>"))
    assert [(text.split()[0], "thanks" in text) for _, text in found] == [
        (name, False) for name, _ in FILMS
    ]


def test_each_script_fed_player_keeps_its_poster():
    players = "".join(f'<video id="{x}" controls poster="/{x}.png"></video>' for x in "ab")
    script = "".join(f'videojs("{x}").src({{src: "/v/{x}.mp4"}});' for x in "ab")
    found = videos_on(post("Firing", f"{players}<script>{script}</script>"))
    assert [(x.content_loc[-5:], x.thumbnail_loc[-5:]) for x in found] == [
        ("a.mp4", "a.png"),
        ("b.mp4", "b.png"),
    ]


def test_a_stream_never_takes_the_poster_of_the_player_before_it():
    players = "".join(f'<video id="{x}" controls poster="/{x}.png"></video>' for x in "ab")
    script = "".join(f'h.loadSource("/v/{x}.m3u8"); h.attachMedia(byId("{x}"));' for x in "ab")
    page = post("Firing", f"{players}<script>{script}</script>", meta("og:image", "/kiln.png"))
    posters = {x.content_loc[-6:]: x.thumbnail_loc[-6:] for x in videos_on(page)}
    assert posters["b.m3u8"] != "/a.png"


@pytest.mark.parametrize("opening", ["<b>{name}</b>:", "<b>{name}:</b>"])
def test_bold_words_before_a_colon_name_a_list_items_video(opening):
    items = each(f"<li><p>{opening} {{text}}</p>{{player}}</li>")
    assert words(post("Tips", f"<ul>{items}</ul>")) == [
        (name, f"{name}: {text}") for name, text in FILMS
    ]
