from distributed import Security

from tests.support.pages import OFFLINE, add_videos, contents, listed, video_page


def test_a_killed_worker_changes_nothing(vidmap, site, tmp_path, start_cluster):
    cluster = start_cluster(workers=2)
    add_videos(site, 60)
    vidmap("crawl", site.url, *OFFLINE, "-o", "alone", "--state", "alone.sqlite")
    site["/w/30"] = lambda hit: cluster.workers[0].kill() or video_page(30)
    cluster.await_workers(2)
    vidmap("crawl", site.url, *OFFLINE, "-o", "shared", "--cluster", cluster.address)
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")


def test_a_worker_of_another_version_is_refused(vidmap, site, tmp_path, start_cluster):
    (tmp_path / "old" / "crawler").mkdir(parents=True)
    (tmp_path / "old" / "crawler" / "__init__.py").write_text('__version__ = "0.0.1"')
    cluster = start_cluster()
    cluster.add_worker(env={"PYTHONPATH": str(tmp_path / "old")})
    add_videos(site, 3)
    cluster.await_workers(1)
    crawl = ("crawl", site.url, *OFFLINE, "--cluster", cluster.address)
    assert "It has vidmap version 0.0.1" in vidmap(*crawl, status=3).stderr
    cluster.add_worker()
    cluster.await_workers(2)
    assert "Refused the worker" in vidmap(*crawl).stderr
    assert len(listed(tmp_path)) == 3


def test_tls(vidmap, site, tmp_path, start_cluster):
    keys = Security.temporary()
    pem = tmp_path / "cluster.pem"
    pem.write_text(keys.tls_client_cert + keys.tls_client_key)
    cluster = start_cluster(workers=1, tls=pem)
    add_videos(site, 3)
    cluster.await_workers(1)
    # The authority comes from Dask's own settings.
    vidmap(
        *("crawl", site.url, *OFFLINE, "--cluster", cluster.address),
        *("--cluster-cert", pem, "--cluster-key", pem),
        env={"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(pem)},
    )
    assert len(listed(tmp_path)) == 3
