"""Publishing to moto's S3 server on loopback."""

import os
import sys
import uuid

import pytest

from exporters.publish.publisher import claim
from pipelines.errors import RunError, UsageError
from tests.exporters.samples import (
    entries,
    framed,
    plan,
    published_entries,
    run,
    serve_videos,
    snapshot,
)
from tests.support.pages import knots, show

s3fs = pytest.importorskip("s3fs")
moto_server = pytest.importorskip("moto.server")


@pytest.fixture(scope="module")
def endpoint():
    server = moto_server.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield "http://{}:{}".format(*server.get_host_and_port())
    server.stop()


@pytest.fixture
def store(endpoint, monkeypatch):
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    s3fs.S3FileSystem.clear_instance_cache()
    return s3fs.S3FileSystem(use_listings_cache=False)


@pytest.fixture
def out(store):
    bucket = uuid.uuid4().hex
    store.mkdir(bucket)
    return f"s3://{bucket}/maps"


def objects(store, out):
    return {path.partition("/maps/")[2]: store.cat_file(path) for path in store.find(out)}


def test_a_bucket_gets_the_same_files_as_a_folder(store, out, tmp_path):
    for plain, jpeg in ((entries(9), b"old"), (entries(12, duration=5), b"new")):
        listed = framed(plain, jpeg)
        options = {"max_urls": 5, "formats": ["sitemap", "csv"], "jpeg": jpeg}
        with claim(plan(out), "run"):
            run(listed, out, **options)
        run(listed, tmp_path, **options)
        assert objects(store, out) == snapshot(tmp_path)
    assert run(listed, out, **options).written == []
    assert list(published_entries(plan(out))) == listed
    assert store.info(f"{out}/video-sitemap.xml")["ContentType"].endswith("/xml")


def test_parts_go_up_before_the_index_and_old_parts_go_last(out, caplog):
    run(entries(9), out, max_urls=5)
    with caplog.at_level("INFO", "werkzeug"):
        run(entries(9, duration=5), out, max_urls=5)
    steps = [
        "index" if "video-sitemap.xml" in line else method
        for line in caplog.messages[::-1]
        for method in ("PUT", "DELETE")
        if f"{method} /" in line
    ]
    assert list(dict.fromkeys(steps)) == ["DELETE", "index", "PUT"]


def test_the_guard_reads_the_bucket(store, out, runs, site):
    show(site, knots(range(20)))
    runs.crawl(out, gzip=True)
    before = objects(store, out)
    runs.lose_state()
    show(site, knots(range(2)))
    runs.crawl(out)
    assert runs.status == 3 and "18 of the 20" in runs.error
    assert objects(store, out) == before


def test_a_missing_bucket_fails_early(store):
    with pytest.raises(RunError, match="s3://absent/maps"), claim(plan("s3://absent/maps"), "run"):
        pass
    assert not store.exists("absent")


def test_a_store_without_whole_uploads_gets_renamed_files(tmp_path):
    out = f"local://{tmp_path}/out"
    with claim(plan(out), "run"):
        run(entries(2), out)
    assert set(snapshot(tmp_path)) == {"out/video-sitemap.xml"}


def test_an_unknown_scheme_is_named_without_its_password():
    with pytest.raises(UsageError) as error, claim(plan("s4://me:secret@host/maps"), "run"):
        pass
    assert "s4://host/maps" in str(error.value) and "secret" not in str(error.value)


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    with pytest.raises(RunError, match=r"vidmap\[remote\]"), claim(plan("s3://maps"), "run"):
        pass


def test_a_web_address_is_no_output(site):
    with pytest.raises(UsageError, match="--output-url"), claim(plan(site.url), "run"):
        pass
    assert site.hits == []


def test_the_command_publishes_to_a_bucket(store, out, site, vidmap):
    env = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
    vidmap.env = {name: value for name, value in vidmap.env.items() if "AWS_" not in name} | env
    crawl = ("crawl", site.url, "--no-check", "--no-external", "-o", out)
    serve_videos(site, 8)
    vidmap(*crawl)
    before = objects(store, out)
    assert before["video-sitemap.xml"].count(b"<video:video>") == 8
    serve_videos(site, 1)
    assert "7 of the 8" in vidmap(*crawl, status=3).stderr
    assert objects(store, out) == before
