"""Find the browser, without importing Playwright, which may not be installed."""

import shutil
from importlib.util import find_spec

from pipelines.errors import UsageError

_USUAL_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)


def find_chromium(named: str | None) -> str:
    if not find_spec("playwright"):
        raise UsageError("--render needs the render extra: pip install 'vidmap[render]'.")
    if found := next(filter(None, map(shutil.which, [named] if named else _USUAL_NAMES)), None):
        return found
    if named:
        raise UsageError(f"--browser {named} is not a program. Name Chromium's executable.")
    raise UsageError(
        "--render needs Chromium, and none is on PATH. "
        "Install it (on Debian, `apt install chromium`), or name it with --browser."
    )
