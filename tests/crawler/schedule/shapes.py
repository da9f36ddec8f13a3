"""Shapes of sites with about 3,000 pages, of which about 150 have a video."""

from itertools import pairwise

from tests.crawler.schedule.model_sites import ModelSite

SHAPES = {}


def shape(build):
    SHAPES[build.__name__] = build
    return build


def joined(lists):
    return [path for paths in lists for path in paths]


def word(random):
    return "".join(random.choices("bcdfghklmnprst", k=3)) + random.choice("aeiou") + "ng"


def names(random, template, count):
    """In the template, `{id}` is an opaque id, and `{slug}` three words of the site's 300."""
    words = [word(random) for _ in range(300)]
    return [
        template.format(id=f"{random.getrandbits(48):012x}", slug="-".join(random.sample(words, 3)))
        for _ in range(count)
    ]


def in_one_sitemap(random, videos, others):
    paths = [*videos, *others]
    random.shuffle(paths)
    return ModelSite(set(videos), {"/": paths[:20]}, [paths])


def paginate(site, lists, posts):
    """Each list shows its share of the posts, and links to the next list."""
    size = -(-len(posts) // len(lists))
    for number, (here, after) in enumerate(pairwise([*lists, "/"])):
        site.links[here] = [*posts[number * size : (number + 1) * size], after]
    site.links.setdefault("/", []).append(lists[0])


@shape
def one_section(random):
    others = [path for part in "abc" for path in names(random, f"/part{part}/{{slug}}", 950)]
    return in_one_sitemap(random, names(random, "/learn/{slug}", 150), others)


@shape
def few_of_many_sections(random):
    sections = [names(random, f"/{word(random)}/{{slug}}", 37) for _ in range(80)]
    return in_one_sitemap(random, joined(sections[:4]), joined(sections[4:]))


@shape
def deep_folder(random):
    folders = [names(random, f"/en/help/kb/{word(random)}/{{slug}}", 150) for _ in range(20)]
    return in_one_sitemap(random, folders[0], joined(folders[1:]))


@shape
def query_value(random):
    views = [names(random, f"/index.php?id={{id}}&view={word(random)}", 150) for _ in range(20)]
    return in_one_sitemap(random, views[0], joined(views[1:]))


@shape
def word_at_the_end(random):
    videos = names(random, "/{slug}-lesson", 150)
    return in_one_sitemap(random, videos, names(random, "/{slug}", 2850))


@shape
def range_of_numbers(random):
    paths, start = [f"/?p={number}" for number in range(1000, 4000)], random.randrange(2850)
    return in_one_sitemap(random, paths[start : start + 150], paths[:start] + paths[start + 150 :])


@shape
def half_of_a_section(random):
    blog = names(random, "/blog/{slug}", 300)
    return in_one_sitemap(random, blog[:150], blog[150:] + names(random, "/shop/{slug}", 2700))


@shape
def own_sitemap(random):
    sitemaps = [names(random, "/{id}", 150) for _ in range(20)]
    return ModelSite(set(random.choice(sitemaps)), {}, sitemaps)


@shape
def related_videos(random):
    videos, others = names(random, "/{id}", 150), names(random, "/{id}", 2850)
    site = in_one_sitemap(random, videos, others)
    menu = others[:30]
    site.links |= {path: menu + random.sample(videos, 4) for path in videos}
    site.links |= {path: menu + random.sample(others, 4) for path in others}
    return site


@shape
def opaque_hubs(random):
    hubs = {hub: names(random, "/{id}", 30) for hub in names(random, "/{id}", 100)}
    videos = {path for hub in random.sample(list(hubs), 5) for path in hubs[hub]}
    return ModelSite(videos, hubs | {"/": list(hubs)})


@shape
def opaque_hubs_and_a_sitemap(random):
    hubs = {hub: names(random, "/{id}", 75) for hub in names(random, "/{id}", 40)}
    lists = random.sample(list(hubs.values()), len(hubs))
    site = in_one_sitemap(random, joined(lists[:2]), joined(lists[2:]))
    site.links = hubs | {"/": list(hubs)}
    return site


@shape
def paginated_categories(random):
    site = ModelSite()
    for number in random.sample(range(10), 10):
        posts, name = names(random, "/{slug}/", 300 if number else 150), word(random)
        paginate(site, [f"/category/{name}/{n}" for n in range(len(posts) // 10)], posts)
        site.videos.update(() if number else posts)
    return site


@shape
def tree(random):
    site = ModelSite(links={"/": names(random, "/{id}", 20)})
    for top in site.links["/"]:
        site.links[top] = names(random, "/{id}", 10)
        site.links |= {hub: names(random, "/{id}", 15) for hub in site.links[top]}
    hubs = site.links[random.choice(site.links["/"])]
    site.videos = {path for hub in hubs for path in site.links[hub]}
    return site


@shape
def video_in_the_template(random):
    site = one_section(random)
    site.template = ("promotion",)
    return site


@shape
def redirecting_sitemap(random):
    site = one_section(random)
    site.redirects = {path: f"{path}/" for path in site.sitemaps[0]}
    site.videos = {f"{path}/" for path in site.videos}
    return site


def no_order_at_all(random):
    return in_one_sitemap(random, names(random, "/{id}", 300), names(random, "/{id}", 2700))
