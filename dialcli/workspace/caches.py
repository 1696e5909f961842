"""Slow results, each under a key of all that shaped it. Each is committed at once, and made again if damaged."""

import json
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import msgspec
import numpy as np

from dialcli.files import code_digest, digest
from dialcli.workspace.database import Database
from dialcli.workspace.origins import STILL_THERE

DIALOGUE_STILL_THERE = "WHERE EXISTS (SELECT 1 FROM dialogues WHERE corpus = ?1 AND id = ?2)"
_PASSING_VECTORS = 50_000
_Value = TypeVar("_Value")


def decoded(row: Sequence[str] | None, form: type[_Value]) -> _Value | None:
    """Return the JSON in a row's last column as `form`, or None if there is no row or it is damaged."""
    try:
        return msgspec.json.decode(row[-1], type=form) if row else None
    except (msgspec.DecodeError, TypeError):
        return None


class EmbeddingStore:
    """This store keeps embeddings in the database by key, as 16-bit floats."""

    def __init__(self, database: Database, origin: int | None) -> None:
        self._database, self._origin = database, origin

    def get(self, key: str) -> np.ndarray | None:
        """Return the 16-bit vector that is stored under the key, or None."""
        row = self._database.execute("SELECT CAST(vector AS BLOB) FROM embeddings WHERE key = ?", (key,)).fetchone()
        return None if row is None else np.frombuffer(row[0], "<f2", len(row[0]) // 2)

    def put(self, vectors: Iterable[tuple[str, np.ndarray]]) -> None:
        """Store vectors by key, unless the workspace is read-only or a source has been removed meanwhile."""
        rows = [(self._origin, key, vector.astype("<f2").tobytes()) for key, vector in vectors]
        self._database.cache(f"INSERT OR REPLACE INTO embeddings SELECT ?2, ?3, ?1 {STILL_THERE}", rows)


class PassingEmbeddings(EmbeddingStore):
    """This store keeps the latest embeddings in memory only, for text that must leave no trace."""

    def __init__(self) -> None:
        self._vectors: OrderedDict[str, np.ndarray] = OrderedDict()

    def get(self, key: str) -> np.ndarray | None:
        """Return the 16-bit vector that is held under the key, or None."""
        return self._vectors.get(key)

    def put(self, vectors: Iterable[tuple[str, np.ndarray]]) -> None:
        """Hold vectors by key, and drop the oldest once there are too many."""
        self._vectors.update((key, vector.astype("<f2")) for key, vector in vectors)
        while len(self._vectors) > _PASSING_VECTORS:
            self._vectors.popitem(last=False)


class CandidateStore:
    """This store keeps the candidates that a language model wrote for the states of a corpus."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> list[str] | None:
        """Return the candidates that are stored under the key, or None if they are missing or damaged."""
        return decoded(
            self._database.execute("SELECT texts FROM candidates WHERE key = ?", (key,)).fetchone(), list[str]
        )

    def put(self, key: str, corpus: str, dialogue: str, turn: int, model: str, texts: Sequence[str]) -> None:
        """Store a state's candidates as its newest, also if they were there before."""
        with self._database.transaction():
            self._database.execute(
                f"INSERT OR REPLACE INTO candidates SELECT ?3, ?1, ?2, ?4, ?5, ?6 {DIALOGUE_STILL_THERE}",
                (corpus, dialogue, key, turn, model, json.dumps(list(texts))),
            )

    def of(self, corpus: str) -> list[tuple[str, str, int, str, list[str]]]:
        """Return each of a corpus's keys with its dialogue, turn, model and texts, the oldest first."""
        query = "SELECT key, dialogue, turn, model, texts FROM candidates WHERE corpus = ? ORDER BY rowid"
        rows = self._database.execute(query, (corpus,))
        return [(row[0], row[1], row[2], row[3], texts) for row in rows if (texts := decoded(row, list[str]))]

    def by_state(self, corpus: str) -> dict[tuple[str, int], list[str]]:
        """Return the newest candidates of each (dialogue, turn), so that a pool is one model's work."""
        return {(dialogue, turn): texts for _, dialogue, turn, _, texts in self.of(corpus)}


class OutputStore:
    """This store keeps whatever else a language model made, such as simulated turns and a judge's verdicts.

    Threads may share it.
    """

    def __init__(self, database: Database, origin: int | None) -> None:
        self._database, self._origin, self._lock = database, origin, threading.Lock()

    def get(self, kind: str, shaped_by: object, form: type[_Value]) -> _Value | None:
        """Return the value of this kind that was stored for `shaped_by` by this very code, or None."""
        with self._lock:
            query = "SELECT value FROM outputs WHERE key = ?"
            return decoded(self._database.execute(query, (_key(kind, shaped_by),)).fetchone(), form)

    def remembered(self, kind: str, shaped_by: object, form: type[_Value], make: Callable[[], _Value]) -> _Value:
        """Return the stored value, or else a new one from `make`, which is stored at once."""
        return self.remembered_each(kind, [shaped_by], form, lambda _: [make()])[0]

    def remembered_each(
        self, kind: str, shaped_by: Sequence[object], form: type[_Value], make: Callable[[list[int]], Sequence[_Value]]
    ) -> list[_Value]:
        """Return the stored value for each of `shaped_by`, after making and storing the missing ones together.

        `make` gets the positions of those that are missing.
        """
        keys, values, missing = [_key(kind, each) for each in shaped_by], dict[str, _Value](), dict[str, int]()
        for position, key in enumerate(keys):
            if (value := self.get(kind, shaped_by[position], form)) is None:
                missing.setdefault(key, position)
            else:
                values[key] = value
        if missing:
            values |= zip(missing, make(list(missing.values())), strict=True)
            rows = [(self._origin, key, kind, msgspec.json.encode(values[key]).decode()) for key in missing]
            with self._lock:
                self._database.cache(f"INSERT OR REPLACE INTO outputs SELECT ?2, ?3, ?4, ?1 {STILL_THERE}", rows)
        return [values[key] for key in keys]


def _key(kind: str, shaped_by: object) -> str:
    return digest(code_digest(), kind, shaped_by)
