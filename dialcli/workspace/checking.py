"""Finds what is damaged in a workspace, by reading all of it."""

import sqlite3
from collections.abc import Callable, Iterator
from functools import partial

from dialcli.errors import DialError
from dialcli.workspace import DATABASE, Workspace
from dialcli.workspace.task_files import is_reference


def problems(workspace: Workspace) -> Iterator[str]:
    """Yield at most one message of damage for the database, and for each corpus, run and task file.

    Damaged caches are simply made again.
    """

    def whole_file() -> None:
        if (found := workspace.database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(" ".join(found.split()))

    def corpus(name: str) -> None:
        found = workspace.corpora.get(name)
        for _ in workspace.corpora.read(found, found.entries):
            pass

    def run(reference: str) -> None:
        (found := workspace.runs.get(reference)).verify()
        tasks.add(found.record.task)

    tasks = set[str]()
    try:
        whole_file()
        tasks |= workspace.corpora.tasks_in_use()
        for name in workspace.corpora.tasks():
            yield from failure_of(partial(corpus, name))
    except sqlite3.DatabaseError as error:
        yield f"{workspace.folder / DATABASE} is damaged ({error}). Restore it, or name another --workspace."
    for reference in workspace.runs.references():
        yield from failure_of(partial(run, reference))
    for task in sorted(filter(is_reference, tasks)):
        yield from failure_of(partial(workspace.task_files.text, task))


def failure_of(check: Callable[[], object]) -> Iterator[str]:
    """Run the check, and yield the message of the `DialError` that it raises, if any."""
    try:
        check()
    except DialError as error:
        yield str(error)
