"""The WordPress site's content, in the markup that the editor saves, and what should be listed."""

from tests.software.expected import Expected

NAME = "Kiln Lane Pottery"
TAGLINE = "Classes and notes from a small studio"
# Posts are written for this URL, and moved to the server's own when it starts.
FIRST_URL = "http://wordpress.invalid"
UPLOADS = f"{FIRST_URL}/wp-content/uploads"

# What YouTube and Vimeo would answer, since the site may not ask them.
EMBEDS = {
    "https://www.youtube.com/watch?v=RakuNight01": {
        "src": "https://www.youtube.com/embed/RakuNight01?feature=oembed",
        "title": "Raku night in the yard",
    },
    "https://www.youtube.com/watch?v=WedgeClay02": {
        "src": "https://www.youtube.com/embed/WedgeClay02?feature=oembed",
        "title": "Spiral wedging, slowly",
    },
    "https://vimeo.com/700000001": {
        "src": "https://player.vimeo.com/video/700000001?dnt=1&app_id=122963",
        "title": "Building a salt kiln",
    },
}

# The media library: file name -> title and description.
LIBRARY = {
    "centring.mp4": ("centring", ""),
    "centring.png": ("centring-still", ""),
    "handles.mp4": ("handles", ""),
    "handles.png": ("handles-still", ""),
    "trimming.mp4": ("trimming", ""),
    "trimming.png": ("trimming-still", ""),
    "lids.mp4": ("VID_0412", ""),
    "dipping.mp4": ("dipping", ""),
    "dipping.png": ("dipping-still", ""),
    "pouring.mp4": ("pouring", ""),
    "pouring.png": ("pouring-still", ""),
    "cracks.mp4": ("cracks", ""),
    "cracks.png": ("cracks-still", ""),
    "teapot-body.mp4": ("Throwing the teapot body", "The round body is thrown and collared in."),
    "teapot-spout.mp4": ("Cutting the spout", "The spout is cut at a slant so that it pours."),
    "teapot-join.mp4": ("Joining the parts", "Spout and handle are scored, slipped and joined."),
    "unloading.mp4": (
        "Unloading the wood kiln",
        "After three days of cooling we unbrick the door and pass the pots out one by one.",
    ),
    "tour.mp4": ("tour", ""),
    "tour.png": ("tour-still", ""),
    "members-porcelain.mp4": ("members-porcelain", ""),
    "members-porcelain.png": ("members-porcelain-still", ""),
    "wheel-loop.mp4": ("wheel-loop", ""),
}


def block(name, html):
    return f"<!-- wp:{name} -->\n{html}\n<!-- /wp:{name.split()[0]} -->\n\n"


def paragraph(text):
    return block("paragraph", f"<p>{text}</p>")


def heading(text):
    return block("heading", f"<h2>{text}</h2>")


def video(name, poster=True, caption=""):
    still = f' poster="{UPLOADS}/{name}.png"' if poster else ""
    player = f'<video controls{still} src="{UPLOADS}/{name}.mp4"></video>'
    caption = caption and f'<figcaption class="wp-element-caption">{caption}</figcaption>'
    return block("video", f'<figure class="wp-block-video">{player}{caption}</figure>')


def embed(url, host):
    return block(
        f'embed {{"url":"{url}","type":"video","providerNameSlug":"{host}","responsive":true}}',
        f'<figure class="wp-block-embed is-type-video is-provider-{host} wp-block-embed-{host}">'
        f'<div class="wp-block-embed__wrapper">\n{url}\n</div></figure>',
    )


def cover(name, text):
    return block(
        f'cover {{"url":"{UPLOADS}/{name}.mp4","backgroundType":"video"}}',
        '<div class="wp-block-cover"><video class="wp-block-cover__video-background '
        f'intrinsic-ignore" autoplay muted loop playsinline src="{UPLOADS}/{name}.mp4" '
        'data-object-fit="cover"></video>'
        f'<div class="wp-block-cover__inner-container">{paragraph(text)}</div></div>',
    )


def post(slug, title, day, content, **more):
    """`files` are attached to the post. In `content`, {id:FILE} and {page:FILE} name them."""
    return {"slug": slug, "title": title, "day": day, "content": content} | more


