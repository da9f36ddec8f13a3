"""Pages that only a browser can read."""

import json

from tests.support.server import Answer

HELPERS = """
const app = document.getElementById("app");
const player = (name) => `<video controls src="/v/${name}.mp4" poster="/t/${name}.png"></video>`;
const show = (name) => (app.innerHTML = `<h1>Knot ${name}</h1>${player(name)}`);
"""

ROUTER = """
fetch("/api" + location.pathname).then((reply) => reply.json()).then((data) => {
  if (data.video) show(data.video);
  else app.innerHTML = "<h1>Knots</h1>";
  for (const href of data.links ?? []) app.innerHTML += `<a href="${href}">Read on</a>`;
});
"""


def shell(script="", head=""):
    return (
        f"<!doctype html><html><head><title>Knots</title>{head}</head>"
        f'<body><div id="app"></div><script>{HELPERS}{script}</script></body></html>'
    )


def data(**fields):
    return Answer(json.dumps(fields), headers={"Content-Type": "application/json"})


def add_app(site, videos, others=()):
    """A client-routed app on a host that answers every path with its shell."""
    site.fallback = shell(head='<script defer src="/app.js"></script>')
    site["/app.js"] = ROUTER
    site["/api/"] = data(links=[*(f"/w/{name}" for name in videos), *others])
    for name in videos:
        site[f"/api/w/{name}"] = data(video=name, links=["/"])
    for path in others:
        site[f"/api{path}"] = data(links=["/"])
