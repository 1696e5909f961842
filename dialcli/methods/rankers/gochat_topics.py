"""GoChat's sub-goals: LDA topics of the agent's turns. Terms are kept as hashes, so a topic model holds no text."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse, special

from dialcli import speech
from dialcli.data.choice_batches import ChoiceBatch
from dialcli.data.features.base import Features, Inputs
from dialcli.data.features.embeddings import Vectors
from dialcli.data.features.lexicon import word_hash
from dialcli.dialogue import Dialogue

_MOST_TURNS = 4000
_MOST_TERMS = 2000
_ROUNDS = 30
_TEXTS_AT_ONCE = 4096
_PREFIX = "topic_"


@dataclass(frozen=True)
class TopicModel:
    """A topic model is a fitted LDA, reduced to the two arrays that inferring a text's topics needs."""

    terms: np.ndarray
    """Sorted hashes of word stems."""
    weights: np.ndarray
    """[term, topic]: exp E[log p(term | topic)]."""

    @classmethod
    def fit(cls, turns: Sequence[str], topics: int, seed: int) -> "TopicModel":
        """Fit LDA to a sample of the turns, over the commonest terms in that sample."""
        # Slow to import, and scoring does not need it.
        from sklearn.decomposition import LatentDirichletAllocation

        sample = random.Random(seed).sample(turns, min(len(turns), _MOST_TURNS))
        found, counts = np.unique([term for text in sample for term in _terms(text)], return_counts=True)
        terms = np.sort(found[np.argsort(-counts, kind="stable")[:_MOST_TERMS]]).astype(np.int64)
        if not len(terms):
            return cls(terms, np.zeros((0, topics)))
        lda = LatentDirichletAllocation(topics, max_doc_update_iter=_ROUNDS, random_state=seed % 2**32)
        return cls(terms, np.ascontiguousarray(lda.fit(_bags(sample, terms)).exp_dirichlet_component_.T))

    @classmethod
    def taken_from(cls, arrays: dict[str, np.ndarray]) -> "tuple[TopicModel | None, dict[str, np.ndarray]]":
        """Return the model among a run's arrays, or None if it has none, and the other arrays."""
        own = {name.removeprefix(_PREFIX): array for name, array in arrays.items() if name.startswith(_PREFIX)}
        return cls(**own) if own else None, {name: arrays[name] for name in arrays if not name.startswith(_PREFIX)}

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays to save with a run, under the prefix by which `taken_from` finds them."""
        return {_PREFIX + name: array for name, array in vars(self).items()}

    def shares(self, texts: Sequence[str]) -> np.ndarray:
        """Return topic shares, [text, topic]. Each row sums to 1, and is even for a text with no known word."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        bags = _bags(list(rows), self.terms)
        parts = [self._infer(bags[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(rows), _TEXTS_AT_ONCE)]
        return np.concatenate(parts).astype(np.float32)[[rows[text] for text in texts]]

    def _infer(self, bags: sparse.csr_array) -> np.ndarray:
        """LDA's variational E-step, on all texts at once; scikit-learn's takes them one by one, and needs a pickle."""
        topics = self.weights.shape[1]
        counts, scaled, weights = np.ones((bags.shape[0], topics)), bags.copy(), self.weights[bags.indices]
        for _ in range(_ROUNDS):
            expected = np.exp(special.digamma(counts))
            totals = np.einsum("nk,nk->n", expected.repeat(np.diff(bags.indptr), axis=0), weights)
            scaled.data = bags.data / (totals + 1e-100)
            counts = 1 / topics + expected * (scaled @ self.weights)
        return counts / counts.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class TopicalFeatures:
    """These features wrap any others, and set each candidate's topics beside them."""

    plain: Features
    model: TopicModel

    def texts(self, batch: ChoiceBatch) -> Iterable[str]:
        """Return the texts that the plain features need embedded. Topics need no embedding."""
        return self.plain.texts(batch)

    def compute(self, batch: ChoiceBatch, vectors: Vectors) -> Inputs:
        """Return the plain features' inputs, with each candidate's topic shares added."""
        return replace(self.plain.compute(batch, vectors), topics=self.model.shares(batch.candidates))

    def without(self, dialogue: Dialogue) -> "TopicalFeatures":
        """Return the features as if the plain ones had not been fitted on this dialogue. The topics are kept."""
        return replace(self, plain=self.plain.without(dialogue))

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arrays of the plain features and of the topic model, to be saved with the run."""
        return self.plain.arrays() | self.model.arrays()


def _terms(text: str) -> list[int]:
    """All numbers are one term: that a turn names one says more of its aim than which."""
    return [word_hash("0" if word[0].isdigit() else word) for word in speech.words(text)]


def _bags(texts: Sequence[str], terms: np.ndarray) -> sparse.csr_array:
    columns = {term: column for column, term in enumerate(terms.tolist())}
    known = [[columns[term] for term in _terms(text) if term in columns] for text in texts]
    places = np.array([column for row in known for column in row], np.int32)
    starts = np.cumsum([0, *map(len, known)], dtype=np.int32)
    bags = sparse.csr_array((np.ones(len(places)), places, starts), (len(texts), len(terms)))
    bags.sum_duplicates()
    return bags
