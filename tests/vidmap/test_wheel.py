import subprocess
import sys
import zipfile

from tests.support.reference import ROOT

# Stands for the plain install: the extras cannot be imported, and the checkout is not on the path.
RUN_UNPACKED = f"""
import sys
sys.path[:] = ["unpacked", *(path for path in sys.path if path != {str(ROOT)!r})]
sys.modules.update(dict.fromkeys(["av", "playwright", "distributed", "dask", "fsspec"]))
from vidmap.cli import main
main()
"""


def test_the_wheel_works_without_the_checkout_and_the_extras(vidmap, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("vidmap-*.whl"))) as wheel:
        wheel.extractall(tmp_path / "unpacked")
    vidmap.path = sys.executable
    assert "vidmap[media]" in vidmap("-c", RUN_UNPACKED, "demo").stdout
    assert (tmp_path / "vidmap-demo/audit/audit.html").is_file()
    crawl = ("-c", RUN_UNPACKED, "crawl", "http://127.0.0.1:9")
    for extra, flag in (("render", "--render=auto"), ("cluster", "--workers=2")):
        assert f"vidmap[{extra}]" in vidmap(*crawl, flag, status=2).stderr
    assert "vidmap[remote]" in vidmap(*crawl, "-o", "s3://bucket", status=3).stderr
