"""Serving a generated site with nginx."""

import contextlib
import json
import shutil
import socket
import string
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

NGINX_CONF = string.Template("""\
daemon off;
master_process off;
pid nginx.pid;
events { worker_connections 1000; }
http {
    types { text/html html; text/plain txt; image/png png; video/mp4 mp4; }
    charset utf-8;
    log_format brief '$$request_method $$request_uri $$status $$body_bytes_sent';
    access_log access.log brief;
    log_not_found off;
    client_body_temp_path tmp;
    proxy_temp_path tmp;
    fastcgi_temp_path tmp;
    uwsgi_temp_path tmp;
    scgi_temp_path tmp;
    gzip_static on;
    gzip_vary on;
    etag on;
    keepalive_requests 100000;
    server { listen 127.0.0.1:$port; root ../www; }
}
""")


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def serve(out: Path) -> Iterator[str]:
    """Serve a generated site with nginx at its origin, and yield that origin.

    ``out/run/access.log`` starts empty and gets one line per request:
    ``METHOD PATH STATUS BODY_BYTES``.
    """
    origin: str = json.loads((out / "truth.json").read_bytes())["origin"]
    parts = urlsplit(origin)
    if parts.scheme != "http" or parts.hostname not in ("127.0.0.1", "localhost"):
        raise ValueError(f"can only serve a plain HTTP loopback origin, not {origin}")
    port = parts.port or 80
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        raise FileNotFoundError("nginx is not installed")
    with socket.socket() as claim:  # fail now if another server has the port
        claim.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        claim.bind(("127.0.0.1", port))

    run = out.resolve() / "run"
    run.mkdir(exist_ok=True)
    (run / "access.log").write_bytes(b"")
    (run / "nginx.conf").write_text(NGINX_CONF.substitute(port=port), encoding="utf-8")
    server = subprocess.Popen([nginx, "-p", run, "-c", "nginx.conf", "-e", "stderr"])
    try:
        deadline = time.monotonic() + 10
        while not _listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise OSError("nginx did not start")
            time.sleep(0.02)
        yield origin
    finally:
        server.terminate()
        server.wait()
