import re
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
import pytest

from dialcli.errors import DialError
from dialcli.workspace import Workspace, database


def test_a_workspace_is_private_to_its_owner(workspace, folder):
    assert [path.stat().st_mode & 0o077 for path in (folder, folder / "dialcli.sqlite", folder / "runs")] == [0, 0, 0]


def test_a_migration_runs_once_and_keeps_the_data(trained, folder, monkeypatch):
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, "CREATE TABLE later (x)"))
    for _ in range(2):
        with closing(Workspace(folder)) as opened:
            assert len(opened.corpora.get(None).entries) == 24


def test_a_newer_workspace_is_refused(workspace, folder):
    with closing(sqlite3.connect(folder / "dialcli.sqlite")) as file:
        file.execute("PRAGMA user_version = 99")
    with pytest.raises(DialError, match="newer dialcli"):
        Workspace(folder)


def test_a_run_that_fails_while_saving_never_appears(trained):
    record = trained.runs.get("rol-criminal").record
    with pytest.raises(KeyboardInterrupt), trained.runs.create("rol-criminal", record):
        raise KeyboardInterrupt
    assert trained.runs.versions("rol-criminal") == [1]


def test_a_name_that_another_corpus_holds_is_refused(trained):
    record = msgspec.structs.replace(trained.runs.get("rol-criminal").record, corpus="other")
    with pytest.raises(DialError, match="corpus 'fictional'"), trained.runs.create("rol-criminal", record):
        pass


def test_no_query_needs_a_newer_sqlite_than_rhel_9_has():
    newer = re.compile(r"RETURNING|ON CONFLICT DO|DROP COLUMN|STRICT\b|->>|(?:RIGHT|FULL) (?:OUTER )?JOIN|unixepoch")
    assert [path.name for path in Path(database.__file__).parent.glob("*.py") if newer.search(path.read_text())] == []