POSTS = [
    post(
        "centring-clay",
        "Centring clay on the wheel",
        "2024-01-08",
        video("centring")
        + paragraph("Brace your elbow on your hip and let the wheel do the work of centring.")
        + paragraph('There is <a href="{page:centring.mp4}">a larger player</a> too.'),
        files=["centring.mp4", "centring.png"],
        category="Throwing",
    ),
    post(
        "pulling-handles",
        "Pulling handles for mugs & jugs",
        "2024-02-12",
        "A handle is pulled from a wet lump of clay, a little longer with each stroke.\n\n"
        f'[video mp4="{UPLOADS}/handles.mp4" poster="{UPLOADS}/handles.png"][/video]',
        files=["handles.mp4", "handles.png"],
        category="Throwing",
    ),
    post(
        "trimming-a-foot-ring",
        "Trimming a foot ring",
        "2024-03-04",
        paragraph("Wait until the bowl is leather hard, then cut the foot ring in three passes.")
        + video("trimming", poster=False),
        files=["trimming.mp4", "trimming.png"],
        featured="trimming.png",
        category="Throwing",
    ),
    post(
        "lids-that-fit",
        "Lids that fit",
        "2024-03-25",
        video("lids", poster=False)
        + paragraph("Measure the gallery with callipers while it is wet, and throw two lids."),
        files=["lids.mp4"],
        category="Throwing",
    ),
    post(
        "raku-night",
        "Raku night in the yard",
        "2024-04-15",
        embed("https://www.youtube.com/watch?v=RakuNight01", "youtube")
        + paragraph("We lifted the pots out red hot and smoked them in a bin of sawdust."),
        category="Firing",
    ),
    post(
        "salt-kiln",
        "Building a salt kiln",
        "2024-05-06",
        paragraph("Six of us laid eleven hundred bricks in a weekend to raise the arch.")
        + embed("https://vimeo.com/700000001", "vimeo"),
        category="Firing",
    ),
    post(
        "spiral-wedging",
        "Spiral wedging, slowly",
        "2024-05-27",
        "Wedging drives the air out of reclaimed clay before it goes near the wheel.\n\n"
        "https://www.youtube.com/watch?v=WedgeClay02\n\nBring an apron.",
        category="Throwing",
    ),
    post(
        "two-ways-to-glaze",
        "Two ways to glaze a bowl",
        "2024-06-17",
        paragraph("Both need a well stirred bucket and a waxed foot.")
        + heading("Dipping with tongs")
        + video("dipping")
        + paragraph("Count to three with the bowl under the surface, then shake off the drips.")
        + heading("Pouring from a jug")
        + video("pouring")
        + paragraph("Turn the bowl with your wrist so that one pour covers the whole inside."),
        files=["dipping.mp4", "dipping.png", "pouring.mp4", "pouring.png"],
        category="Glazing",
    ),
    post(
        "why-pots-crack",
        "Why pots crack as they dry",
        "2024-07-08",
        video("cracks")
        + paragraph("An S-shaped crack in the base means that the floor was never compressed."),
        files=["cracks.mp4", "cracks.png"],
        category="Throwing",
        comments=[
            f"{remark} {ending}"
            for remark in (
                "Mine split along the handle.",
                "I dry plates between two boards.",
                "A damp cupboard cured this for me.",
                "Grogged clay forgives much more.",
            )
            for ending in ("Thanks for explaining.", "Is that usual?", "I will try again.")
        ],
    ),
    post(
        "teapot-course",
        "A teapot in three lessons",
        "2024-08-19",
        paragraph("Watch these in order before the autumn class.")
        + block(
            "shortcode",
            '[playlist type="video" '
            'ids="{id:teapot-body.mp4},{id:teapot-spout.mp4},{id:teapot-join.mp4}"]',
        ),
        files=["teapot-body.mp4", "teapot-spout.mp4", "teapot-join.mp4"],
        category="Throwing",
    ),
    post(
        "autumn-firing",
        "Notes on the autumn firing",
        "2024-09-30",
        paragraph("The back of the kiln ran cool again, so we will lower the bag wall.")
        + paragraph('See the film of <a href="{page:unloading.mp4}">the unloading</a>.'),
        files=["unloading.mp4"],
        category="Firing",
    ),
    post(
        "porcelain-masterclass",
        "Porcelain masterclass",
        "2024-10-21",
        video("members-porcelain") + paragraph("The whole evening, for members of the studio."),
        files=["members-porcelain.mp4", "members-porcelain.png"],
        category="Throwing",
        password="celadon",
    ),
    post(
        "winter-hours",
        "Winter opening hours",
        "2024-11-11",
        paragraph("From December the studio closes at six, and stays shut on Mondays."),
        category="News",
    ),
    post(
        "studio-tour",
        "A tour of the studio",
        "2023-12-04",
        video("tour") + paragraph("Walk past the eight wheels and the glaze room to the kilns."),
        files=["tour.mp4", "tour.png"],
        type="page",
    ),
    post(
        "classes",
        "Classes",
        "2023-12-04",
        cover("wheel-loop", "Get your hands dirty")
        + paragraph("Beginners meet on Tuesdays, and improvers on Thursdays."),
        files=["wheel-loop.mp4"],
        type="page",
    ),
]

_BY_SLUG = {each["slug"]: each for each in POSTS}


def _on(slug, match, about, title=None):
    found = _BY_SLUG[slug]
    day, is_post = found["day"], "type" not in found
    folder = f"/{day[:4]}/{day[5:7]}/" if is_post else "/"
    return Expected(match, f"{folder}{slug}/", title or found["title"], about, day, is_post)


VIDEOS = [
    _on("centring-clay", "centring.mp4", "Brace your elbow"),
    _on("pulling-handles", "handles.mp4", "wet lump of clay"),
    _on("trimming-a-foot-ring", "trimming.mp4", "leather hard"),
    _on("lids-that-fit", "lids.mp4", "callipers"),
    _on("raku-night", "RakuNight01", "bin of sawdust"),
    _on("salt-kiln", "700000001", "eleven hundred bricks"),
    _on("spiral-wedging", "WedgeClay02", "reclaimed clay"),
    _on("two-ways-to-glaze", "dipping.mp4", "Count to three", "Dipping with tongs"),
    _on("two-ways-to-glaze", "pouring.mp4", "one pour", "Pouring from a jug"),
    _on("why-pots-crack", "cracks.mp4", "S-shaped crack"),
    _on("teapot-course", "teapot-body.mp4", "collared in", "Throwing the teapot body"),
    _on("teapot-course", "teapot-spout.mp4", "at a slant", "Cutting the spout"),
    _on("teapot-course", "teapot-join.mp4", "scored, slipped", "Joining the parts"),
    _on("studio-tour", "tour.mp4", "eight wheels"),
    Expected(
        "unloading.mp4",
        "/2024/09/autumn-firing/unloading-the-wood-kiln/",
        "Unloading the wood kiln",
        "unbrick the door",
        "2024-09-30",
        date_is_shown=False,
    ),
]
# Behind a password, and a background.
UNLISTED = ["members-porcelain.mp4", "wheel-loop.mp4"]
