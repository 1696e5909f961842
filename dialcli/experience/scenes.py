"""Choices prepared for scoring: windows, plain candidates, and batches that share a context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import sparse

from dialcli.dialogue import Choice, State
from dialcli.experience.window import Window, window
from dialcli.tasks import Task

_STATES_A_SCENE = 128


@dataclass(frozen=True)
class Scene:
    """Neighbouring states of one context. They share most texts, so each is worked on once."""

    states: list[State]
    windows: list[Window]
    candidates: list[str]
    pools: np.ndarray
    """[state, place] to a position in `candidates`, or -1 where a pool has ended."""

    @property
    def context(self) -> str:
        return self.windows[0].context

    @property
    def texts(self) -> list[str]:
        recent = (text for window in self.windows for text in window.turns)
        return list(dict.fromkeys([self.context, *recent, *self.candidates]))

    def paired(self, states: np.ndarray | sparse.csr_array, candidates: np.ndarray | sparse.csr_array) -> np.ndarray:
        """The dot product of each state's row with the rows of its own candidates: [state, place]."""
        products = states @ candidates.T
        return np.take_along_axis(products.toarray() if sparse.issparse(products) else products, self.pools, axis=1)

    def trimmed(self, scores: np.ndarray) -> list[list[float]]:
        return [row[pool >= 0].tolist() for row, pool in zip(scores, self.pools, strict=True)]


def scenes(choices: Iterable[Choice], task: Task) -> Iterator[Scene]:
    for _, alike in groupby(choices, key=lambda choice: choice.state.context):
        group = list(alike)
        for start in range(0, len(group), _STATES_A_SCENE):
            yield _scene(group[start : start + _STATES_A_SCENE], task)


def all_texts(prepared: Iterable[Scene]) -> Iterator[str]:
    return (text for scene in prepared for text in scene.texts)


def _scene(choices: Sequence[Choice], task: Task) -> Scene:
    positions: dict[str, int] = {}
    pools = np.full((len(choices), max(len(choice.candidates) for choice in choices)), -1)
    for pool, choice in zip(pools, choices, strict=True):
        pool[: len(choice.candidates)] = [
            positions.setdefault(task.plain(text), len(positions)) for text in choice.candidates
        ]
    states = [choice.state for choice in choices]
    return Scene(states, [window(state, task) for state in states], list(positions), pools)
