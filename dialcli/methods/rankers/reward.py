"""Eq. 5 of the Reward-on-the-Line paper."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from dialcli import speech
from dialcli.data.decisions import Decision
from dialcli.data.features.embeddings import Vectors
from dialcli.data.features.sentiment import polarity_of_reply
from dialcli.dialogue import Dialogue
from dialcli.taskspec.inquiry import RANKER_TERMS, InquiryTask

PICK_TERMS = RANKER_TERMS[:3]
"""The terms that depend only on the chosen turn."""
_HOLDING_WORDS = 150
_LEADING_AUTHORITIES = 8


def anchors(dialogue: Dialogue, task: InquiryTask) -> tuple[str, str, str]:
    """Return the texts that a turn is compared with: the decision, the law and the object. A missing one is empty."""
    material = [dialogue.context, *(turn.text for turn in dialogue.turns if turn.role == "partner")]
    cited = Counter(name.removeprefix("The ") for text in material for name in task.cited(text))
    return (
        # A conclusion opens with the holding and ends with the dissents.
        speech.opening(dialogue.goal or "", _HOLDING_WORDS),
        "; ".join(name for name, _ in cited.most_common(_LEADING_AUTHORITIES)),
        dialogue.question or dialogue.context.rpartition("\n\n")[2],
    )


def pick_terms(texts: Sequence[str], anchor_texts: Sequence[str], task: InquiryTask, vectors: Vectors) -> np.ndarray:
    """Return each text's cosine with each anchor, NaN where the anchor is missing: [text, term]."""
    cosines = vectors.of(map(task.plain, texts)) @ vectors.of(anchor_texts).T
    return np.where([bool(text) for text in anchor_texts], cosines, np.nan)


def episode_terms(
    episode: Sequence[Decision],
    anchor_texts: Sequence[str],
    task: InquiryTask,
    vectors: Vectors,
    *,
    signed_polarity: bool,
) -> np.ndarray:
    """Return the reward's terms for all the decisions of one dialogue, NaN where one is missing: [decision, term]."""
    picks = pick_terms([decision.text for decision in episode], anchor_texts, task, vectors)
    replies = np.array([polarity_of_reply(decision) for decision in episode])
    next_object = np.append(picks[1:, PICK_TERMS.index("object")], np.nan)
    return np.column_stack([picks, replies if signed_polarity else np.abs(replies), next_object])


def weighted(terms: np.ndarray, task: InquiryTask, *, missing_as_zero: bool = False) -> np.ndarray:
    """Return each row's sum of terms, by the task's weights.

    Unless `missing_as_zero`, a missing term takes that term's mean, so that it does not read as a bad turn.
    """
    known = ~np.isnan(terms)
    means = np.nansum(terms, axis=0) / np.maximum(known.sum(axis=0), 1)
    weights = [task.reward[name] for name in RANKER_TERMS[: terms.shape[1]]]
    return np.where(known, terms, 0 if missing_as_zero else means) @ weights
