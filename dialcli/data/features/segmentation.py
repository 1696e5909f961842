"""A real dialogue cut into topics, where the meaning of neighbouring stretches dips."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from dialcli.data.decisions import decisions
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Dialogue
from dialcli.taskspec.task import Task

_SHORTEST = 3
"""Exchanges in a topic, and on each side of a possible cut."""


@dataclass(frozen=True)
class Topic:
    """A topic is a run of a dialogue's turns, with a unit vector for their meaning."""

    turns: range
    vector: np.ndarray


def topics(dialogue: Dialogue, task: Task, embedder: Embedder) -> list[Topic]:
    """Cut a dialogue into topics that cover all its turns. Each after the first begins at a move of the agent."""
    texts = [task.plain(turn.text) for turn in dialogue.turns]
    # By length, so that an interjection counts for little.
    turns = embedder.embed(texts).of(texts) * np.sqrt([[len(text.split())] for text in texts])
    edges = sorted({0, len(texts), *(decision.turn for decision in decisions(dialogue, task))})
    exchanges = np.array([_unit(turns[start:end].sum(axis=0)) for start, end in pairwise(edges)])
    bounds = [0, *cuts(exchanges), len(exchanges)]
    return [
        Topic(range(edges[start], edges[end]), _unit(exchanges[start:end].sum(axis=0)))
        for start, end in pairwise(bounds)
    ]


def cuts(vectors: np.ndarray) -> Sequence[int]:
    """Return in order the places where a new topic begins.

    The deepest dips in similarity are taken first, and none too near another.
    """
    likeness = {
        at: _unit(vectors[at - _SHORTEST : at].sum(axis=0)) @ _unit(vectors[at : at + _SHORTEST].sum(axis=0))
        for at in range(_SHORTEST, len(vectors) - _SHORTEST + 1)
    }
    usual, chosen = sum(likeness.values()) / max(len(likeness), 1), list[int]()
    for at in sorted(likeness, key=likeness.__getitem__):
        if likeness[at] < usual and all(abs(at - other) >= _SHORTEST for other in chosen):
            chosen.append(at)
    return sorted(chosen)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)
