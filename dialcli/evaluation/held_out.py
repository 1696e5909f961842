"""The cases that none of the compared agents has seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dialcli.agents.names import runs_of
from dialcli.backends.tuned import run_behind
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError, listed
from dialcli.evaluation.report import Report
from dialcli.methods import BENCH, PLANNERS
from dialcli.tasks import Task, load_task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, Entry, spread
from dialcli.workspace.origins import Sources
from dialcli.workspace.runs import Run
from dialcli.workspace.seen import seen_cases


@dataclass(frozen=True)
class Selection:
    """What the user asked to be measured on."""

    corpus: str | None = None
    domains: Sequence[str] = ()
    """What counts as in domain; by default what the first run was trained on."""
    split: str = "test"
    limit: int | None = None
    llm: str | None = None
    """What the agents speak through. If it is a run, what it has seen is left out too."""


@dataclass(frozen=True)
class HeldOutCases:
    workspace: Workspace
    corpus: Corpus
    split: str
    entries: list[Entry]
    home: set[str]
    """The domains that count as trained on. Empty if none was left out, or none is here."""
    notes: list[str]
    sources: Sources
    """All that an agent's words may come from."""

    @classmethod
    def select(cls, workspace: Workspace, agents: Sequence[str], asked: Selection, *, speaking: bool) -> "HeldOutCases":
        runs = [run for name in agents for run in runs_of(workspace, name, speaking=speaking)]
        named, known = [run for name in agents for run in runs_of(workspace, name)], workspace.corpora.tasks()
        own = [run.record.corpus for run in runs if run.name != BENCH]
        own += [run.record.corpus for run in runs if run.record.corpus in known]
        corpus = _with_own_acts(workspace.corpora.get(asked.corpus or next(iter(own), None)), runs)
        corpus.select(domains=asked.domains)
        home = _home(workspace, corpus, asked.domains, next(iter(named), None))
        runs += filter(None, [run_behind(workspace, asked.llm)])
        # Splits move as a corpus grows, so a run may have met what is now held out.
        seen = seen_cases(workspace.corpora, corpus, runs, validated=asked.split == "test")
        entries = [entry for entry in corpus.select(asked.split) if entry.case not in seen]
        left_out = len(corpus.select(asked.split)) - len(entries)
        notes = [f"{left_out} {asked.split} dialogues are left out, because a run has seen their cases."] * bool(
            left_out
        )
        notes += dict.fromkeys(
            f"{run.name} was trained on {listed(sorted(abroad))}, which here counts as out of domain."
            for run in runs
            if home and (abroad := set(run.record.domains) & set(corpus.domains) - home)
        )
        sources = corpus.sources.union(*(run.sources for run in runs if run.name != BENCH))
        return cls(workspace, corpus, asked.split, entries, home, notes, sources)

    def report(self, first_agent: str) -> Report:
        return Report(self.corpus.name, self.split, first_agent, self.notes, home=sorted(self.home))

    @property
    def task(self) -> Task:
        return load_task(self.corpus.task)

    def dialogues(self, limit: int | None) -> list[Dialogue]:
        return list(self.workspace.corpora.read(self.corpus, spread(self.entries, limit)))

    def to_argue(self, limit: int) -> list[Dialogue]:
        """One dialogue from each of `limit` cases that have a question and two sides."""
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
        problem = f"The {self.split} split of {self.corpus.name} has no unseen dialogue {lacking}."
        return DialError(" ".join([problem, *self.notes, "Ingest more dialogues, or longer ones."]))


def _home(workspace: Workspace, corpus: Corpus, asked: Sequence[str], first: Run | None) -> set[str]:
    home, domains = set(asked or (first.record.domains if first else ())), set(corpus.domains)
    if first and not asked and first.record.corpus == corpus.name and home - domains:
        # A correction may have renamed them.
        seen = corpus.cases_with(first.record.trained_on, same_ids=corpus.created <= first.record.created)
        home |= {entry.domain for entry in corpus.entries if entry.case in seen}
    if not home & domains:
        return set()
    if first and not asked and first.name != BENCH and first.record.corpus in workspace.corpora.tasks():
        # What it left out of its own corpus counts, also where this one has only the domains that it knows.
        domains |= set(workspace.corpora.get(first.record.corpus).domains)
    return home if domains - home else set()


def _with_own_acts(corpus: Corpus, runs: Sequence[Run]) -> Corpus:
    """Found acts differ from run to run, so the first planner of this corpus is measured with its own."""
    given = load_task(corpus.given_task)
    planners = (run.record for run in runs if run.record.method in PLANNERS and run.record.corpus == corpus.name)
    own = next((each.task for each in planners if load_task(each.task).extends == given.extends), None)
    return replace(corpus, task=own) if own and given.own_acts and not given.repertoire.acts else corpus
