"""The SQLite file and its numbered migrations."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from dialcli.errors import DialError
from dialcli.files import is_writable, lock_beside

# Append only: `user_version` counts how many of these a file has had.
MIGRATIONS = (
    """
    CREATE TABLE corpora (name TEXT PRIMARY KEY, task TEXT NOT NULL);
    CREATE TABLE dialogues (
        corpus TEXT NOT NULL REFERENCES corpora,
        id TEXT NOT NULL,
        case_id TEXT NOT NULL,
        title TEXT NOT NULL,
        date TEXT,
        domain TEXT NOT NULL,
        domain_guessed INTEGER NOT NULL,
        own_split TEXT,
        split TEXT,
        turn_count INTEGER NOT NULL,
        turns_digest TEXT NOT NULL,
        context TEXT NOT NULL,
        question TEXT NOT NULL,
        goal TEXT,
        turns TEXT NOT NULL,
        PRIMARY KEY (corpus, id)
    );
    CREATE INDEX dialogues_by_content ON dialogues (corpus, turns_digest);
    CREATE TABLE embeddings (key TEXT PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE candidates (
        key TEXT PRIMARY KEY,
        corpus TEXT NOT NULL,
        dialogue TEXT NOT NULL,
        turn INTEGER NOT NULL,
        model TEXT NOT NULL,
        texts TEXT NOT NULL
    );
    CREATE INDEX candidates_by_dialogue ON candidates (corpus, dialogue);
    """,
    """
    CREATE TABLE labels (
        corpus TEXT NOT NULL,
        dialogue TEXT NOT NULL,
        labeller TEXT NOT NULL,
        key TEXT NOT NULL,
        labels TEXT NOT NULL,
        PRIMARY KEY (corpus, dialogue, labeller)
    );
    CREATE TABLE outputs (key TEXT PRIMARY KEY, kind TEXT NOT NULL, value TEXT NOT NULL);
    """,
    """
    CREATE TABLE rehearsals (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started TEXT NOT NULL,
        used TEXT NOT NULL,
        matter TEXT NOT NULL,
        seconds REAL NOT NULL,
        setup TEXT NOT NULL,
        draft TEXT NOT NULL
    );
    CREATE TABLE rehearsal_turns (
        rehearsal INTEGER NOT NULL REFERENCES rehearsals,
        number INTEGER NOT NULL,
        turn TEXT NOT NULL,
        PRIMARY KEY (rehearsal, number)
    );
    CREATE TABLE ratings (
        rater TEXT NOT NULL,
        item TEXT NOT NULL,
        system TEXT NOT NULL,
        quality TEXT NOT NULL,
        score REAL NOT NULL,
        against TEXT NOT NULL,
        case_id TEXT NOT NULL,
        turn TEXT NOT NULL,
        against_turn TEXT NOT NULL,
        shown_with TEXT NOT NULL,
        PRIMARY KEY (rater, item, system, quality, against)
    );
    CREATE TABLE verdicts (
        judge TEXT NOT NULL,
        item TEXT NOT NULL,
        system TEXT NOT NULL,
        quality TEXT NOT NULL,
        score REAL NOT NULL,
        against TEXT NOT NULL,
        case_id TEXT NOT NULL,
        turn TEXT NOT NULL,
        against_turn TEXT NOT NULL,
        PRIMARY KEY (judge, quality, turn, against_turn)
    );
    """,
    """
    ALTER TABLE corpora ADD COLUMN given_task TEXT;
    ALTER TABLE corpora ADD COLUMN created TEXT;
    ALTER TABLE dialogues ADD COLUMN split_declared INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE dialogues ADD COLUMN sketch BLOB;
    CREATE TABLE readings (
        corpus TEXT NOT NULL,
        file TEXT NOT NULL,
        as_read TEXT NOT NULL,
        dialogue TEXT NOT NULL,
        PRIMARY KEY (corpus, file, as_read)
    );
    CREATE INDEX readings_by_dialogue ON readings (corpus, dialogue, file);
    CREATE TABLE origins (id INTEGER PRIMARY KEY AUTOINCREMENT, sources TEXT NOT NULL UNIQUE);
    ALTER TABLE embeddings ADD COLUMN origin INTEGER;
    ALTER TABLE outputs ADD COLUMN origin INTEGER;
    ALTER TABLE verdicts ADD COLUMN origin INTEGER;
    """,
)


class Damaged(DialError):
    """A stored row is not as it was written."""


class Database(sqlite3.Connection):
    """This is the connection to a workspace's SQLite file, which may be read-only."""

    read_only = False

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Run the block as one transaction, while no other command writes. Within another, it is part of that one."""
        if self.in_transaction:
            yield
            return
        with self:
            self.execute("BEGIN IMMEDIATE")
            yield

    def cache(self, statement: str, rows: Sequence[Sequence[object]]) -> None:
        """Write what could be made again. A read-only workspace does without."""
        if rows and not self.read_only:
            with self.transaction():
                self.executemany(statement, rows)

    def erase_deleted(self) -> None:
        """Rebuild the file and empty its log, or raise if another command is using the log.

        Copies of deleted text may lie in any page that a row has moved from, and in the log.
        """
        self.execute("VACUUM")
        if self.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise DialError("It is removed, but its text stays in the workspace's log until the other dialcli ends.")


def connect(path: Path) -> Database:
    """Open the database, making or migrating it if need be. One that cannot be written is opened read-only."""
    try:
        if path.exists() and not (is_writable(path) and is_writable(path.parent)):
            return _read_only(path)
        # The folder may be an existing, shared one; SQLite gives its side files this mode too.
        if not path.exists():
            path.touch(mode=0o600)
        database = _opened(path.absolute().as_uri())
        with lock_beside(path):
            _version(database, path)
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            database.execute("PRAGMA secure_delete = ON")
            _migrate(database, path)
    except sqlite3.DatabaseError as error:
        raise DialError(f"Cannot open {path} ({error}). Restore it, or name another --workspace.") from error
    return database


def _read_only(path: Path) -> Database:
    # With no log, SQLite would want to make one, unless it is told that the file will not change.
    has_log = path.with_name(f"{path.name}-wal").exists()
    database = _opened(f"{path.absolute().as_uri()}?{'mode=ro' if has_log else 'immutable=1'}")
    if _version(database, path) < len(MIGRATIONS):
        with closing(database) as original:
            # A temporary file with no name.
            original.backup(database := _opened(""))
        _migrate(database, path)
    database.execute("PRAGMA query_only = ON")
    database.read_only = True
    return database


def _opened(uri: str) -> Database:
    # An app loads its agents in a worker thread.
    database = sqlite3.connect(uri, timeout=120, check_same_thread=False, factory=Database, uri=True)
    database.row_factory = sqlite3.Row
    # Or one damaged byte would be an error that prints the whole row.
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def _version(database: Database, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise DialError(f"{path} was written by a newer dialcli (format {version}). Upgrade dialcli.")
    return version


def _migrate(database: Database, path: Path) -> None:
    version = _version(database, path)
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        database.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
