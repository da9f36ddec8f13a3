"""The audit of a site that real software made."""

import vidmap
from tests.software import wordpress_posts
from tests.software.expected import vimeo_thumbnail
from tests.software.wordpress import THEMES


def test_the_markup_to_paste_lacks_only_what_wordpress_does_not_show(wordpress, tmp_path, out):
    site = wordpress(THEMES[0])
    overrides = vimeo_thumbnail(site.root, tmp_path)
    report = vidmap.audit(
        site.url, out=out, state=tmp_path / "state", no_external=True, overrides=overrides
    )
    lacks = {
        video.video.rpartition("/")[2]: video.markup_lacks
        for video in report.videos
        if video.markup
    }
    assert len(lacks) == len(wordpress_posts.VIDEOS)
    # These pages have no picture, or no date, anywhere.
    assert {name.partition(".")[0]: missing for name, missing in lacks.items() if missing} == {
        "lids": ["thumbnailUrl"],
        "unloading": ["thumbnailUrl", "uploadDate"],
        "tour": ["uploadDate"],
        # A playlist's tracks show only WordPress's icon for a video file.
        **{f"teapot-{part}": ["thumbnailUrl"] for part in ("body", "join", "spout")},
    }
