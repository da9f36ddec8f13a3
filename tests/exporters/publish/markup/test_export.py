"""`--format jsonld` and `--inject`, on a build folder."""

import gzip
import json

import brotli
import extruct
import pytest

import vidmap
from exporters.publish.staging import zstd
from tests.support.pages import MP4, contents, json_ld, listed, page, png, video_page

SITE = "https://example.com"
DATED = '<meta property="article:published_time" content="2024-03-01T09:30:00+01:00">'


@pytest.fixture
def build(tmp_path):
    root = tmp_path / "public"
    for folder in ("v", "t"):
        (root / folder).mkdir(parents=True)
    (root / "index.html").write_text(page("Welcome", "Home"))
    for name in "abcdefgh":
        (root / f"{name}.html").write_text(video_page(name, head=DATED))
        (root / f"v/{name}.mp4").write_bytes(MP4)
        (root / f"t/{name}.png").write_bytes(png())
    return root


@pytest.fixture
def crawl(build, tmp_path):
    fixed = {"public_url": SITE, "out": build, "state": tmp_path / "state", "no_external": True}
    return lambda **options: vidmap.crawl(build, **fixed, **options)


def markup(file):
    return extruct.extract(file.read_bytes(), syntaxes=["json-ld"])["json-ld"]


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def rules(report):
    return [(finding.rule, finding.url) for finding in report.findings if "markup" in finding.rule]


def test_the_file_agrees_with_the_sitemap(build, crawl, tmp_path):
    (build / "h.html").write_text(video_page("h"))
    rights = tmp_path / "rights.csv"
    rights.write_text("page,duration,expires,blocked\n/*,3725,2999-01-01,US\n")
    report = crawl(format=["sitemap", "jsonld"], overrides=rights)
    objects = json.loads((build / "video-markup.json").read_text())
    sitemap = listed(build)
    assert sitemap.keys() - objects.keys() == {f"{SITE}/h.html"}
    assert ("markup-left-out", f"{SITE}/h.html") in rules(report)
    for loc, [found] in objects.items():
        [video] = sitemap[loc]
        assert found == {
            "@context": "https://schema.org",
            "@type": "VideoObject",
            "name": video["title"],
            "description": video["description"],
            "thumbnailUrl": video["thumbnail_loc"],
            "contentUrl": video["content_loc"],
            "uploadDate": video["publication_date"],
            "expires": video["expiration_date"],
            "duration": "PT1H2M5S",
            "ineligibleRegion": ["US"],
            "sdPublisher": {"@type": "Organization", "name": "vidmap"},
        }
    assert markup(build / "a.html") == []


@pytest.mark.parametrize("options", [{"format": ["jsonld"]}, {"inject": True}])
def test_the_guard_stands_before_the_markup(build, crawl, options):
    crawl(**options)
    for name in "abcdef":
        edit(build / f"{name}.html", "<video controls src", "<p title")
    before = contents(build)
    with pytest.raises(vidmap.Error, match="Nothing was replaced"):
        crawl(**options)
    assert contents(build) == before


@pytest.mark.parametrize("options", [{"format": ["sitemap", "jsonld"]}, {"inject": True}])
def test_the_guard_keeps_the_markup_when_the_dates_vanish(build, crawl, options):
    crawl(**options)
    for name in "abcdef":
        edit(build / f"{name}.html", DATED, "")
    before = contents(build)
    with pytest.raises(vidmap.Error, match=r"6 of the 8 .*6: markup lost for want of a date"):
        crawl(**options)
    assert contents(build) == before
    assert crawl(force=True, **options).totals["markup-left-out"] == 6


def test_a_pages_date_in_another_calendar_is_reported_and_not_used(build, crawl):
    edit(build / "a.html", "2024-03-01", "1402-12-11")
    found = {each.rule: each.message for each in crawl(inject=True).findings if "/a." in each.url}
    assert "year 1402" in found["invalid-value"] and "markup-left-out" in found
    assert "publication_date" not in listed(build, SITE)["/a.html"][0]


def test_injecting_again_changes_nothing(build, crawl):
    first = crawl(inject=True)
    assert [found["name"] for found in markup(build / "a.html")] == ["Knot a"]
    assert str(build / "a.html") in first.written
    before = contents(build)
    assert (crawl(inject=True).written, contents(build)) == ([], before)


