"""The build folder of a static site of recipes."""

from tests.support.pages import MP4, json_ld, links, page, png

PUBLIC = "https://recipes.example"
RECIPES = ("bread", "gnocchi", "ramen", "tart")


def write_recipe(folder, name, poster=True):
    still = f' poster="/media/{name}.png"' if poster else ""
    markup = json_ld(
        name=f"Making {name}",
        description=f"{name.title()} from start to finish.",
        uploadDate="2026-02-01T10:00:00Z",
        contentUrl=f"{PUBLIC}/media/{name}.mp4",
        **({"thumbnailUrl": f"{PUBLIC}/media/{name}.png"} if poster else {}),
    )
    player = (
        f'<video controls{still}><source src="../../media/{name}.mp4" type="video/mp4"></video>'
    )
    head = f'<link rel="canonical" href="{PUBLIC}/recipes/{name}/">{markup}'
    (folder / "recipes" / name).mkdir(parents=True, exist_ok=True)
    (folder / "recipes" / name / "index.html").write_text(page(player, f"Making {name}", head))


def build(folder, forgotten):
    (folder / "media").mkdir(parents=True)
    (folder / "index.html").write_text(page(links(*(f"/recipes/{name}/" for name in RECIPES))))
    (folder / "404.html").write_text(page(title="Not found"))
    (folder / "robots.txt").write_text(f"Sitemap: {PUBLIC}/video-sitemap.xml\n")
    for name in RECIPES:
        write_recipe(folder, name, poster=name != forgotten)
        (folder / "media" / f"{name}.mp4").write_bytes(MP4)
        (folder / "media" / f"{name}.png").write_bytes(png())
