"""The Dual paper's rewards, which pay for the reply that a turn draws (eqs. 2 to 4), and ours for an answer."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from math import log
from typing import NamedTuple

import numpy as np

from dialcli import progress, speech
from dialcli.backends.llm import LanguageModel, Message
from dialcli.data.features.embeddings import Embedder
from dialcli.data.labels.exchanges import Exchange
from dialcli.data.prompts import shrunk
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.workspace.caches import OutputStore

Similarity = Callable[[str, str], float]
_TOP_RELEVANCE = 5
_SENTENCES_FOR_THE_LLM = 3
_TREND_DEGREE = 3


class RewardWeights(NamedTuple):
    """These weigh the terms of the planner's reward: the paper's three (eqs. 2 to 4), and ours for an answer."""

    relevance: float
    novelty: float
    succinctness: float
    answer: float


PAPER_WEIGHTS = RewardWeights(0.2, 0.7, 0.1, 0)
DEFAULT_WEIGHTS = RewardWeights(0.2, 0.3, 0.1, 0.4)


def weights_of(task: InquiryTask) -> RewardWeights:
    """Return the reward weights that the task sets, with the default for each one that it leaves out."""
    return DEFAULT_WEIGHTS._replace(
        **{term: task.reward[term] for term in RewardWeights._fields if term in task.reward}
    )


class Terms(NamedTuple):
    """These are the terms of each exchange's reward, before they are weighted."""

    values: np.ndarray
    """[exchange, term], in the order of `RewardWeights`. Relevance is NaN where the dialogue has no goal."""
    vocabulary: np.ndarray
    """The distinct words said so far, which is the clock that novelty runs down by."""

    def reward(self, weights: RewardWeights, *, standardise: bool) -> np.ndarray:
        """Return each exchange's weighted sum of terms, in which a missing term takes that term's mean.

        Standardising takes the trend out of novelty, and puts all terms on one scale.
        """
        known = ~np.isnan(self.values)
        values = np.where(known, self.values, np.nansum(self.values, axis=0) / np.maximum(known.sum(axis=0), 1))
        if not standardise:
            return values @ weights
        clock = np.vander(_standard(np.log(self.vocabulary)), _TREND_DEGREE + 1)
        values[:, 1] -= clock @ np.linalg.lstsq(clock, values[:, 1])[0]
        return _standard(_standard(values) @ weights)


def novelty(new_words: int, vocabulary: int, length: int) -> float:
    """Return eq. 3: the new words, over the distinct ones expected of `length` uniform draws from the vocabulary."""
    return new_words / (vocabulary * (1 - ((vocabulary - 1) / vocabulary) ** length))


def succinctness(length: int) -> float:
    """Return eq. 4: the negative logarithm of the reply's length in words."""
    return -log(length)


def reward_terms(
    found: Sequence[Exchange], task: InquiryTask, embedder: Embedder, judged: Similarity | None = None
) -> Terms:
    """Measure the relevance, novelty and succinctness of each exchange's reply, and whether it answers or concedes.

    `found` holds the exchanges of each dialogue together, in order. Relevance is by cosine unless `judged`.
    """
    goals = {each.dialogue.goal for each in found if each.dialogue.goal}
    parts = {goal: [part for line in goal.splitlines() for part in speech.sentences(line) if part] for goal in goals}
    replies = [task.plain(each.reply) for each in found]
    vectors = embedder.embed([*replies, *(part for sentences in parts.values() for part in sentences)])

    def relevance(row: int) -> float:
        """Eq. 2."""
        if not (conclusions := parts.get(found[row].dialogue.goal or "")):
            return np.nan
        cosines = vectors.of(conclusions) @ vectors.of([replies[row]])[0]
        if judged is None:
            return _TOP_RELEVANCE * max(0, cosines.max())
        return max(judged(conclusions[at], replies[row]) for at in np.argsort(-cosines)[:_SENTENCES_FOR_THE_LLM])

    counts = [row for _, episode in groupby(found, lambda each: each.dialogue.id) for row in _counts(list(episode))]
    values = [
        (
            relevance(row),
            novelty(*counts[row]),
            succinctness(counts[row][2]),
            found[row].label.answer in task.repertoire.won,
        )
        for row in progress.each("Rewarding replies", range(len(found)))
    ]
    return Terms(np.array(values, float), np.array(counts)[:, 1])


def llm_similarity(model: LanguageModel, store: OutputStore) -> Similarity:
    """Return the paper's measure of similarity: a language model's expected score from 0 to 5, cached in `store`."""
    scores = range(_TOP_RELEVANCE + 1)

    def similarity(first: str, second: str) -> float:
        def prompt(words: int) -> list[Message]:
            texts = f"Text 1: {speech.abridged(second, words)}\nText 2: {speech.abridged(first, words)}"
            ask = "How close are these texts in meaning, from 0 (unrelated) to 5 (the same)? Reply with one digit."
            return [Message("user", f"{texts}\n\n{ask}")]

        def score() -> float:
            return float(np.dot(model.choose(shrunk(prompt, 200, model), list(map(str, scores))), scores))

        return store.remembered("relevance", (model.key, first, second), float, score)

    return similarity


def _counts(episode: Sequence[Exchange]) -> Iterator[tuple[int, int, int]]:
    """For each reply: its new words, the vocabulary with it, and its length."""
    said: set[str] = set()
    read = 0
    for exchange in episode:
        for turn in exchange.dialogue.turns[read : exchange.replied_at]:
            said.update(speech.words(turn.text))
        read, reply = exchange.replied_at, speech.words(speech.fluent(exchange.reply))
        new = len(set(reply) - said)
        yield new, max(1, len(said) + new), max(1, len(reply))


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
