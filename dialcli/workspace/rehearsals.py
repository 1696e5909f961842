"""Stored rehearsals. Nothing that comes from a brief is kept anywhere else."""

import datetime
import sqlite3
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from dialcli.errors import DialError

LATEST = "last"


@dataclass(frozen=True)
class StoredRehearsal:
    id: int
    started: datetime.datetime
    seconds: float
    setup: str
    turns: list[str]
    """Like the setup, each is JSON."""
    draft: str


class RehearsalStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def ids(self, matter: str | None = None) -> list[int]:
        """Oldest first: all of them, or those of one matter."""
        query = "SELECT id FROM rehearsals WHERE ?1 IS NULL OR matter = ?1 ORDER BY id"
        return [id for (id,) in self._database.execute(query, (matter,))]

    def find(self, name: str) -> int:
        """By its number; `last` is the one that was used last."""
        ids = [id for (id,) in self._database.execute("SELECT id FROM rehearsals ORDER BY used, id")]
        if not ids:
            raise DialError("There is no rehearsal yet. Start one with `dialcli chat`.")
        if name != LATEST and name not in map(str, ids):
            raise DialError(f"There is no rehearsal '{name}'. Give a number from `dialcli rehearsals`, or '{LATEST}'.")
        return ids[-1] if name == LATEST else int(name)

    def get(self, id: int) -> StoredRehearsal:
        row = self._database.execute("SELECT * FROM rehearsals WHERE id = ?", (id,)).fetchone()
        turns = self._database.execute("SELECT turn FROM rehearsal_turns WHERE rehearsal = ? ORDER BY number", (id,))
        started = datetime.datetime.fromisoformat(row["started"])
        return StoredRehearsal(id, started, row["seconds"], row["setup"], [turn for (turn,) in turns], row["draft"])

    def add(self, matter: str, setup: str) -> int:
        with self._database:
            [(id,)] = self._database.execute(
                "INSERT INTO rehearsals VALUES (NULL, ?1, ?1, ?2, 0, ?3, '') RETURNING id", (_now(), matter, setup)
            )
        return id

    def save(self, id: int, seconds: float, known: int, turns: Mapping[int, str], draft: str = "") -> None:
        """Write turns by their numbers, if the rehearsal still has the `known` number of them."""
        with self._database:
            changed = self._database.execute(
                "UPDATE rehearsals SET used = ?2, seconds = ?3, draft = ?5"
                " WHERE id = ?1 AND ?4 = (SELECT count(*) FROM rehearsal_turns WHERE rehearsal = ?1)",
                (id, _now(), seconds, known, draft),
            )
            if not changed.rowcount:
                raise DialError(f"Rehearsal {id} was continued or deleted elsewhere. Leave, and use --resume {id}.")
            rows = [(id, number, turn) for number, turn in turns.items()]
            self._database.executemany("INSERT OR REPLACE INTO rehearsal_turns VALUES (?, ?, ?)", rows)

    def erase(self, ids: Collection[int]) -> None:
        """Delete, and leave none of the text in the file's free pages or in its log."""
        with self._database:
            self._database.execute("BEGIN IMMEDIATE")
            # Moving a row may have left a copy in its old page. So every page is freed, which zeroes it.
            for table in ("rehearsals", "rehearsal_turns"):
                kept = [row for row in self._database.execute(f"SELECT * FROM {table}") if row[0] not in ids]
                self._database.execute(f"DELETE FROM {table}")
                for row in kept:
                    self._database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", tuple(row))
        if self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise DialError("It is deleted, but its text stays in the workspace's log until the other dialcli ends.")


def _now() -> str:
    return datetime.datetime.now(datetime.UTC).isoformat()
