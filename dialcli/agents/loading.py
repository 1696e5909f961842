"""Agents from their names. `A+B` is A with the part that B brings: a planner, a ranker or a language model."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from dialcli import progress
from dialcli.agents.baselines import RandomRanker, SimilarityRanker
from dialcli.agents.names import Name, part_names, runs_named, runs_of
from dialcli.agents.plain import Rephraser, Vanilla, Voice
from dialcli.agents.playing import Lawful, Player
from dialcli.agents.voices import Voices
from dialcli.backends.encoder import Encoder
from dialcli.backends.entailment import Entailment
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Agent, Ranker
from dialcli.errors import DialError
from dialcli.experience.embeddings import Embedder
from dialcli.experience.lexicon import Lexicon
from dialcli.files import checksum, code_digest, digest
from dialcli.games import match_of
from dialcli.methods import BASELINES, BENCH, FEWSHOT, FIXED, PLANNERS, RESERVED, RULES, entry_of
from dialcli.tasks import Task, load_task
from dialcli.tasks.steering import NONE, Prompts
from dialcli.workspace import Workspace
from dialcli.workspace.caches import EmbeddingStore, OutputStore, PassingEmbeddings
from dialcli.workspace.entries import Corpus
from dialcli.workspace.origins import Sources
from dialcli.workspace.runs import WEIGHTS

if TYPE_CHECKING:
    from dialcli.agents.examples import Examples
    from dialcli.agents.fewshot import Database, FewShot
    from dialcli.agents.steered import Policy, Replying
    from dialcli.games.game import Options
    from dialcli.methods.planner import Planner
    from dialcli.methods.steerer import Steerer

_ATTEMPTS = 3
"""At a turn that the rules allow."""


@dataclass
class Parts:
    ranker: Ranker | None = None
    planner: "Planner | None" = None
    steerer: "Steerer | None" = None


@dataclass
class Loader:
    workspace: Workspace
    corpus: str | None
    device: str | None
    sources: Sources | None = None
    """What the text that passes through it comes from. With none, that text leaves no trace."""
    _loaded: dict[str, Parts] = field(default_factory=dict, init=False)
    _options: "dict[str, Options]" = field(default_factory=dict, init=False)
    _gathered: "dict[str, Examples | None]" = field(default_factory=dict, init=False)
    _databases: "dict[str, Database]" = field(default_factory=dict, init=False)

    @cached_property
    def embedder(self) -> Embedder:
        return Embedder(Encoder(device_flag=self.device), self._embeddings)

    @cached_property
    def voices(self) -> Voices:
        return Voices(self.workspace, self.device)

    @cached_property
    def entailment(self) -> Entailment:
        return Entailment(device_flag=self.device)

    @cached_property
    def _embeddings(self) -> EmbeddingStore:
        return self.workspace.embeddings(self.sources) if self.sources else PassingEmbeddings()

    @cached_property
    def outputs(self) -> OutputStore:
        assert self.sources
        return self.workspace.outputs(self.sources)

    def parts(self, name: str, *, speaking: bool = False) -> Parts:
        found = [self._part(part) for part in part_names(Name.read(self.workspace, name).mind, speaking)]
        return Parts(**{kind: part for each in found for kind, part in vars(each).items() if part})

    def ranker(self, name: str) -> Ranker:
        if (ranker := self.parts(name).ranker) is None:
            raise DialError(
                f"{name} does not rank turns. Name a run of rol, or one of {BENCH}, {', '.join(BASELINES)}."
            )
        return ranker

    def speaker(
        self,
        name: str,
        task: Task,
        model: LanguageModel,
        seed: int = 0,
        *,
        with_examples: bool = True,
        improvises: bool = True,
    ) -> Agent:
        """`model` serves unless the agent brings its own."""
        read = Name.read(self.workspace, name)
        if match := match_of(task):
            if not read.only_prompts:
                return self.player(name, task, seed)
            seeds = range(_ATTEMPTS * seed, _ATTEMPTS * (seed + 1))
            return Lawful([self._prompted(name, task, model, each) for each in seeds], match, self.player(RULES, task))
        if task.dimensions:
            from dialcli.agents.steered import Steered

            policy = self.policy(name, task, seed)
            return Steered(policy, self.backbone(name, task, policy.prompts, model, seed))
        if read.only_prompts:
            return self._prompted(name, task, model, seed)
        if read.mind.partition(":")[0] in (RULES, FIXED) or self.parts(name).steerer:
            raise DialError(f"{name} cannot speak in the task {task.name}. Name {BENCH}, or a run of that task.")
        model = self.voices.of(name, model)
        from dialcli.agents.interviewing import Interviewer
        from dialcli.agents.listening import Listener
        from dialcli.agents.pressing import Presser
        from dialcli.agents.speaking import Speaker
        from dialcli.experience.labelling import small_labeller

        parts = self.parts(name, speaking=True)
        assert parts.ranker
        planner = parts.planner if parts.planner and parts.planner.task.extends == task.extends else None
        if planner is None and any(run.record.method in PLANNERS for run in runs_of(self.workspace, name)):
            raise DialError(f"{name} plans the acts of another task than {task.name}. Train dual on this corpus.")
        # With `random` the pick is a random survivor, and nothing else.
        varies = not isinstance(parts.ranker, RandomRanker)
        task = planner.task if planner and task.own_acts else task
        labeller = small_labeller(task, self.embedder) if planner else None
        speaker = Speaker(task, model, self.embedder, parts.ranker, planner, labeller, varies=varies, seed=seed)
        if task.own_acts:
            return Interviewer(speaker, improvises, ranks=self.parts(name).ranker is not None)
        presser = Presser(task, Listener.shipped(task, self.embedder, self.entailment))
        return replace(speaker, presser=presser, examples=self._examples(task) if with_examples else None)

    def backbone(self, name: str, task: Task, prompts: Prompts, model: LanguageModel, seed: int = 0) -> "Replying":
        from dialcli.experience.backbone import Backbone

        if Name.read(self.workspace, name).mind == FEWSHOT:
            return self._fewshot(task, self.voices.of(name, model), seed)
        return Backbone(task, prompts, self.voices.of(name, model), seed)

    def policy(self, name: str, task: Task, seed: int = 0, prompts: Prompts | None = None) -> "Policy":
        """For a task whose actions are prompts. A run brings its own, and the others take `prompts` or the task's."""
        from dialcli.agents.steered import AtRandom, ByMood, Fixed
        from dialcli.experience.affect import Affect

        prompts = prompts or Prompts(task.dimensions)
        mind = Name.read(self.workspace, name).mind
        match mind.partition(":"):
            case "" | "vanilla" | "fewshot", "", _:
                return Fixed(prompts, NONE)
            case "random", "", _:
                return AtRandom(prompts, seed)
            case "rules", "", _:
                return ByMood(prompts, Affect.shipped(task, self.embedder))
            case "fixed", ":", act:
                return Fixed(prompts, prompts.named(act))
        if "+" in mind or mind in RESERVED or not (steerer := self.parts(name).steerer):
            raise DialError(
                f"{name} cannot speak in the task {task.name}. Name a run of {task.usual_method}, "
                f"{RULES}, vanilla, random, or one prompt, as in {FIXED}:{next(iter(prompts.acts))}."
            )
        return steerer

    def player(self, name: str, task: Task, seed: int = 0) -> Agent:
        """For a game that is played to an end. It needs no language model."""
        match, corpus = match_of(task), self.corpus_for(task)
        assert match
        foreign = any(load_task(run.record.task).extends != task.extends for run in runs_of(self.workspace, name))
        if foreign or Name.read(self.workspace, name).voice:
            raise DialError(f"{name} cannot play {task.name}. Name a run that was trained on it, {RULES} or random.")
        if corpus is None or load_task(corpus.task).extends != task.extends:
            raise DialError(
                f"{name} takes its words from a corpus of the task {task.name}. Ingest one, or name it with --corpus."
            )
        if task.name not in self._options:
            dialogues = list(self.workspace.corpora.read(corpus, corpus.select("train")))
            self._options[task.name] = match.options(dialogues, self.embedder)
        options = self._options[task.name]
        return match.rules(options) if name == RULES else Player(self.ranker(name), options, seed)

    def key(self, name: str, task: Task, model: LanguageModel) -> str:
        """What tells this speaker's turns from another's."""
        read, model = Name.read(self.workspace, name), self.voices.of(name, model)
        shared = code_digest(), read.mind, task.key, model.key
        if read.only_prompts:
            shown = self._fewshot(task, model, 0).key if read.mind == FEWSHOT else None
            # Where it writes nothing legal, the rules speak in the corpus's words.
            corpus = self.corpus_for(task) if match_of(task) else None
            return digest(shared, shown, corpus and [entry.digest for entry in corpus.select("train")])
        runs = [
            (checksum(run.folder / WEIGHTS), run.record.config, run.record.encoders, load_task(run.record.task).key)
            for run in runs_of(self.workspace, read.mind, speaking=True)
        ]
        # `similarity` counts the training split's words.
        counted = self.workspace.corpora.get(self.corpus).select("train") if "similarity" in read.mind else []
        return digest(shared, runs, counted, self._examples(task), self.embedder.encoder.key)

    def _prompted(self, name: str, task: Task, model: LanguageModel, seed: int) -> Agent:
        mind, model = Name.read(self.workspace, name).mind, self.voices.of(name, model)
        if mind == FEWSHOT:
            return self._fewshot(task, model, seed)
        if mind == "rephrase" and not task.baselines.rephrase:
            raise DialError(f"{mind} cannot speak in the task {task.name}. Name vanilla, {FEWSHOT} or a run.")
        plain: dict[str, Callable[..., Agent]] = {"": Voice, "vanilla": Vanilla, "rephrase": Rephraser}
        return plain[mind](task, model, seed)

    def _fewshot(self, task: Task, model: LanguageModel, seed: int) -> "FewShot":
        from dialcli.agents.fewshot import Database, FewShot

        if task.name not in self._databases:
            if (corpus := self.corpus_for(task)) is None or load_task(corpus.task).extends != task.extends:
                raise DialError(f"{FEWSHOT} draws on a corpus of the task {task.name}. Ingest one, or give --corpus.")
            # The corpus is in the workspace anyway, so its embeddings are kept even where the user's words are not.
            stored = Embedder(self.embedder.encoder, self.workspace.embeddings(corpus.sources))
            self._databases[task.name] = Database.gather(self.workspace, corpus, stored)
        return FewShot(task, model, self._databases[task.name], self.embedder, seed)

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
        for run in runs_named(self.workspace, name):
            from dialcli.methods.saved import load_model

            setattr(parts, entry_of(run.record.method).gives, load_model(run, self._embeddings, self.device))
        return parts

    def _examples(self, task: Task) -> "Examples | None":
        from dialcli.agents.examples import Examples

        if task.name not in self._gathered:
            corpus = self.corpus_for(task)
            shown = task.repertoire.acts and not task.own_acts
            self._gathered[task.name] = (
                Examples.gather(self.workspace, corpus, self.device) if corpus and shown else None
            )
        return self._gathered[task.name]

    def corpus_for(self, task: Task) -> Corpus | None:
        """The one that was named, or else the largest of those that have the task, with or without found acts."""
        if self.corpus:
            return self.workspace.corpora.get(self.corpus)
        every = map(self.workspace.corpora.get, self.workspace.corpora.tasks())
        fitting = (corpus for corpus in every if task.name in (corpus.task, corpus.given_task))
        return max(fitting, key=lambda corpus: corpus.turns, default=None)
