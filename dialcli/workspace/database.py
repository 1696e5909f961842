"""The SQLite file and its numbered migrations."""

import sqlite3
from pathlib import Path

from dialcli.errors import DialError
from dialcli.files import lock_beside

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
)


def connect(path: Path) -> sqlite3.Connection:
    # The folder may be an existing, shared one; SQLite gives its side files this mode too.
    if not path.exists():
        path.touch(mode=0o600)
    # An app loads its agents in a worker thread.
    database = sqlite3.connect(path, timeout=120, check_same_thread=False)
    database.row_factory = sqlite3.Row
    try:
        with lock_beside(path):
            _migrate(database, path)
    except sqlite3.DatabaseError as error:
        raise DialError(f"Cannot open {path} ({error}). Restore it, or name another --workspace.") from error
    return database


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    version = database.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise DialError(f"{path} was written by a newer dialcli (format {version}). Upgrade dialcli.")
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("PRAGMA secure_delete = ON")
    for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
        database.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
