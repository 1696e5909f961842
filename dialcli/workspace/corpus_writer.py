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
    """This holds a dialogue as it is stored, with its MinHash sketch and how it got its domain and split."""

    dialogue: Dialogue
    """Its `split` is the one that its file gave."""
    domain_guessed: bool
    split_declared: bool
    sketch: bytes


class CorpusWriter:
    """A writer adds, replaces and deletes the dialogues of one corpus, which it makes if need be."""

    def __init__(self, database: Database, corpus: str, task: str) -> None:
        self._database, self._corpus = database, corpus
        self.withdrawn: set[str] = set()
        """The ids of the dialogues that lost any text."""
        now = datetime.datetime.now(datetime.UTC).isoformat()
        database.execute("INSERT OR IGNORE INTO corpora (name, task, created) VALUES (?, ?, ?)", (corpus, task, now))

    def get(self, id: str) -> Stored | None:
        """Return a stored dialogue, or None. A damaged one is deleted, so that ingesting its file again mends it."""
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
        """Return the digest of each dialogue's turns, by id."""
        return dict(self._database.execute("SELECT id, turns_digest FROM dialogues WHERE corpus = ?", (self._corpus,)))

    def sketch(self, id: str) -> bytes:
        """Return a dialogue's MinHash sketch, which is empty if there is no such dialogue."""
        stored = self.get(id)
        return stored.sketch or near_copies.sketch(stored.dialogue.turns) if stored else b""

    def count_files(self, id: str) -> int:
        """Count the files that this dialogue was read from."""
        query = "SELECT count(DISTINCT file) FROM readings WHERE corpus = ? AND dialogue = ?"
        return int(self._database.execute(query, (self._corpus, id)).fetchone()[0])

    def same_transcript(self, dialogue: Dialogue) -> str | None:
        """Return the id of another dialogue with these very turns, or None.

        If they are short enough to be alike by chance, the context must be the same too.
        """
        is_short = sum(len(turn.text.split()) for turn in dialogue.turns) <= _WORDS_BY_CHANCE
        rows = self._database.execute(
            "SELECT id, context FROM dialogues WHERE corpus = ? AND turns_digest = ? AND id != ?",
            (self._corpus, turns_digest(dialogue.turns), dialogue.id),
        ).fetchall()
        return next((id for id, context in rows if context == dialogue.context or not is_short), None)

    def put(self, new: Stored, old: Stored | None) -> None:
        """Store a dialogue in place of `old`, and delete the candidates and labels that no longer fit it."""
        dialogue = new.dialogue
        if old and (old.dialogue.turns, old.dialogue.context) != (dialogue.turns, dialogue.context):
            # Both are kept by the turn's number and role, and candidates were written for the context.
            self._delete_from(dialogue.id, "candidates")
            if old.dialogue.turns != dialogue.turns:
                self._delete_from(dialogue.id, "labels")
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
        """Delete a dialogue with its labels, candidates and readings, and count it as withdrawn."""
        self.withdrawn.add(id)
        self._database.execute("DELETE FROM dialogues WHERE corpus = ? AND id = ?", (self._corpus, id))
        self._delete_from(id, "labels", "candidates", "readings")

    def readings(self, file: str) -> dict[str, str]:
        """Return what the file gave when last read: each dialogue's digest as read, with the id that it got."""
        query = "SELECT as_read, dialogue FROM readings WHERE corpus = ? AND file = ?"
        return dict(self._database.execute(query, (self._corpus, file)))

    def add_readings(self, file: str, ids: dict[str, str]) -> None:
        """Store the ids of a file's dialogues by their digests as read, in place of its earlier readings of them."""
        place = [(self._corpus, file, id) for id in ids.values()]
        self._database.executemany("DELETE FROM readings WHERE corpus = ? AND file = ? AND dialogue = ?", place)
        rows = [(self._corpus, file, as_read, id) for as_read, id in ids.items()]
        self._database.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)", rows)

    def forget_what_was_made(self) -> None:
        """Delete what was cached from the corpus, and give it back the task that it was given.

        Embeddings, simulations and found acts do not say which dialogue they came from, so all of them go.
        """
        origins.forget(self._database, origins.of_corpora(self._corpus))
        self._database.execute(
            "UPDATE corpora SET task = coalesce(given_task, task), given_task = NULL WHERE name = ?", (self._corpus,)
        )

    def _delete_from(self, id: str, *tables: str) -> None:
        for table in tables:
            self._database.execute(f"DELETE FROM {table} WHERE corpus = ? AND dialogue = ?", (self._corpus, id))


def _texts(dialogue: Dialogue) -> set[str | None]:
    """Return the dialogue's texts that anything is made from."""
    return {dialogue.context, dialogue.question, dialogue.goal, *(turn.text for turn in dialogue.turns)} - {"", None}
