"""Choices prepared for scoring: windows, plain candidates, and batches that share a context."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import sparse

from dialcli.data.window import Window, window
from dialcli.dialogue import Choice, State
from dialcli.taskspec.task import Task

_STATES_A_BATCH = 128


@dataclass(frozen=True)
class ChoiceBatch:
    """A batch holds neighbouring states of one context. They share most texts, so each text is worked on once."""

    states: list[State]
    windows: list[Window]
    candidates: list[str]
    pools: np.ndarray
    """[state, place] to a position in `candidates`, or -1 where a pool has ended."""

    @property
    def context(self) -> str:
        """Return the context that all the states share."""
        return self.windows[0].context

    @property
    def texts(self) -> list[str]:
        """Return the context, the windows' turns and the candidates, each text once."""
        recent = (text for window in self.windows for text in window.turns)
        return list(dict.fromkeys([self.context, *recent, *self.candidates]))

    def paired(self, states: np.ndarray | sparse.csr_array, candidates: np.ndarray | sparse.csr_array) -> np.ndarray:
        """Return [state, place]: the dot product of each state's row with the rows of its own candidates."""
        products = states @ candidates.T
        return np.take_along_axis(products.toarray() if sparse.issparse(products) else products, self.pools, axis=1)

    def trimmed(self, scores: np.ndarray) -> list[list[float]]:
        """Return [state, place] scores as a list for each state, without the padding after its pool."""
        return [row[pool >= 0].tolist() for row, pool in zip(scores, self.pools, strict=True)]


def choice_batches(choices: Iterable[Choice], task: Task) -> Iterator[ChoiceBatch]:
    """Yield the choices in order, in batches of limited size that each have one context."""
    for _, alike in groupby(choices, key=lambda choice: choice.state.context):
        group = list(alike)
        for start in range(0, len(group), _STATES_A_BATCH):
            yield _batch_of(group[start : start + _STATES_A_BATCH], task)


def all_texts(prepared: Iterable[ChoiceBatch]) -> Iterator[str]:
    """Yield the texts of every batch. One that several batches share comes several times."""
    return (text for batch in prepared for text in batch.texts)


def _batch_of(choices: Sequence[Choice], task: Task) -> ChoiceBatch:
    positions: dict[str, int] = {}
    pools = np.full((len(choices), max(len(choice.candidates) for choice in choices)), -1)
    for pool, choice in zip(pools, choices, strict=True):
        pool[: len(choice.candidates)] = [
            positions.setdefault(task.plain(text), len(positions)) for text in choice.candidates
        ]
    states = [choice.state for choice in choices]
    return ChoiceBatch(states, [window(state, task) for state in states], list(positions), pools)
