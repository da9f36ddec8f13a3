"""State files that are damaged, foreign, or beyond this Python's SQLite."""

import sqlite3
from contextlib import closing

import pytest

from crawler.run.job import open_state
from pipelines.errors import RunError
from pipelines.model.page import Page
from pipelines.store import Store

DAMAGE = {
    "cut in half": lambda data: data[: len(data) // 2],
    "cut in the header": lambda data: data[:40],
    "zeros": lambda data: bytes(len(data)),
    "a garbled schema": lambda data: data[:100] + b"\xff" * 3000 + data[3100:],
    "a garbled page": lambda data: data[:-4096] + b"\xff" * 4096,
}


@pytest.fixture
def path(tmp_path):
    with closing(Store.open(tmp_path / "state")) as store, store.db:
        for number in range(2000):
            store.pages.put(Page(f"https://example.com/{number}"))
    return tmp_path / "state"


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_state_is_set_aside(path, damage, caplog):
    path.write_bytes(damaged := damage(path.read_bytes()))
    with open_state(path, heals=True) as state:
        assert state.main.pages.get("https://example.com/1") is None
    assert path.with_name("state.damaged").read_bytes() == damaged
    assert "is damaged" in caplog.text


def test_a_sound_state_stays(path):
    with open_state(path, heals=True) as state:
        assert state.main.pages.get("https://example.com/1")


def test_an_unknown_file_is_set_aside_only_at_a_path_that_vidmap_chose(path):
    path.write_text("My notes")
    with pytest.raises(RunError, match="not a vidmap state"), open_state(path, heals=True):
        pass
    with open_state(path, heals=True, is_default=True):
        assert path.with_name("state.damaged").read_text() == "My notes"


def test_an_old_sqlite_is_refused(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(RunError, match=r"needs SQLite 3\.35"):
        Store.open(None)
