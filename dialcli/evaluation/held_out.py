"""The cases that none of the compared agents has seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from dialcli.agents.names import runs_of
from dialcli.backends.tuned import run_behind
from dialcli.data.env import env_of
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError, listed
from dialcli.methods.registry import BENCH
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, CorpusEntry, spread
from dialcli.workspace.origins import Sources
from dialcli.workspace.runs import Run
from dialcli.workspace.seen import seen_cases


@dataclass(frozen=True)
class Selection:
    """A selection says which cases the user asked to measure on."""

    corpus: str | None = None
    domains: Sequence[str] = ()
    """What counts as in domain; by default what the first run was trained on."""
    split: str = "test"
    llm: str | None = None
    """What the agents speak through. If it is a run, what it has seen is left out too."""


@dataclass(frozen=True)
class HeldOutCases:
    """These are the dialogues of one split whose cases none of the compared runs has seen."""

    workspace: Workspace
    corpus: Corpus
    split: str
    entries: list[CorpusEntry]
    home: set[str]
    """The domains that count as trained on. Empty if none was left out, or none is here."""
    notes: list[str]
    sources: Sources
    """All that an agent's words may come from."""

    @classmethod
    def select(cls, workspace: Workspace, agents: Sequence[str], asked: Selection, *, speaking: bool) -> "HeldOutCases":
        """Find the corpus, its unseen dialogues and the domains that count as trained on, with notes for the report.

        If the agents are `speaking`, the runs that they take from `bench` count too.
        """
        runs = [run for name in agents for run in runs_of(workspace, name, speaking=speaking)]
        named = [run for name in agents for run in runs_of(workspace, name)]
        corpus = corpus_of(workspace, runs, asked.corpus)
        corpus.select(domains=asked.domains)
        home = _home(workspace, corpus, asked.domains, next(iter(named), None))
        runs += filter(None, [run_behind(workspace, asked.llm)])
        # Splits move as a corpus grows, so a run may have met what is now held out.
        seen = seen_cases(workspace.corpora, corpus, runs, validated=asked.split == "test")
        entries = [entry for entry in corpus.select(asked.split) if entry.case not in seen]
        left_out = len(corpus.select(asked.split)) - len(entries)
        notes = []
        if left_out:
            notes.append(f"{left_out} {asked.split} dialogues are left out, because a run has seen their cases.")
        notes += dict.fromkeys(
            f"{run.name} was trained on {listed(sorted(abroad))}, which here counts as out of domain."
            for run in runs
            if home and (abroad := set(run.record.domains) & set(corpus.domains) - home)
        )
        sources = corpus.sources.union(*(run.sources for run in runs if run.name != BENCH))
        return cls(workspace, corpus, asked.split, entries, home, notes, sources)

    @cached_property
    def task(self) -> Task:
        """Return the corpus's task."""
        return load_task(self.corpus.task, self.workspace)

    def dialogues(self, limit: int | None) -> list[Dialogue]:
        """Read a fixed sample of at most `limit` dialogues, in which each domain keeps about its share."""
        return list(self.workspace.corpora.read(self.corpus, spread(self.entries, limit)))

    def to_argue(self, limit: int) -> list[Dialogue]:
        """Return one dialogue from each of at most `limit` cases, or raise if none is usable.

        It must have turns by both sides, and a context, such as a question, if the task has cases.
        """
        usable = {
            each.case: each.id
            for each in reversed(self.dialogues(None))
            if (each.context or not self.task.moot.has_case)
            and {"agent", "partner"} <= {turn.role for turn in each.turns}
        }
        if not usable:
            raise self.nothing("with a context, and turns by both sides")
        entries = [entry for entry in self.entries if usable.get(entry.case) == entry.id]
        return list(self.workspace.corpora.read(self.corpus, spread(entries, limit)))

    def nothing(self, lacking: str) -> DialError:
        """Return the error for a split with no usable dialogue. `lacking` says in words what one must have."""
        problem = f"The {self.split} split of {self.corpus.name} has no unseen dialogue {lacking}."
        return DialError(" ".join([problem, *self.notes, "Ingest more dialogues, or longer ones."]))


def corpus_of(workspace: Workspace, runs: Sequence[Run], name: str | None) -> Corpus:
    """Return the corpus that these runs are compared on: the named one, or else that of the first."""
    own = [run.record.corpus for run in runs if run.name != BENCH]
    own += [run.record.corpus for run in runs if run.record.corpus in workspace.corpora.tasks()]
    corpus = workspace.corpora.get(name or next(iter(own), None))
    return env_of(load_task(corpus.given_task, workspace)).as_measured(workspace, corpus, runs)


def _home(workspace: Workspace, corpus: Corpus, asked: Sequence[str], first: Run | None) -> set[str]:
    home, domains = set(asked or (first.record.domains if first else ())), set(corpus.domains)
    if first and not asked and first.record.corpus == corpus.name and home - domains:
        # A correction may have renamed them.
        seen = corpus.cases_with(first.record.trained_on, same_ids=first.shares_ids_with(corpus))
        home |= {entry.domain for entry in corpus.entries if entry.case in seen}
    if not home & domains:
        return set()
    if first and not asked and first.name != BENCH and first.record.corpus in workspace.corpora.tasks():
        # What it left out of its own corpus counts, also where this one has only the domains that it knows.
        domains |= set(workspace.corpora.get(first.record.corpus).domains)
    return home if domains - home else set()
