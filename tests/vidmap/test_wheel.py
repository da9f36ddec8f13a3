import pytest

# Stands for the plain install: the extras cannot be imported.
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["av", "playwright", "distributed", "dask", "fsspec"]))
from vidmap.cli import main
main()
"""


def test_the_wheel_is_typed_and_runs_as_a_module(python, wheel_folder):
    for package in ("vidmap", "crawler", "pipelines", "exporters"):
        assert (wheel_folder / package / "py.typed").is_file()
    assert str(wheel_folder) in python("-c", "import vidmap; print(vidmap.__file__)").stdout
    assert "vidmap crawl example.com" in python("-m", "vidmap", "--help").stdout


def test_the_wheel_works_without_the_extras(python, tmp_path):
    assert "vidmap[media]" in python("-c", WITHOUT_EXTRAS, "demo").stdout
    assert (tmp_path / "vidmap-demo/audit/audit.html").is_file()


@pytest.mark.parametrize(
    ("extra", "flag", "status"),
    [
        pytest.param("render", "--render=auto", 2),
        ("cluster", "--cluster=127.0.0.1:9", 2),
        ("remote", "--out=s3://bucket", 3),
    ],
)
def test_a_missing_extra_is_named(python, extra, flag, status):
    done = python("-c", WITHOUT_EXTRAS, "crawl", "http://127.0.0.1:9", flag, status=status)
    assert f"vidmap[{extra}]" in done.stderr