def test_old_markup_is_no_source(build, crawl):
    crawl(inject=True)
    edit(build / "a.html", ">Knot a<", ">The bowline<")
    player = '<video controls src="/v/b.mp4" poster="/t/b.png"></video>'
    edit(build / "b.html", player, "")
    crawl(inject=True)
    assert [found["name"] for found in markup(build / "a.html")] == ["The bowline"]
    assert (build / "b.html").read_text() == video_page("b", head=DATED).replace(player, "")
    assert "/b.html" not in listed(build, SITE)


def test_a_pages_own_video_object_is_left_alone(build, crawl):
    own = json_ld(name="Mine", contentUrl="/v/a.mp4", thumbnailUrl="/t/a.png")
    second = '<h2>Another</h2><video controls src="/v/x.mp4" poster="/t/b.png"></video>'
    (build / "v/x.mp4").write_bytes(MP4)
    (build / "a.html").write_text(video_page("a", second, DATED + own))
    crawl(inject=True)
    assert own in (build / "a.html").read_text()
    assert [found["name"] for found in markup(build / "a.html")] == ["Mine", "Another"]


def test_compressed_copies_follow_their_page(build, crawl):
    codecs = {"gz": gzip, "br": brotli, "zst": zstd}
    for suffix, codec in codecs.items():
        (build / f"a.html.{suffix}").write_bytes(codec.compress((build / "a.html").read_bytes()))
    (build / "b.html.gz").write_bytes(b"damaged")
    (build / "a.html").chmod(0o640)
    crawl(inject=True)
    assert (build / "b.html.gz").read_bytes() == b"damaged"
    for suffix, codec in codecs.items():
        twin = build / f"a.html.{suffix}"
        assert codec.decompress(twin.read_bytes()) == twin.with_suffix("").read_bytes()
    assert (len(markup(build / "a.html")), (build / "a.html").stat().st_mode & 0o777) == (1, 0o640)
    assert crawl(inject=True).written == []


def test_a_file_outside_the_folder_is_not_changed(build, crawl, tmp_path):
    source = (build / "a.html").rename(tmp_path / "source.html")
    (build / "a.html").symlink_to(source)
    report = crawl(inject=True)
    assert markup(source) == []
    assert [each.url for each in report.findings if each.rule == "not-injected"] == [
        f"{SITE}/a.html"
    ]


def test_the_audit_credits_the_markup(build, crawl, tmp_path):
    def unmarked():
        options = {"out": tmp_path / "audit", "state": tmp_path / "state", "no_external": True}
        report = vidmap.audit(build, public_url=SITE, **options)
        return sum(finding.rule == "player-without-markup" for finding in report.findings)

    assert unmarked() == 8
    crawl(inject=True)
    assert unmarked() == 0


def test_only_a_build_folder_can_be_injected(site, tmp_path):
    with pytest.raises(vidmap.Error, match="--inject needs a build folder"):
        vidmap.crawl(site.url, out=tmp_path, state=tmp_path / "state", inject=True)
    assert site.hits == []


def sitemap_of(dates):
    urls = (f"<url><loc>{SITE}/{x}.html</loc><lastmod>{dates[x]}</lastmod></url>" for x in dates)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{"".join(urls)}</urlset>'


def feed_of(dates):
    entries = (
        f'<entry><link href="{SITE}/{x}.html"/><updated>{dates[x]}</updated></entry>' for x in dates
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'


@pytest.mark.parametrize("listing", [sitemap_of, feed_of])
@pytest.mark.parametrize(
    "date, is_used",
    [
        ("2024-03-05T03:17:4{}Z", False),
        ("2024-03-0{}T03:17:41Z", True),
        ("2024-03-05T09:30:00Z", True),
    ],
    ids=["the build's time", "each its own", "typed alike"],
)
def test_the_time_of_a_build_is_no_upload_date(build, crawl, listing, date, is_used):
    dates = {name: date.format(number) for number, name in enumerate("fgh", 1)}
    for name in dates:
        (build / f"{name}.html").write_text(video_page(name))
    (build / "sitemap.xml").write_text(listing(dates))
    crawl(format=["jsonld"])
    objects = json.loads((build / "video-markup.json").read_text())
    assert [f"{SITE}/{name}.html" in objects for name in dates] == [is_used] * 3
