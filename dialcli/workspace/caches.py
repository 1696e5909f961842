"""Slow results, each under a key of all that shaped it. Every write is committed at once."""

import json
import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import msgspec
import numpy as np

from dialcli.files import digest

_PASSING_VECTORS = 50_000
_Value = TypeVar("_Value")


class EmbeddingStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: str) -> np.ndarray | None:
        row = self._database.execute("SELECT vector FROM embeddings WHERE key = ?", (key,)).fetchone()
        return None if row is None else np.frombuffer(row[0], dtype="<f2")

    def put(self, vectors: Iterable[tuple[str, np.ndarray]]) -> None:
        rows = [(key, vector.astype("<f2").tobytes()) for key, vector in vectors]
        with self._database:
            self._database.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)


class PassingEmbeddings(EmbeddingStore):
    """Kept in memory only, for text that must leave no trace."""

    def __init__(self) -> None:
        self._vectors: OrderedDict[str, np.ndarray] = OrderedDict()

    def get(self, key: str) -> np.ndarray | None:
        return self._vectors.get(key)

    def put(self, vectors: Iterable[tuple[str, np.ndarray]]) -> None:
        self._vectors.update((key, vector.astype("<f2")) for key, vector in vectors)
        while len(self._vectors) > _PASSING_VECTORS:
            self._vectors.popitem(last=False)


class CandidateStore:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, key: str) -> list[str] | None:
        row = self._database.execute("SELECT texts FROM candidates WHERE key = ?", (key,)).fetchone()
        return None if row is None else json.loads(row[0])

    def put(self, key: str, corpus: str, dialogue: str, turn: int, model: str, texts: Sequence[str]) -> None:
        """Store a state's candidates as its newest, also if they were there before."""
        with self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO candidates VALUES (?, ?, ?, ?, ?, ?)",
                (key, corpus, dialogue, turn, model, json.dumps(list(texts))),
            )

    def of(self, corpus: str) -> list[tuple[str, str, int, str, list[str]]]:
        """Each key with its dialogue, turn, model and texts; the oldest first."""
        query = "SELECT key, dialogue, turn, model, texts FROM candidates WHERE corpus = ? ORDER BY rowid"
        rows = self._database.execute(query, (corpus,))
        return [(key, dialogue, turn, model, json.loads(texts)) for key, dialogue, turn, model, texts in rows]

    def by_state(self, corpus: str) -> dict[tuple[str, int], list[str]]:
        """The newest candidates of each (dialogue, turn), so that a pool is one model's work."""
        return {(dialogue, turn): texts for _, dialogue, turn, _, texts in self.of(corpus)}


class OutputStore:
    """Whatever else a language model made: simulated turns, a judge's verdicts. Threads may share it."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._lock = database, threading.Lock()

    def remembered(self, kind: str, shaped_by: object, form: type[_Value], make: Callable[[], _Value]) -> _Value:
        """The stored value, or else a new one, which is stored at once."""
        return self.remembered_each(kind, [shaped_by], form, lambda _: [make()])[0]

    def remembered_each(
        self, kind: str, shaped_by: Sequence[object], form: type[_Value], make: Callable[[list[int]], Sequence[_Value]]
    ) -> list[_Value]:
        """The same for values that are made together: `make` gets the positions of those that are missing."""
        keys, values, missing = [digest(kind, each) for each in shaped_by], dict[str, _Value](), dict[str, int]()
        for position, key in enumerate(keys):
            with self._lock:
                row = self._database.execute("SELECT value FROM outputs WHERE key = ?", (key,)).fetchone()
            if row:
                values[key] = msgspec.json.decode(row[0], type=form)
            else:
                missing.setdefault(key, position)
        if missing:
            values |= zip(missing, make(list(missing.values())), strict=True)
            rows = [(key, kind, msgspec.json.encode(values[key]).decode()) for key in missing]
            with self._lock, self._database:
                self._database.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", rows)
        return [values[key] for key in keys]
