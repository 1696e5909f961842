"""An agent for a game with rules: its ranker picks among the legal moves."""

import random
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dialcli.dialogue import NO_CUE, Choice, Cue, Move, Ranker, State
from dialcli.files import digest

if TYPE_CHECKING:
    from dialcli.games.game import Options


@dataclass(frozen=True)
class Player:
    ranker: Ranker
    options: "Options"
    seed: int = 0

    def respond(self, state: State, cue: Cue = NO_CUE) -> Move:
        acts = self.options(state, random.Random(digest(state, self.seed)))
        scores = dict(zip(acts, self.ranker.score([Choice(state, tuple(acts))])[0], strict=True))
        best = max(scores, key=scores.__getitem__)
        return Move(best, acts[best], scores=scores)
