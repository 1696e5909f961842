"""Runs every cell of a plan."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.errors import DialError
from dialcli.evaluation.ranking import RankingEval
from dialcli.methods.rankers.base import RankingMethod
from dialcli.methods.registry import BASELINES
from dialcli.reproduction.eval_sets import EvalSet
from dialcli.reproduction.rol.cells import Cell, CellTrainer
from dialcli.reproduction.rol.plan import AS_PUBLISHED, PLACEBO, PLACEBO_LINE, UNCALIBRATED, RolPlan
from dialcli.taskspec.task import Task
from dialcli.workspace.entries import Corpus, CorpusEntry, spread

OTHER_DOMAINS, OTHER_CORPUS = "other_domains", "other_corpus"


@dataclass
class RolStudy:
    """A study holds a plan, its held-out sets and, once it has run, the grid search and every cell."""

    loader: Loader
    corpus: Corpus
    task: Task
    plan: RolPlan
    validation: EvalSet
    test: EvalSet
    target: Corpus | None
    targets: dict[str, EvalSet]
    """What ALine predicts for."""
    grid: dict[str, dict[float, float | None]] = field(default_factory=dict)
    """By method and multiple of its learning rate, the hit rate on validation."""
    cells: dict[str, dict[str, list[Cell]]] = field(default_factory=dict)
    """By row and training domain, a cell for each seed."""

    @classmethod
    def prepare(cls, loader: Loader, corpus: Corpus, task: Task, plan: RolPlan, target: Corpus | None) -> "RolStudy":
        """Build the held-out sets and train nothing, so that an unusable corpus or target is refused early."""

        def eval_set(source: Corpus, entries: Sequence[CorpusEntry], *, hits_only: bool) -> EvalSet:
            generated = {} if hits_only else loader.workspace.candidates.by_state(source.name)
            dialogues = list(loader.workspace.corpora.read(source, spread(entries, plan.most_held_out)))
            return EvalSet(dialogues, RankingEval(dialogues, generated, task, loader.embedder, hits_only=hits_only))

        if target and (target.task != corpus.task or target.name == corpus.name):
            raise DialError(f"--target must name another corpus of the {corpus.task} task, and {target.name} is not.")
        test = eval_set(corpus, corpus.select("test"), hits_only=False)
        if alone := [domain for domain in plan.domains if not len(test.rows(outside=domain))]:
            raise DialError(f"The test split has no usable dialogue outside {alone[0]}. Ingest more dialogues.")
        targets = {OTHER_DOMAINS: test}
        if target:
            met = target.cases_with({entry.id: entry.digest for entry in corpus.entries if entry.split != "test"})
            targets[OTHER_CORPUS] = eval_set(
                target, [each for each in target.entries if each.case not in met], hits_only=True
            )
            if not len(targets[OTHER_CORPUS].rows()):
                raise DialError(
                    f"{target.name} has no usable dialogue that {corpus.name} lacks. Give another --target."
                )
        validation = eval_set(corpus, corpus.select("validation"), hits_only=True)
        return cls(loader, corpus, task, plan, validation, test, target, targets)

    def run(self) -> None:
        """Search the learning rates on the first domain and seed, then fill every cell, training those not stored."""
        plan = self.plan
        for place, domain in enumerate(plan.domains):
            entries = spread(self.corpus.select("train", [domain]), plan.most_training)
            for seed in range(plan.seeds):
                progress.note(
                    f"{domain}, seed {seed}: {place * plan.seeds + seed + 1} of {len(plan.domains) * plan.seeds}."
                )
                trainer = CellTrainer(
                    self.loader, self.corpus, self.task, domain, entries, seed, self.validation, self.test
                )
                if not self.grid:
                    for name in plan.methods:
                        self.grid[name] = {rate: self._first(trainer, name, rate).validation for rate in plan.rates}
                for row, cell in self._cells(trainer):
                    self.cells.setdefault(row, {}).setdefault(domain, []).append(cell)
            for eval_set in (self.validation, *self.targets.values()):
                eval_set.forget()
        for name in BASELINES:
            self.cells[name] = {domain: [self._untrained(name)] for domain in plan.domains}

    def rate(self, name: str) -> float:
        """Return the multiple of the method's learning rate that had the best hit rate on validation."""
        return max(self.grid[name], key=lambda rate: self.grid[name][rate] or 0)

    def _cells(self, trainer: CellTrainer) -> Iterator[tuple[str, Cell]]:
        def rol(line: tuple[float, float], preset: str = "default") -> RankingMethod:
            return self.plan.method("rol", self.task, rate=self.rate("rol"), preset=preset, line=line)

        def retrained(first: Cell, preset: str) -> Cell:
            # As in the paper, a poor line is applied too. A slope of 0 or less never is.
            return trainer.cell(rol((first.line.k, first.line.b), preset)) if first.line and first.line.k > 0 else first

        first = self._first(trainer, "rol", self.rate("rol"))
        yield "rol", retrained(first, "default")
        yield from ((name, self._first(trainer, name, self.rate(name))) for name in self.plan.methods if name != "rol")
        yield UNCALIBRATED, first
        yield PLACEBO, trainer.cell(rol(PLACEBO_LINE))
        if not (self.plan.quick and trainer.seed):
            yield AS_PUBLISHED, retrained(trainer.cell(rol((1, 0), "paper"), line=True), "paper")

    def _first(self, trainer: CellTrainer, name: str, rate: float) -> Cell:
        """A method's first round of training, which for most is the only one."""
        if name != "rol":
            return trainer.cell(self.plan.method(name, self.task, rate=rate))
        return trainer.cell(self.plan.method(name, self.task, rate=rate, line=(1, 0)), line=True, targets=self.targets)

    def _untrained(self, name: str) -> Cell:
        counted = [entry.digest for entry in self.corpus.select("train")]
        return self.loader.outputs.remembered(
            "rol cell",
            (name, self.task.key, self.loader.embedder.encoder.key, counted, self.test.key),
            Cell,
            lambda: Cell(self.test.ranking.picks(self.loader.ranker(name)).astype(np.uint8).tobytes()),
        )
