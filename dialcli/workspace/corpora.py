"""Stored dialogues, by corpus."""

import datetime
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import msgspec

from dialcli.dialogue import SPLITS, Dialogue, Split, Turn
from dialcli.errors import DialError, listed, unknown
from dialcli.files import digest
from dialcli.workspace import near_copies, origins, splits
from dialcli.workspace.database import Damaged, Database
from dialcli.workspace.entries import Corpus, CorpusEntry

EMPTY = "The workspace has no corpus yet. Run `dialcli ingest SOURCE` first, or try `dialcli demo`."
_ONE = "SELECT * FROM dialogues WHERE corpus = ? AND id = ?"


class CorpusStore:
    """This store reads the corpora and their dialogues, and keeps their tasks and splits."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def tasks(self) -> dict[str, str]:
        """Return each corpus's task, by the corpus's name."""
        return dict(self._database.execute("SELECT name, task FROM corpora ORDER BY name"))

    def tasks_in_use(self) -> set[str]:
        """Return every task that a corpus names, as it was given and with any acts that were found."""
        return {task for row in self._database.execute("SELECT task, given_task FROM corpora") for task in row if task}

    def get(self, name: str | None) -> Corpus:
        """Return the named corpus, or the only one, without its text."""
        tasks = self.tasks()
        if not tasks:
            raise DialError(EMPTY)
        if name is None:
            if len(tasks) > 1:
                raise DialError(f"There are several corpora. Name one with --corpus: {listed(tasks)}.")
            [name] = tasks
        if name not in tasks:
            raise unknown("corpus", name, tasks)
        rows = self._database.execute(
            "SELECT corpus, id, case_id, date, domain, own_split, split, turn_count, turns_digest, split_declared"
            " FROM dialogues WHERE corpus = ? ORDER BY id",
            (name,),
        ).fetchall()
        entries = list(map(_entry_of, rows))
        if not all(entry.split for entry in entries):
            # An ingest is under way in this transaction, or was killed under format 3.
            by_case = splits.assign(entries)
            entries = [replace(entry, split=by_case[entry.case]) for entry in entries]
        about = self._database.execute("SELECT given_task, created FROM corpora WHERE name = ?", (name,)).fetchone()
        return Corpus(name, tasks[name], tuple(entries), about["given_task"] or tasks[name], about["created"] or "")

    def set_task(self, corpus: str, task: str, *, given: str | None = None) -> None:
        """Set a corpus's task. With `given`, the task is that one with acts that were found."""
        with self._database.transaction():
            self._database.execute("UPDATE corpora SET task = ?, given_task = ? WHERE name = ?", (task, given, corpus))

    def remove(self, corpus: str) -> int:
        """Delete a corpus and the rows that were made from it, and return how many dialogues it had.

        It reads none of them, so a damaged corpus goes too.
        """
        with self._database.transaction():
            origins.forget(self._database, origins.of_corpora(corpus))
            self._database.execute(
                "DELETE FROM verdicts WHERE origin IS NULL"
                " AND case_id IN (SELECT case_id FROM dialogues WHERE corpus = ?)",
                (corpus,),
            )
            for table in ("labels", "candidates", "readings", "dialogues"):
                removed = self._database.execute(f"DELETE FROM {table} WHERE corpus = ?", (corpus,)).rowcount
            self._database.execute("DELETE FROM corpora WHERE name = ?", (corpus,))
        return removed

    def titles(self, corpus: str) -> dict[str, str]:
        """Return the title of each case's first dialogue, by that dialogue's id, the newest first."""
        query = "SELECT min(id), title FROM dialogues WHERE corpus = ? GROUP BY case_id ORDER BY date DESC, id"
        return dict(self._database.execute(query, (corpus,)))

    def read(self, corpus: Corpus, entries: Iterable[CorpusEntry]) -> Iterator[Dialogue]:
        """Yield each entry's whole dialogue, and raise if one is damaged, or has changed since the entry was read."""
        for entry in entries:
            row = self._database.execute(_ONE, (corpus.name, entry.id)).fetchone()
            if row is None or row["turns_digest"] != entry.digest:
                raise DialError(f"The corpus {corpus.name} was removed or changed while it was being read. Try again.")
            yield replace(dialogue_of(row), case=entry.case, date=entry.date, domain=entry.domain, split=entry.split)

    def sketches(self, corpus: str) -> dict[str, bytes]:
        """Return each dialogue's MinHash sketch by id. Format 3 kept none, so those are made when first needed."""
        found = dict(self._database.execute("SELECT id, sketch FROM dialogues WHERE corpus = ?", (corpus,)))
        rows = (self._database.execute(_ONE, (corpus, id)).fetchone() for id in found if found[id] is None)
        made = {row["id"]: near_copies.sketch(dialogue_of(row).turns) for row in rows}
        self._database.cache(
            "UPDATE dialogues SET sketch = ? WHERE corpus = ? AND id = ?", [(made[id], corpus, id) for id in made]
        )
        return found | made

    def assign_splits(self, corpus: str) -> splits.Assignment:
        """Assign each case a split, with near copies in the same one, and store and return the result."""
        with self._database.transaction():
            entries, sketches = self.get(corpus).entries, self.sketches(corpus)
            groups = near_copies.linked(sorted((entry.case, sketches[entry.id]) for entry in entries))
            assignment = splits.Assignment.of(entries, groups)
            self.set_splits(corpus, assignment.by_case)
        return assignment

    def set_splits(self, corpus: str, by_case: Mapping[str, Split]) -> None:
        """Store each dialogue's split, which is that of its case."""
        with self._database.transaction():
            self._database.executemany(
                "UPDATE dialogues SET split = ?1 WHERE corpus = ?2 AND id = ?3 AND split IS NOT ?1",
                [(by_case[entry.case], corpus, entry.id) for entry in self.get(corpus).entries],
            )


def turns_digest(turns: Iterable[Turn]) -> str:
    """Return a digest of the turns' text alone, whatever their roles and speakers."""
    return digest([turn.text for turn in turns])


def dialogue_of(row: sqlite3.Row) -> Dialogue:
    """Return the dialogue in a row of `dialogues`, or raise `Damaged` if it is not as it was written."""
    entry = _entry_of(row)
    try:
        turns = msgspec.json.decode(row["turns"], type=tuple[Turn, ...])
    except (msgspec.DecodeError, TypeError) as error:
        raise _damaged(row) from error
    if turns_digest(turns) != entry.digest:
        raise _damaged(row)
    about = {name: row[name] for name in ("title", "context", "question", "goal", "domain", "split")}
    return Dialogue(entry.id, turns, entry.case, date=entry.date, **about)


def _entry_of(row: sqlite3.Row) -> CorpusEntry:
    try:
        day = datetime.date.fromisoformat(row["date"]) if row["date"] else None
    except (ValueError, TypeError) as error:
        raise _damaged(row) from error
    if not {row["own_split"], row["split"]} <= {*SPLITS, None}:
        raise _damaged(row)
    rest = (row[name] for name in ("domain", "own_split", "split", "turn_count", "turns_digest", "split_declared"))
    return CorpusEntry(row["id"], row["case_id"], day, *rest)


def _damaged(row: sqlite3.Row) -> Damaged:
    return Damaged(
        f"The stored dialogue {row['id']} of {row['corpus']} is damaged. Ingest its file again, restore the workspace, "
        f"or run `dialcli corpora remove {row['corpus']}`."
    )
