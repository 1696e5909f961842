"""The buyers that pick among the legal moves, or whose own words are checked against the rules."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dialcli.dialogue import Agent, Choice, Move, Ranker, State
from dialcli.files import digest
from dialcli.tasks.bargain.legal_moves import BuyerMoves, is_allowed


@dataclass(frozen=True)
class RankingBuyer:
    """This buyer has a ranker pick among the legal moves."""

    ranker: Ranker
    options: BuyerMoves
    seed: int = 0

    def respond(self, state: State) -> Move:
        """Word the legal moves, and return the one that the ranker scores highest."""
        acts = self.options(state, random.Random(digest(state, self.seed)))
        scores = dict(zip(acts, self.ranker.score([Choice(state, tuple(acts))])[0], strict=True))
        best = max(scores, key=scores.__getitem__)
        return Move(best, acts[best], scores=scores)


@dataclass(frozen=True)
class LlmBuyer:
    """This buyer speaks in a language model's words, where the rules allow them."""

    attempts: Sequence[Agent]
    fallback: Agent

    def respond(self, state: State) -> Move:
        """Return the first attempt that the rules allow, or else the fallback's move."""
        rejected: dict[str, str] = {}
        for agent in self.attempts:
            if is_allowed(state, (move := agent.respond(state)).text):
                return replace(move, rejected=rejected)
            rejected[move.text] = "against the rules"
        return replace(self.fallback.respond(state), rejected=rejected)
