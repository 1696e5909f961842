"""Keeps an agent from circling: what to bring in next, and a preference for turns that are new."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialcli import speech
from dialcli.dialogue import Choice, Ranker, State
from dialcli.experience.embeddings import Embedder
from dialcli.experience.prompts import question_of
from dialcli.metrics.dialogues import marginal_relevance

_POINT_WORDS = range(8, 61)
_NOVELTY_AGAINST_RANK = 20


def next_point(state: State, embedder: Embedder) -> str | None:
    """The sentence of the context that bears most on its question, and has been asked about least."""
    question = question_of(state.context)
    points = [
        sentence
        for line in state.context.strip().rpartition("\n\n")[0].splitlines()
        for sentence in speech.sentences(line)
        if len(sentence.split()) in _POINT_WORDS
    ]
    if not points:
        return None
    asked = _asked(state)
    vectors = embedder.embed([question, *points, *asked])
    covered = (vectors.of(points) @ vectors.of(asked).T).max(axis=1, initial=0)
    return points[int(np.argmax(vectors.of(points) @ vectors.of([question])[0] - 1.5 * covered))]


@dataclass(frozen=True)
class Varied:
    """A ranker alone favours whatever is nearest the last answer. This adds maximal marginal relevance."""

    ranker: Ranker
    embedder: Embedder

    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        return [
            (np.array(scores) + _NOVELTY_AGAINST_RANK * self._marginal(choice)).tolist()
            for choice, scores in zip(choices, self.ranker.score(choices), strict=True)
        ]

    def _marginal(self, choice: Choice) -> np.ndarray:
        question, asked = question_of(choice.state.context), _asked(choice.state)
        vectors = self.embedder.embed([question, *asked, *choice.candidates])
        return np.array(
            [
                marginal_relevance(vectors.of([*asked, text]), vectors.of([question])[0])[-1]
                for text in choice.candidates
            ]
        )


def _asked(state: State) -> list[str]:
    return [turn.text for turn in state.history if turn.role == "agent"]
