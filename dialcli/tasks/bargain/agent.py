"""Builds the buyers: a ranker among the legal moves, the fixed rules, or a language model that the rules check."""

from typing import TYPE_CHECKING

from dialcli.agents.kind import AgentOptions, Agents
from dialcli.agents.names import Name, runs_of
from dialcli.dialogue import Agent
from dialcli.errors import DialError
from dialcli.methods.registry import RULES
from dialcli.tasks.bargain.task import BargainTask

if TYPE_CHECKING:
    from dialcli.agents.loading import Loader

_ATTEMPTS = 3
"""At a turn that the rules allow."""


class BargainAgents(Agents[BargainTask]):
    """A buyer takes its words from a corpus, and needs no language model unless it is one."""

    baselines = (RULES,)

    def build(self, name: str, loader: "Loader", options: AgentOptions) -> Agent:
        """Return the buyer of this name."""
        from dialcli.tasks.bargain.buyers import LlmBuyer

        if not self.needs_llm(Name.read(loader.workspace, name)):
            return self._picking(name, loader, options.seed)
        seeds = range(_ATTEMPTS * options.seed, _ATTEMPTS * (options.seed + 1))
        attempts = [loader.prompted(name, self.task, options.open_llm(), seed) for seed in seeds]
        return LlmBuyer(attempts, self._picking(RULES, loader, 0))

    def needs_llm(self, name: Name) -> bool:
        """Tell whether the buyer writes its own words."""
        return name.only_prompts

    def needs(self) -> list[str]:
        """Name the corpus that a buyer takes its words from."""
        return [f"a corpus of the task {self.task.extends}, to take its words from"]

    def drawn_on(self, name: Name, loader: "Loader") -> object:
        """Return the digests of the dialogues that its words come from."""
        corpus = loader.corpus_for(self.task)
        return corpus and [entry.digest for entry in corpus.select("train")]

    def _picking(self, name: str, loader: "Loader", seed: int) -> Agent:
        from dialcli.tasks.bargain.buyers import RankingBuyer
        from dialcli.tasks.bargain.legal_moves import BuyerMoves
        from dialcli.tasks.bargain.rule_based import RuleBuyer
        from dialcli.tasks.bargain.templates import Templates

        task, workspace, corpus = self.task, loader.workspace, loader.corpus_for(self.task)
        foreign = any(loader.task(run.record.task).extends != task.extends for run in runs_of(workspace, name))
        if foreign or Name.read(workspace, name).llm:
            raise DialError(f"{name} cannot play {task.name}. Name a run that was trained on it, {RULES} or random.")
        if corpus is None or loader.task(corpus.task).extends != task.extends:
            raise DialError(
                f"{name} takes its words from a corpus of the task {task.name}. Ingest one, or name it with --corpus."
            )

        def gathered() -> BuyerMoves:
            dialogues = list(workspace.corpora.read(corpus, corpus.select("train")))
            return BuyerMoves(Templates.gather(dialogues, loader.embedder))

        moves = loader.once(("moves", task.name), gathered)
        return RuleBuyer(moves) if name == RULES else RankingBuyer(loader.ranker(name), moves, seed)
