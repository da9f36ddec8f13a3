import signal
import sqlite3
from contextlib import closing

import pytest

from pipelines.errors import RunError
from pipelines.store import Store
from pipelines.store.database import reporting_state_errors
from vidmap import cli


@pytest.fixture
def state(tmp_path):
    path = tmp_path / "state.sqlite"
    with closing(Store.open(path)) as store:
        store.remember("site", "https://example.com/")
        store.commit()
    return path


def execute(path, *statements):
    with reporting_state_errors(path), closing(sqlite3.connect(path, timeout=0)) as db:
        for statement in statements:
            db.execute(statement)


def test_a_full_state_file_blames_the_disk(state):
    with pytest.raises(RunError, match="disk space"):
        execute(state, "PRAGMA max_page_count = 1", "INSERT INTO meta VALUES ('', zeroblob(99999))")


def test_a_locked_state_file_blames_the_other_program(state):
    with closing(sqlite3.connect(state)) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        with pytest.raises(RunError, match="Another program"):
            execute(state, "DELETE FROM meta")


def test_a_damaged_state_file_is_called_damaged(state):
    whole = state.read_bytes()
    state.write_bytes(whole[:100] + b"\xff" * (len(whole) - 100))
    with pytest.raises(RunError, match="damaged"):
        execute(state, "SELECT * FROM meta")


@pytest.mark.parametrize("statement", ["SELECT nothing_", "INSERT INTO meta VALUES ('site', '')"])
def test_a_wrong_statement_blames_neither_disk_nor_file(state, statement):
    with pytest.raises(sqlite3.Error):
        execute(state, statement)


def test_a_crash_does_not_pass_for_findings(monkeypatch, capsys):
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(cli.vidmap, "main", lambda **options: 1 / 0)
    with pytest.raises(SystemExit) as ended:
        cli.main()
    assert ended.value.code == 3
    assert "ZeroDivisionError" in capsys.readouterr().err
