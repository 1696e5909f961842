"""Real turns as candidates: what the agent said in other cases after a turn like this one."""

from collections.abc import Callable, Sequence

import numpy as np

from dialcli.data.decisions import Decision

_QUERIES_AT_ONCE = 128
_MOST_SEARCHED = 40_000
"""An even sample of a larger corpus is searched, so that the work does not grow with its square."""


class Retriever:
    """A retriever finds the logged turns whose preceding turn is nearest to a query's embedding."""

    def __init__(self, decisions: Sequence[Decision], last_turns: Callable[[Sequence[Decision]], np.ndarray]) -> None:
        """Index the decisions by the turn before each, which `last_turns` embeds."""
        count = min(len(decisions), _MOST_SEARCHED)
        searched = [decisions[at * len(decisions) // count] for at in range(count)]
        self._texts = [decision.text for decision in searched]
        self._cases = np.array([decision.dialogue.case for decision in searched])
        self._last_turns = last_turns(searched)

    def retrieve(self, case: str, last_turns: np.ndarray, count: int) -> list[list[str]]:
        """Return up to `count` turns for each query, best first, never from `case` itself."""
        own = self._cases == case
        count = min(count, int((~own).sum()))
        found = []
        for start in range(0, len(last_turns), _QUERIES_AT_ONCE):
            distances = -last_turns[start : start + _QUERIES_AT_ONCE] @ self._last_turns.T
            distances[:, own] = np.inf
            for row, nearest in zip(distances, np.argpartition(distances, count - 1)[:, :count], strict=True):
                found.append([self._texts[index] for index in nearest[np.argsort(row[nearest])]])
        return found
