"""Removing something together with all that was made from its text."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from dialcli import progress
from dialcli.errors import listed, unknown
from dialcli.settings import passage_scores_folder
from dialcli.workspace import Workspace, origins
from dialcli.workspace.runs import Run


@dataclass(frozen=True)
class Remaining:
    """This lists what the user stored that drew on the removed text. It stays until it is removed too."""

    runs: list[str]
    quoting_runs: list[str]
    """Those that keep sentences as their acts' examples, or whose adapter may repeat them."""
    rehearsals: list[int]

    @classmethod
    def of(
        cls, workspace: Workspace, runs: Sequence[Run], sources: Collection[str], tasks: Collection[str]
    ) -> "Remaining":
        """List these runs, and the rehearsals that name one of the sources, or a task with acts.

        The tasks that count are `tasks` and those of the runs.
        """
        quoting = [run for run in runs if run.has_adapter or workspace.task_files.has_acts(run.record.task)]
        with_acts = [
            task for task in {*tasks, *(run.record.task for run in runs)} if workspace.task_files.has_acts(task)
        ]
        rehearsals = workspace.rehearsals.naming([*sources, *with_acts])
        return cls([run.reference for run in runs], [run.reference for run in quoting], rehearsals)

    def notes(self, subject: str) -> list[str]:
        """Return a note for the user on each kind of thing that stays. `subject` names what was removed."""
        said: dict[str, Sequence[object]] = {
            f"These runs learnt from {subject}, and stay: {{}}. See `dialcli runs remove`.": self.runs,
            "These still hold its sentences, in their acts or their adapters: {}.": self.quoting_runs,
            "These rehearsals may quote it, and stay: {}. See `dialcli rehearsals remove`.": self.rehearsals,
        }
        return [form.format(listed(names)) for form, names in said.items() if names]


def remove_corpus(workspace: Workspace, name: str) -> tuple[int, Remaining]:
    """Erase a corpus and what was cached from it. Return how many dialogues it had, and what remains."""
    workspace.require_writable()
    if name not in (tasks := workspace.corpora.tasks()):
        raise unknown("corpus", name, tasks)
    sources = origins.of_corpora(name)
    learnt = [run for run in workspace.runs.readable() if name in run.corpora]
    remaining = Remaining.of(workspace, learnt, sources, [tasks[name]])
    workspace.runs.drop_checkpoints(sources)
    count = workspace.corpora.remove(name)
    erase(workspace)
    return count, remaining


def withdraw_text(workspace: Workspace, name: str, ids: Collection[str]) -> list[str]:
    """Finish a correction, which has deleted or changed these dialogues. Return notes on what may still hold them."""
    corpus = workspace.corpora.get(name)
    runs = [run for run in workspace.runs.readable() if name in run.corpora]
    learnt = [run for run in runs if not run.record.trained_on.keys().isdisjoint(ids)]
    workspace.runs.drop_checkpoints(corpus.sources)
    erase(workspace)
    given = (
        f"The acts of {name} were not found anew, and their examples may hold the old text. See `dialcli corpora task`."
    )
    notes = Remaining.of(workspace, learnt, corpus.sources, [corpus.task]).notes("the old text")
    return [*notes, given] if workspace.task_files.has_acts(corpus.task) else notes


def remove_runs(workspace: Workspace, references: Sequence[str]) -> Remaining:
    """Erase these versions of runs, what was cached from them, and the replay buffers that no other run uses.

    Return what remains that was built on them.
    """
    workspace.require_writable()
    with progress.quiet():
        runs = workspace.runs.readable()
    going, staying = ([run for run in runs if (run.reference in references) == goes] for goes in (True, False))
    sources = origins.of_runs(*references) | origins.of_buffers(*_buffers(going) - _buffers(staying))
    built_on = [run for run in staying if not set(references).isdisjoint(run.record.report.built_on)]
    remaining = Remaining.of(workspace, built_on, sources, [run.record.task for run in going])
    # What was made from them goes first, so that after a kill the same command finishes the work.
    workspace.runs.drop_checkpoints(sources)
    origins.forget(workspace.database, sources)
    for reference in references:
        workspace.runs.remove(reference)
    erase(workspace)
    return remaining


def remove_rehearsals(workspace: Workspace, ids: Collection[int]) -> None:
    """Delete these rehearsals, and erase their text from the database's files. All cached scores of briefs go too."""
    workspace.require_writable()
    workspace.rehearsals.remove(ids)
    shutil.rmtree(passage_scores_folder(), ignore_errors=True)
    erase(workspace)


def remove_ratings(workspace: Workspace, rater: str) -> int:
    """Delete a rater's ratings, erase them from the database's files, and return how many there were."""
    workspace.require_writable()
    count = workspace.ratings.remove(rater)
    erase(workspace)
    return count


def erase(workspace: Workspace) -> None:
    """Delete the task files that nothing names any more, and what deleted rows left in the database's files."""
    with progress.quiet():
        runs = workspace.runs.readable()
    named = workspace.corpora.tasks_in_use() | {run.record.task for run in runs}
    unused = [task for task in workspace.task_files.references() - named if not workspace.rehearsals.naming([task])]
    if unused and (unreadable := set(workspace.runs.references()) - {run.reference for run in runs}):
        progress.note(
            f"Task files, which may hold sentences of a corpus, stay for as long as {listed(sorted(unreadable))} "
            "cannot be read and may need one. Restore or remove it."
        )
    else:
        workspace.task_files.remove(unused)
    workspace.database.erase_deleted()


def _buffers(runs: Sequence[Run]) -> set[str]:
    return {run.record.report.buffer for run in runs if run.record.report.buffer}
