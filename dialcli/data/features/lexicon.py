"""How common words and word pairs are. Terms are kept as hashes, so a lexicon holds no text."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from nltk.stem.porter import PorterStemmer
from scipy import sparse

from dialcli import speech
from dialcli.dialogue import Dialogue

_STEMMER = PorterStemmer()
_PAIR = 1 << 32


@dataclass(frozen=True)
class Bags:
    """Bags record which terms each text holds, over the terms of these texts alone."""

    holds: sparse.csr_array
    is_pair: np.ndarray
    rarity: np.ndarray
    """Inverse frequency over turns, as a natural logarithm."""
    burstiness: np.ndarray
    """In how many turns a dialogue uses the term, once it uses it at all."""

    def tf_idf(self, *, pairs: bool) -> sparse.csr_array:
        """Return TF-IDF rows of unit length, over words or over word pairs."""
        unit = weighted_columns(self.holds, self.rarity * (self.is_pair == pairs))
        unit.data /= np.repeat(np.sqrt(unit.power(2).sum(axis=1)), np.diff(unit.indptr))
        return unit


def weighted_columns(matrix: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    """Return a copy with each column times its weight. Zeros are dropped, which makes later products cheap."""
    result = matrix.copy()
    result.data *= weights[result.indices]
    result.eliminate_zeros()
    return result


@dataclass(frozen=True)
class Lexicon:
    """A lexicon counts the turns and the dialogues in which each hashed term occurs."""

    terms: np.ndarray
    """Sorted hashes. The first is 0, which stands for no term and is counted once for every turn."""
    turn_counts: np.ndarray
    dialogue_counts: np.ndarray

    @classmethod
    def fit(cls, dialogues: Iterable[Dialogue]) -> "Lexicon":
        """Count the word stems, and the pairs of neighbouring stems, in every turn of these dialogues."""
        found, counts = zip(*map(_count, dialogues), strict=True)
        terms, rows = np.unique(np.concatenate(found), return_inverse=True)
        return cls(
            terms, np.bincount(rows, np.concatenate(counts)).astype(np.int32), np.bincount(rows).astype(np.int32)
        )

    def without(self, dialogue: Dialogue) -> "Lexicon":
        """Return the lexicon as if this dialogue had not been counted.

        In training, its rare words must look as a new case's will.
        """
        found, counts = _count(dialogue)
        rows = np.searchsorted(self.terms, found)
        less = replace(self, turn_counts=self.turn_counts.copy(), dialogue_counts=self.dialogue_counts.copy())
        less.turn_counts[rows] -= counts
        less.dialogue_counts[rows] -= 1
        return less

    def bags(self, texts: Sequence[str]) -> Bags:
        """Return the terms of these texts, each with its rarity and burstiness in the lexicon."""
        by_text = [terms(text) for text in texts]
        local, columns = np.unique(np.concatenate(by_text), return_inverse=True)
        starts = np.cumsum([0, *map(len, by_text)])
        holds = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(texts), len(local)))
        rows = np.minimum(np.searchsorted(self.terms, local), len(self.terms) - 1)
        known = self.terms[rows] == local
        in_turns, in_dialogues = self.turn_counts[rows] * known, self.dialogue_counts[rows] * known
        rarity = np.log((self.turn_counts[0] + 1) / (in_turns + 1))
        return Bags(holds, local > _PAIR, rarity.astype(np.float32), (in_turns + 1.5) / (in_dialogues + 1))


@lru_cache(maxsize=4096)
def terms(text: str) -> np.ndarray:
    """Return the distinct hashes of the text's word stems and of its pairs of neighbouring stems."""
    stems = np.array([word_hash(word) for word in speech.words(text)], dtype=np.int64)
    return np.unique(np.concatenate([stems, (stems[:-1] >> 2 | 2) * _PAIR + stems[1:]]))


@lru_cache(maxsize=1 << 17)
def word_hash(word: str) -> int:
    """Return the hash of a word's Porter stem, which is never 0."""
    return zlib.crc32(_STEMMER.stem(word).encode()) + 1


def _count(dialogue: Dialogue) -> tuple[np.ndarray, np.ndarray]:
    said = [terms(speech.fluent(turn.text)) for turn in dialogue.turns]
    return np.unique(np.concatenate([np.zeros(len(said), np.int64), *said]), return_counts=True)
