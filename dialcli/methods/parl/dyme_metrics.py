"""DYME's fourteen metrics of an utterance, given what was said before it, and one of our own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from dialcli import speech
from dialcli.backends.encoder import DEFAULT_ENCODER
from dialcli.data.features.embeddings import Embedder, Vectors
from dialcli.dialogue import Turn
from dialcli.methods.parl.affect import EMPATHY, Affect
from dialcli.taskspec.empathy import EmpathyTask

COHERENCE_ENCODER = "sentence-transformers/paraphrase-MiniLM-L3-v2"
_COUNTED = ("question", "conversation_repetition", "self_repetition", "utterance_repetition", "word_repetition")
_MEASURED = ("paraphrase_coherence", "sentence_similarity", "word_coherence", "sentiment", "emotional_coherence")
PUBLISHED = (*_COUNTED, "utterance_length", *_MEASURED, *EMPATHY)
METRICS = (*PUBLISHED, "advice")
DISCRETE = (*_COUNTED, *EMPATHY, "advice")
_ADVICE = re.compile(
    r"\b(?:you (?:should|need to|ought to|(?:could|can|might) (?:try|want))|maybe (?:you (?:could|can)|try)"
    r"|(?:might|may|could) help to|i(?:'d| would)? (?:suggest|recommend)|make sure|why don't you)\b",
    re.IGNORECASE,
)
_ASKING = frozenset({"who", "what", "why", "where", "how", "when"})
_STOP_WORDS = (ENGLISH_STOP_WORDS | {"did", "does", "ca", "wo"}) - _ASKING
_CLITICS = ("n't", "'s", "'d", "'re", "'ll", "'ve", "'m")
Turns = tuple[Turn, ...]


@dataclass(frozen=True)
class DymeMetrics:
    """This measures a turn on each of `METRICS`, with word counts, two encoders and the affect classifiers."""

    affect: Affect
    paraphrases: Embedder

    @classmethod
    def shipped(
        cls, task: EmpathyTask, embedder: Embedder, coherence_encoder: str = COHERENCE_ENCODER
    ) -> "DymeMetrics":
        """Return the metrics with the shipped classifiers, which use the default encoder whatever `embedder` has."""
        return cls(Affect.shipped(task, embedder.using(DEFAULT_ENCODER)), embedder.using(coherence_encoder))

    def measure(self, conversations: Sequence[Turns]) -> np.ndarray:
        """Return the metrics of each conversation's last turn: [conversation, metric].

        A metric that compares it with an earlier turn is 0 for a first turn.
        """
        last = [turns[-1].text for turns in conversations]
        before = [turns[-2].text if turns[1:] else "" for turns in conversations]
        texts = list(dict.fromkeys([*last, *before]))
        rows = {text: row for row, text in enumerate(texts)}
        emotions = Vectors(rows, self.affect.emotions(texts) * np.array([[bool(text)] for text in texts]))

        def coherence(vectors: Vectors) -> np.ndarray:
            one, other = vectors.of(last), vectors.of(before)
            return (one * other).sum(1) / (np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)).clip(1e-9)

        return np.column_stack(
            [
                [_counts(turns) for turns in conversations],
                coherence(self.paraphrases.embed(texts)),
                coherence(self.affect.embedder.embed(texts)),
                coherence(Vectors(rows, self._word_means(texts))),
                self.affect.sentiment(last),
                coherence(emotions),
                self.affect.empathy(last),
                [bool(_ADVICE.search(text)) for text in last],
            ]
        ).astype(np.float32)

    def _word_means(self, texts: Sequence[str]) -> np.ndarray:
        """Each word is encoded alone, so that order and context count for nothing, as in word2vec."""
        vectors = self.affect.embedder.embed(["", *(word for text in texts for word in _content(text))])
        return np.array([vectors.of(_content(text) or [""]).mean(axis=0) for text in texts])


def _counts(turns: Turns) -> list[int]:
    *earlier, turn = turns
    words, content = speech.words(turn.text), _content(turn.text)

    def repeated(others: Sequence[Turn]) -> int:
        return len(set(content).intersection(word for other in others for word in _content(other.text)))

    return [
        "?" in turn.text and not _ASKING.isdisjoint(content),
        repeated(earlier),
        repeated([other for other in earlier if other.role == turn.role]),
        repeated(earlier[-1:]),
        len(content) - len(set(content)),
        len(words),
    ]


@lru_cache(maxsize=4096)
def _content(text: str) -> tuple[str, ...]:
    words = speech.words(text)
    for clitic in _CLITICS:
        words = [word.removesuffix(clitic) for word in words]
    return tuple(word for word in words if word and word not in _STOP_WORDS)
