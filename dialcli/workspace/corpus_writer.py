"""Changes to one corpus's dialogues, within a transaction."""

import datetime
from dataclasses import dataclass, replace

import msgspec

from dialcli.dialogue import Dialogue
from dialcli.workspace import near_copies, origins
from dialcli.workspace.corpora import dialogue_of, turns_digest
from dialcli.workspace.database import Damaged, Database

_WORDS_BY_CHANCE = 8
"""Dialogues this short, such as a lone "Hello", can be alike and yet be two."""


@dataclass(frozen=True)
class Stored:
    dialogue: Dialogue
    """Its `split` is the one that its file gave."""
    domain_guessed: bool
    split_declared: bool
    sketch: bytes


class CorpusWriter:
    def __init__(self, database: Database, corpus: str, task: str) -> None:
        self._database, self._corpus = database, corpus
        self.withdrawn: set[str] = set()
        """The ids of the dialogues that lost any text."""
        now = datetime.datetime.now(datetime.UTC).isoformat()
        database.execute("INSERT OR IGNORE INTO corpora (name, task, created) VALUES (?, ?, ?)", (corpus, task, now))

    def get(self, id: str) -> Stored | None:
        """A damaged one is deleted, so that ingesting its file again mends it."""
        row = self._database.execute(
            "SELECT * FROM dialogues WHERE corpus = ? AND id = ?", (self._corpus, id)
        ).fetchone()
        if row is None:
            return None
        try:
            dialogue = replace(dialogue_of(row), split=row["own_split"])
        except Damaged:
            self.delete(id)
            return None
        return Stored(dialogue, bool(row["domain_guessed"]), bool(row["split_declared"]), row["sketch"] or b"")

    def digests(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT id, turns_digest FROM dialogues WHERE corpus = ?", (self._corpus,)))

    def sketch(self, id: str) -> bytes:
        stored = self.get(id)
        return stored.sketch or near_copies.sketch(stored.dialogue.turns) if stored else b""

    def count_files(self, id: str) -> int:
        query = "SELECT count(DISTINCT file) FROM readings WHERE corpus = ? AND dialogue = ?"
        return int(self._database.execute(query, (self._corpus, id)).fetchone()[0])

    def same_transcript(self, dialogue: Dialogue) -> str | None:
        """The id of another dialogue with these very turns."""
        chance = sum(len(turn.text.split()) for turn in dialogue.turns) <= _WORDS_BY_CHANCE
        rows = self._database.execute(
            "SELECT id, context FROM dialogues WHERE corpus = ? AND turns_digest = ? AND id != ?",
            (self._corpus, turns_digest(dialogue.turns), dialogue.id),
        ).fetchall()
        return next((id for id, context in rows if context == dialogue.context or not chance), None)

    def put(self, new: Stored, old: Stored | None) -> None:
        dialogue = new.dialogue
        if old and (old.dialogue.turns, old.dialogue.context) != (dialogue.turns, dialogue.context):
            # Both are kept by the turn's number and role, and candidates were written for the context.
            self._delete_from(dialogue.id, "candidates", *["labels"] * (old.dialogue.turns != dialogue.turns))
        if old and _texts(old.dialogue) - _texts(dialogue):
            self.withdrawn.add(dialogue.id)
        columns = {
            name: getattr(dialogue, name) for name in ("id", "title", "domain", "context", "question", "goal")
        } | {
            "corpus": self._corpus,
            "case_id": dialogue.case,
            "date": dialogue.date and dialogue.date.isoformat(),
            "domain_guessed": new.domain_guessed,
            "own_split": dialogue.split,
            "split_declared": new.split_declared,
            "turn_count": len(dialogue.turns),
            "turns_digest": turns_digest(dialogue.turns),
            "turns": msgspec.json.encode(dialogue.turns).decode(),
            "sketch": new.sketch,
        }
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        self._database.execute(f"INSERT OR REPLACE INTO dialogues ({names}) VALUES ({marks})", [*columns.values()])

    def delete(self, id: str) -> None:
        self.withdrawn.add(id)
        self._database.execute("DELETE FROM dialogues WHERE corpus = ? AND id = ?", (self._corpus, id))
        self._delete_from(id, "labels", "candidates", "readings")

    def readings(self, file: str) -> dict[str, str]:
        """What the file gave when it was last read: each dialogue's digest as read, with the id that it got."""
        query = "SELECT as_read, dialogue FROM readings WHERE corpus = ? AND file = ?"
        return dict(self._database.execute(query, (self._corpus, file)))

    def add_readings(self, file: str, ids: dict[str, str]) -> None:
        """They take the place of the file's earlier readings of those dialogues."""
        place = [(self._corpus, file, id) for id in ids.values()]
        self._database.executemany("DELETE FROM readings WHERE corpus = ? AND file = ? AND dialogue = ?", place)
        rows = [(self._corpus, file, as_read, id) for as_read, id in ids.items()]
        self._database.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)", rows)

    def forget_what_was_made(self) -> None:
        """Embeddings, simulations and found acts do not say which dialogue they came from, so all of them go."""
        origins.forget(self._database, origins.of_corpora(self._corpus))
        self._database.execute(
            "UPDATE corpora SET task = coalesce(given_task, task), given_task = NULL WHERE name = ?", (self._corpus,)
        )

    def _delete_from(self, id: str, *tables: str) -> None:
        for table in tables:
            self._database.execute(f"DELETE FROM {table} WHERE corpus = ? AND dialogue = ?", (self._corpus, id))


def _texts(dialogue: Dialogue) -> set[str | None]:
    """Those that anything is made from."""
    return {dialogue.context, dialogue.question, dialogue.goal, *(turn.text for turn in dialogue.turns)} - {"", None}
