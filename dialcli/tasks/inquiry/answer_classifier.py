"""Hears whether an answer dodged, strayed, or contradicted an earlier one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from dialcli import speech
from dialcli.backends.entailment import Entailment
from dialcli.data.features import hashed_ngrams
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.linear_head import Linear, beside, shipped_heads
from dialcli.data.prompts import question_of
from dialcli.dialogue import State
from dialcli.taskspec.inquiry import InquiryTask

Fault = Literal["evasive", "off_topic", "contradiction"]
MANNERS = ("direct", "evasive", "off_topic")
DODGE_CHANCE = 0.45
CONTRADICTION_CHANCE = 0.25
_COLUMNS = 1 << 14
_PAIRS = 4
_CLAIMS_IN_TRAINING = 4
_FEWEST_WORDS = 3
_CONTENT_LETTERS = 4
_NEGATION = re.compile(r"\b(?:no|not|never|none|nothing|nobody|neither|without|cannot)\b|n't\b", re.IGNORECASE)
_SUPPOSING = re.compile(r"\b(?:if|would|unless|says?|argues?|claims?|suggests?|contends?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Heard:
    """This records the fault that was found in an answer."""

    fault: Fault
    earlier: str = ""
    now: str = ""
    """The two sentences of a contradiction."""


@dataclass(frozen=True)
class AnswerClassifier:
    """The classifier finds evasive, off-topic and contradictory answers, with linear heads and an entailment model."""

    task: InquiryTask
    embedder: Embedder
    entailment: Entailment
    heads: dict[str, Linear]

    @classmethod
    def shipped(cls, task: InquiryTask, embedder: Embedder, entailment: Entailment) -> "AnswerClassifier":
        """Return the classifier with the heads that are shipped for the built-in task that `task` extends."""
        return cls(task, embedder, entailment, shipped_heads(task.extends, "answer_classifier"))

    def hear(self, state: State, question: str, settled: Callable[[str], bool], reluctance: float) -> Heard | None:
        """Judge the state's last turn as an answer to `question`.

        A `settled` sentence cannot be contradicted, and `reluctance` divides the odds of any contradiction.
        """
        if not speech.words(state.history[-1].text):
            return Heard("evasive")
        [(direct, evasive, off_topic)] = self.heads["manner"].probabilities(self.manner_features(state, question))
        earlier = [claim for claim in self.earlier_claims(state) if not settled(claim)]
        pairs, features = self.pair_features(earlier, state.history[-1].text, question)
        clashes = self.heads["contradiction"].probabilities(features)[:, 1] if pairs else np.zeros(1)
        # The more that has been said, the likelier that some pair clashes by chance.
        doubt = reluctance * max(1, len(earlier) / _CLAIMS_IN_TRAINING) ** 0.5
        clash = clashes.max() / (clashes.max() + doubt * (1 - clashes.max()))
        dodge = 1 - direct if 1 - direct > DODGE_CHANCE else 0.0
        if clash > max(CONTRADICTION_CHANCE, dodge):
            return Heard("contradiction", *pairs[int(clashes.argmax())])
        return Heard("evasive" if evasive > off_topic else "off_topic") if dodge else None

    def earlier_claims(self, state: State) -> list[str]:
        """Return the different sentences that the last speaker said before, less questions and very short ones."""
        *history, last = state.history
        own = (turn.text for turn in history if (turn.role, turn.speaker) == (last.role, last.speaker))
        return list(dict.fromkeys(sentence for text in own for sentence in self._claims(text)))

    def manner_features(self, state: State, question: str) -> sparse.csr_array:
        """Return the one row of features that tells whether the last turn is direct, evasive or off topic."""
        answer = self.task.unaddressed(state.history[-1].text)
        first = speech.sentences(answer)[0]
        before = " ".join(turn.text for turn in state.history[-5:-2])
        texts = [answer, first, question, state.context, question_of(state.context), before]
        whole, start, asked, *case = self.embedder.embed(texts).of(texts)
        on_case = max(whole @ other for other in case)
        likeness = [
            whole @ asked,
            start @ asked,
            on_case,
            max(on_case, whole @ asked),
            whole @ case[0] - asked @ case[0],
        ]
        shared = [
            _shared(question, answer),
            _shared(answer, question),
            _shared(answer, f"{state.context} {before} {question}"),
        ]
        [inference] = self.entailment.logits([(question, answer)])
        return beside(
            hashed_ngrams.hashed([_manner_cues(question, answer)], _COLUMNS),
            1.5 * whole[None],
            4 * np.array([likeness]),
            2 * np.array([shared]),
            inference[None] / 3,
        )

    def pair_features(
        self, old: list[str], answer: str, question: str
    ) -> tuple[list[tuple[str, str]], sparse.csr_array]:
        """Return the pairs of an old sentence and a new one that may contradict, and a row of features for each.

        Of the most alike pairs, those are kept that the entailment model leans towards calling a contradiction.
        """
        new = self._claims(answer)
        vectors = self.embedder.embed([question, *old, *new])
        cosines = vectors.of(old) @ vectors.of(new).T
        nearest = [divmod(int(at), len(new)) for at in np.argsort(-cosines, axis=None)[:_PAIRS]]
        pairs = [(old[first], new[second]) for first, second in nearest]
        logits = [self.entailment.logits(pairs), self.entailment.logits([pair[::-1] for pair in pairs])]
        rows = {}
        for (earlier, now), at, forth, back in zip(pairs, nearest, *logits, strict=True):
            margins = [np.clip(each[0] - each[1:].max(), -6, 6) / 3 for each in (forth, back)]
            if sum(margins) <= 0:
                continue
            closeness = 4 * cosines[at]
            rows[earlier, now] = [
                *margins,
                min(margins),
                closeness,
                closeness * sum(margins) / 2,
                (forth[1] + back[1]) / 6,
                2 * _shared(earlier, now),
                2 * _shared(now, earlier),
                *(4 * vectors.of([earlier, now]) @ vectors.of([question])[0]),
                bool(_NEGATION.search(earlier)) != bool(_NEGATION.search(now)),
                bool(_SUPPOSING.search(now)),
                *np.log([len(earlier.split()), len(now.split())]),
            ]
        return list(rows), sparse.csr_array(np.array(list(rows.values()) or np.zeros((0, 0)), np.float32))

    def _claims(self, text: str) -> list[str]:
        sentences = speech.sentences(self.task.unaddressed(self.task.plain(text)))
        return [each for each in sentences if len(each.split()) >= _FEWEST_WORDS and "?" not in each]


def _manner_cues(question: str, answer: str) -> list[tuple[Iterable[str], float]]:
    said, asked = hashed_ngrams.tokens(answer), hashed_ngrams.tokens(speech.sentences(question)[-1])
    return [
        ([*hashed_ngrams.phrases("first", said[:5], 2), *hashed_ngrams.beginnings("begins", said, 3)], 1.5),
        (hashed_ngrams.phrases("word", said, 1), 2),
        (hashed_ngrams.phrases("phrase", said[:40], 3), 2),
        (
            [
                f"{ask} {begin}"
                for ask in hashed_ngrams.beginnings("to", asked, 1)
                for begin in hashed_ngrams.beginnings("", said, 1)
            ],
            0.5,
        ),
    ]


def _shared(text: str, other: str) -> float:
    """The share of the text's longer words that the other has too."""
    words, others = (
        {word[:6] for word in speech.words(each) if len(word) >= _CONTENT_LETTERS} for each in (text, other)
    )
    return len(words & others) / max(len(words), 1)
