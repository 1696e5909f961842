"""Agents from their names. `A+B` is A with the part that B brings: a planner or a ranker."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from dialcli import __version__, progress
from dialcli.agents.baselines import RandomRanker, SimilarityRanker
from dialcli.agents.plain import Rephraser, Vanilla
from dialcli.backends.encoder import Encoder
from dialcli.backends.entailment import Entailment
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Agent, Ranker
from dialcli.errors import DialError, unknown
from dialcli.experience.embeddings import Embedder
from dialcli.experience.lexicon import Lexicon
from dialcli.files import digest
from dialcli.methods import BASELINES, BENCH, PLAIN_SPEAKERS, REAL_PLANS, RESERVED
from dialcli.tasks import Task, load_task
from dialcli.workspace import Workspace
from dialcli.workspace.caches import EmbeddingStore, PassingEmbeddings
from dialcli.workspace.corpora import Corpus
from dialcli.workspace.runs import WEIGHTS, Run, read_run

if TYPE_CHECKING:
    from dialcli.agents.examples import Examples
    from dialcli.methods.planner import Planner

BENCH_TASK = "court"


@dataclass
class Parts:
    ranker: Ranker | None = None
    planner: "Planner | None" = None


def runs_of(workspace: Workspace, name: str, *, speaking: bool = False) -> list[Run]:
    """Every run that the agent draws on. To speak, it takes from `bench` whatever it lacks."""
    return [run for part in _part_names(name, speaking) for run in _runs(workspace, part)]


@dataclass
class Loader:
    workspace: Workspace
    corpus: str | None
    device: str | None
    keeps_embeddings: bool
    """False for text that must leave no trace."""
    _loaded: dict[str, Parts] = field(default_factory=dict)
    _gathered: "dict[str, Examples | None]" = field(default_factory=dict)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(Encoder(device_flag=self.device), self._embeddings)

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(device_flag=self.device)

    @cached_property
    def _embeddings(self) -> EmbeddingStore:
        return self.workspace.embeddings if self.keeps_embeddings else PassingEmbeddings()

    def parts(self, name: str, *, speaking: bool = False) -> Parts:
        found = [self._part(part) for part in _part_names(name, speaking)]
        ranker = next((each.ranker for each in reversed(found) if each.ranker), None)
        return Parts(ranker, next((each.planner for each in reversed(found) if each.planner), None))

    def ranker(self, name: str) -> Ranker:
        if (ranker := self.parts(name).ranker) is None:
            raise DialError(
                f"{name} does not rank turns. Name a run of rol, or one of {BENCH}, {', '.join(BASELINES)}."
            )
        return ranker

    def speaker(self, name: str, task: Task, model: LanguageModel, seed: int = 0, *, with_examples: bool = True) -> Agent:
        plain: dict[str, Callable[..., Agent]] = dict(zip(PLAIN_SPEAKERS, (Vanilla, Rephraser), strict=True))
        if name in plain:
            return plain[name](task, model, seed)
        from dialcli.agents.listening import Listener
        from dialcli.agents.pressing import Presser
        from dialcli.agents.speaking import Speaker
        from dialcli.experience.labeller import SmallLabeller

        parts = self.parts(name, speaking=True)
        assert parts.ranker
        labeller = SmallLabeller.shipped(task, self.embedder)
        presser = Presser(task, Listener.shipped(task, self.embedder, self.entailment))
        # With `random` the pick is a random survivor, and nothing else.
        varies = not isinstance(parts.ranker, RandomRanker)
        examples = self._examples(task) if with_examples else None
        return Speaker(
            task, model, self.embedder, parts.ranker, parts.planner, labeller, presser, examples, varies, seed=seed
        )

    def key(self, name: str, task: Task, model: LanguageModel) -> str:
        """What tells this speaker's turns from another's."""
        if name in PLAIN_SPEAKERS:
            return digest(__version__, name, task, model.key)
        runs = runs_of(self.workspace, name, speaking=True)
        weights = [*sorted(_shipped().glob("*.safetensors")), *(run.folder / WEIGHTS for run in runs)]
        parts = [zlib.crc32(path.read_bytes()) for path in weights], [run.record.config for run in runs]
        return digest(__version__, name, task, model.key, parts, self._examples(task), self.embedder.encoder.key)

    def _part(self, name: str) -> Parts:
        if name not in self._loaded:
            self._loaded[name] = self._load(name)
        return self._loaded[name]

    def _load(self, name: str) -> Parts:
        if name == "random":
            return Parts(RandomRanker())
        if name == "similarity":
            source = self.workspace.corpora.get(self.corpus)
            lexicon = Lexicon.fit(
                self.workspace.corpora.read(source, progress.each("Counting words", source.select("train")))
            )
            return Parts(SimilarityRanker(load_task(source.task), lexicon, self.embedder))
        parts = Parts()
        for run in _runs(self.workspace, name):
            from dialcli.methods.model import RankingModel
            from dialcli.methods.planner import Planner
            from dialcli.methods.saved import load_model

            model = load_model(run, self._embeddings, self.device)
            if isinstance(model, RankingModel):
                parts.ranker = model
            elif isinstance(model, Planner):
                parts.planner = model
        return parts

    def _examples(self, task: Task) -> "Examples | None":
        from dialcli.agents.examples import Examples

        if task.name not in self._gathered:
            corpus = self._corpus_for(task)
            self._gathered[task.name] = Examples.gather(self.workspace, corpus, self.device) if corpus else None
        return self._gathered[task.name]

    def _corpus_for(self, task: Task) -> Corpus | None:
        """The one that was named, or else the largest."""
        names = (
            [self.corpus]
            if self.corpus
            else [name for name, its in self.workspace.corpora.tasks().items() if its == task.name]
        )
        return max(map(self.workspace.corpora.get, names), key=lambda corpus: corpus.turns, default=None)


def _part_names(name: str, speaking: bool) -> list[str]:
    names = name.split("+")
    for part in names:
        if (part in REAL_PLANS and speaking) or (part in (*PLAIN_SPEAKERS, *REAL_PLANS) and len(names) > 1):
            raise DialError(f"{part} is a baseline that cannot be used in this way. Name {BENCH}, or a run.")
    return [BENCH, *names] if speaking and name not in PLAIN_SPEAKERS else names


def _shipped() -> Path:
    return Path(str(files("dialcli_models"))) / BENCH_TASK


def _runs(workspace: Workspace, name: str) -> list[Run]:
    if name == BENCH:
        return [read_run(BENCH, 1, _shipped() / part) for part in ("planner", "ranker")]
    if name in RESERVED:
        return []
    if name.partition("@")[0] not in (runs := workspace.runs.names()):
        first = "" if runs else " There is no run yet: run `dialcli ingest SOURCE`, then `dialcli train rol`."
        raise DialError(f"{unknown('run or agent', name, [*runs, BENCH, *PLAIN_SPEAKERS, *BASELINES])}{first}")
    return [workspace.runs.get(name)]
