import shutil
from pathlib import Path

import pytest

import crawler
from crawler.config.fingerprint import extraction_fingerprint


@pytest.mark.parametrize(
    ("file", "matters"),
    [
        ("pipelines/urls/providers/table.py", True),
        ("pipelines/grouping/pairs.py", True),
        ("crawler/extract/hints/layout.py", True),
        ("crawler/fetch/page_responses.py", True),
        ("exporters/formats/mrss.py", False),
    ],
)
def test_an_edit_changes_the_fingerprint_if_it_can_change_a_page(tmp_path, file, matters):
    for package in ("crawler", "pipelines", "exporters"):
        source = Path(crawler.__file__).parents[1] / package
        shutil.copytree(source, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    with (tmp_path / file).open("a") as edited:
        edited.write("# edited\n")
    assert (extraction_fingerprint(tmp_path) != extraction_fingerprint()) == matters
