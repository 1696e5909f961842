"""Real turns as candidates: what the agent said in other cases after a turn like this one."""

from collections.abc import Sequence

import numpy as np

from dialcli.experience.decisions import Decision

_QUERIES_AT_ONCE = 512


class Retriever:
    def __init__(self, decisions: Sequence[Decision], last_turns: np.ndarray) -> None:
        """`last_turns` holds, for each decision, the embedding of the turn before it."""
        self._texts = [decision.text for decision in decisions]
        self._cases = np.array([decision.dialogue.case for decision in decisions])
        self._last_turns = last_turns

    def retrieve(self, case: str, last_turns: np.ndarray, count: int) -> list[list[str]]:
        """Up to `count` turns for each query, best first, never from `case` itself."""
        own = self._cases == case
        count = min(count, int((~own).sum()))
        found = []
        for start in range(0, len(last_turns), _QUERIES_AT_ONCE):
            distances = -last_turns[start : start + _QUERIES_AT_ONCE] @ self._last_turns.T
            distances[:, own] = np.inf
            for row, nearest in zip(distances, np.argpartition(distances, count - 1)[:, :count], strict=True):
                found.append([self._texts[index] for index in nearest[np.argsort(row[nearest])]])
        return found
