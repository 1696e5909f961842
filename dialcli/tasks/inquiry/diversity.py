"""Keeps an agent from circling: what to bring in next, and a preference for turns that are new."""

import random
from collections.abc import Sequence

import numpy as np

from dialcli import speech
from dialcli.data.features.embeddings import Embedder
from dialcli.data.prompts import facts_of, question_of
from dialcli.dialogue import State
from dialcli.metrics.dialogues import marginal_relevance

_POINT_WORDS = range(8, 61)
_VARIETY_AGAINST_RANK = 20
_POINTS_IN_PLAY = 3


def next_point(state: State, embedder: Embedder, rng: random.Random) -> str | None:
    """Draw one of the context's sentences that bear most on its question, and have been asked about least.

    Return None if the context has no sentence of a fitting length.
    """
    question = question_of(state.context)
    points = [
        sentence
        for line in facts_of(state.context).splitlines()
        for sentence in speech.sentences(line)
        if len(sentence.split()) in _POINT_WORDS
    ]
    if not points:
        return None
    asked = state.agent_texts
    vectors = embedder.embed([question, *points, *asked])
    covered = (vectors.of(points) @ vectors.of(asked).T).max(axis=1, initial=0)
    worth = vectors.of(points) @ vectors.of([question])[0] - 1.5 * covered
    # Not always the best one: a model may have ignored it before.
    return points[rng.choice(np.argsort(-worth)[: min(_POINTS_IN_PLAY, (len(points) + 1) // 2)].tolist())]


def variety(state: State, candidates: Sequence[str], embedder: Embedder) -> list[float]:
    """Return each candidate's marginal relevance, on a ranker's scale.

    A ranker alone favours whatever is nearest the last answer.
    """
    question, asked = question_of(state.context), state.agent_texts
    vectors = embedder.embed([question, *asked, *candidates])
    [aim] = vectors.of([question])
    return [
        _VARIETY_AGAINST_RANK * float(marginal_relevance(vectors.of([*asked, text]), aim)[-1]) for text in candidates
    ]
