"""What each cached result was made from, so that it goes when any of that is removed."""

import json
from collections.abc import Collection

from dialcli.workspace.database import Database

Sources = frozenset[str]
"""Corpora, runs and replay buffers, each as the functions below name it."""
_TABLES = ("embeddings", "outputs", "verdicts")
STILL_THERE = "WHERE EXISTS (SELECT 1 FROM origins WHERE id = ?1)"
"""For an INSERT, so that a command that was running during a removal puts nothing back."""


def of_corpora(*names: str) -> Sources:
    """Return the sources that stand for these corpora."""
    return frozenset(f"corpus {name}" for name in names)


def of_runs(*references: str) -> Sources:
    """Return the sources that stand for these runs, each given as `NAME@VERSION`."""
    return frozenset(f"run {reference}" for reference in references)


def of_buffers(*keys: str) -> Sources:
    """Return the sources that stand for these replay buffers."""
    return frozenset(f"buffer {key}" for key in keys)


def origin_of(database: Database, sources: Sources) -> int | None:
    """Return the number that rows made from these sources carry, or None where nothing can be stored."""
    if database.read_only:
        return None
    text, query = json.dumps(sorted(sources)), "SELECT id FROM origins WHERE sources = ?"
    if not (row := database.execute(query, (text,)).fetchone()):
        with database.transaction():
            database.execute("INSERT OR IGNORE INTO origins (sources) VALUES (?)", (text,))
            row = database.execute(query, (text,)).fetchone()
    return int(row[0])


def forget(database: Database, sources: Collection[str]) -> None:
    """Delete all that was made from any of the sources. Caches of format 3 name no origin, so they go too."""
    with database.transaction():
        for id, text in database.execute("SELECT id, sources FROM origins").fetchall():
            if any(json.dumps(source) in text for source in sources):
                database.execute("DELETE FROM origins WHERE id = ?", (id,))
        for table in _TABLES:
            unknown = "" if table == "verdicts" else "origin IS NULL OR"
            database.execute(
                f"DELETE FROM {table} WHERE {unknown} origin > 0 AND origin NOT IN (SELECT id FROM origins)"
            )
