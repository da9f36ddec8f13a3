from tests.support.pages import MP4, json_ld, listed, page, png, video_page

PUBLIC = "https://example.com"
FLAGS = ("crawl", "dist", "-o", "dist", "--no-external")


def build(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_a_build_folder_needs_no_server(vidmap, tmp_path):
    dist = tmp_path / "dist"
    pages = {
        "index.html": video_page("a"),
        "knots/index.html": video_page("b"),
        "thé vert.html": video_page("c"),
        "clean.html": video_page("d", head=f'<link rel="canonical" href="{PUBLIC}/clean">'),
        "404.html": video_page("e"),
        "old/index.html": video_page("f", head='<meta http-equiv="refresh" content="0; url=/">'),
        "no-file.html": video_page("missing"),
        "outside.html": page(json_ld(name="O", thumbnailUrl="/t/a.png", contentUrl="/..%2Fo.mp4")),
    }
    media = {f"v/{n}.mp4": MP4 for n in "abcdef"} | {f"t/{n}.png": png() for n in "abcdef"}
    build(dist, pages | media | {"../o.mp4": MP4})
    assert "--public-url" in vidmap(*FLAGS, status=2).stderr
    for _ in range(2):
        done = vidmap(*FLAGS, "--public-url", PUBLIC)
        assert list(listed(dist, PUBLIC)) == ["/", "/clean", "/knots/", "/th%C3%A9%20vert.html"]
    assert "dist/no-file.html" in done.stdout
    (dist / "knots/index.html").unlink()
    vidmap(*FLAGS, "--public-url", PUBLIC)
    assert "/knots/" not in listed(dist, PUBLIC)


def test_a_folder_can_be_published_under_a_path(vidmap, tmp_path):
    player = '<video controls src="a.mp4" poster="/docs/a.png"></video>'
    build(tmp_path / "dist", {"w/index.html": page(player), "w/a.mp4": MP4, "a.png": png()})
    done = vidmap(*FLAGS, "--public-url", f"{PUBLIC}/docs")
    assert (
        listed(tmp_path / "dist", PUBLIC)["/docs/w/"][0]["content_loc"] == f"{PUBLIC}/docs/w/a.mp4"
    )
    assert f"Sitemap: {PUBLIC}/docs/video-sitemap.xml" in done.stdout


def test_short_runs_cover_a_folder_in_rotation(vidmap, tmp_path):
    build(tmp_path / "dist", {f"{number}.html": video_page(number) for number in range(8)})
    for total in (3, 6, 8):
        vidmap(*FLAGS, "--public-url", PUBLIC, "--no-check", "--max-pages", 3)
        assert len(listed(tmp_path / "dist")) == total


def test_linked_folders_and_odd_names_are_read(vidmap, tmp_path):
    build(tmp_path, {"dist/caf\udce9.html": video_page("a"), "manual/b.html": video_page("b")})
    (tmp_path / "dist/docs").symlink_to("../manual")
    (tmp_path / "manual/back").symlink_to("../dist")
    vidmap(*FLAGS, "--public-url", PUBLIC, "--no-check", "--json")
    assert list(listed(tmp_path / "dist", PUBLIC)) == ["/caf%E9.html", "/docs/b.html"]
