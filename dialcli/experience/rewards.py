"""Eq. 5 of the Reward-on-the-Line paper."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from dialcli import speech
from dialcli.dialogue import Dialogue
from dialcli.experience.decisions import Decision
from dialcli.experience.embeddings import Vectors
from dialcli.tasks import Task
from dialcli.tasks.task import RANKER_TERMS

PICK_TERMS = RANKER_TERMS[:3]
"""The terms that depend only on the chosen turn."""
_HOLDING_WORDS = 150
_LEADING_AUTHORITIES = 8


def pays_picks(task: Task) -> bool:
    """Whether the task rewards a turn by itself, whatever follows it."""
    return set(PICK_TERMS) <= set(task.reward)


def anchors(dialogue: Dialogue, task: Task) -> tuple[str, str, str]:
    """The texts of the decision, the law and the object. One that is missing is empty."""
    material = [dialogue.context, *(turn.text for turn in dialogue.turns if turn.role == "partner")]
    cited = Counter(name.removeprefix("The ") for text in material for name in task.cited(text))
    return (
        # A conclusion opens with the holding and ends with the dissents.
        speech.opening(dialogue.goal or "", _HOLDING_WORDS),
        "; ".join(name for name, _ in cited.most_common(_LEADING_AUTHORITIES)),
        dialogue.question or dialogue.context.rpartition("\n\n")[2],
    )


def pick_terms(texts: Sequence[str], anchor_texts: Sequence[str], task: Task, vectors: Vectors) -> np.ndarray:
    """[text, term]: each text's cosine with each anchor, NaN where the anchor is missing."""
    cosines = vectors.of(map(task.plain, texts)) @ vectors.of(anchor_texts).T
    return np.where([bool(text) for text in anchor_texts], cosines, np.nan)


def episode_terms(
    episode: Sequence[Decision], anchor_texts: Sequence[str], task: Task, vectors: Vectors, *, signed_polarity: bool
) -> np.ndarray:
    """[decision, term] for all the decisions of one dialogue, NaN where a term is missing."""
    picks = pick_terms([decision.text for decision in episode], anchor_texts, task, vectors)
    replies = np.array([polarity_of_reply(decision) for decision in episode])
    next_object = np.append(picks[1:, PICK_TERMS.index("object")], np.nan)
    return np.column_stack([picks, replies if signed_polarity else np.abs(replies), next_object])


def weighted(terms: np.ndarray, task: Task, *, missing_as_zero: bool = False) -> np.ndarray:
    """The weighted sum. A missing term takes that term's mean, so that it does not read as a bad turn."""
    known = ~np.isnan(terms)
    means = np.nansum(terms, axis=0) / np.maximum(known.sum(axis=0), 1)
    weights = [task.reward[name] for name in RANKER_TERMS[: terms.shape[1]]]
    return np.where(known, terms, 0 if missing_as_zero else means) @ weights


def polarity_of_reply(decision: Decision) -> float:
    for reply in decision.dialogue.turns[decision.turn + 1 : decision.turn + 2]:
        if reply.role == "partner":
            return polarity(reply.text)
    return np.nan


def polarity(text: str) -> float:
    return _vader().polarity_scores(speech.fluent(text))["compound"]


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()
