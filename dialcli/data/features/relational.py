"""Features that relate a candidate to the state. None names a topic, so they carry over to other domains."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy import sparse

from dialcli import speech
from dialcli.data.choice_batches import ChoiceBatch
from dialcli.data.features.base import Inputs
from dialcli.data.features.embeddings import Vectors
from dialcli.data.features.lexicon import Bags, Lexicon, weighted_columns, word_hash
from dialcli.dialogue import Dialogue

_COMPARED_TURNS = 5
_ENDING_WORDS = 25
_OPENING_WORDS = 12
_COMMON_FIRST_WORDS = 24
_RARITY_BANDS = (0, 2.5, 4, 5.5, 7.5, np.inf)
_TYPICAL_RARITY = 5


@dataclass(frozen=True)
class RelationalFeatures:
    """These features compare a candidate with the context and the recent turns, by embeddings and by shared words."""

    lexicon: Lexicon
    first_words: np.ndarray
    """Hashes of the commonest first words of a turn: the agent's, then the partner's."""

    @classmethod
    def fit(cls, dialogues: Sequence[Dialogue]) -> "RelationalFeatures":
        """Count the dialogues' terms, and find each side's commonest first words."""
        first_words = np.full((2, _COMMON_FIRST_WORDS), -1)
        for row, role in zip(first_words, ("agent", "partner"), strict=True):
            counts = Counter(_first_word(turn.text) for each in dialogues for turn in each.turns if turn.role == role)
            common = [word for word, _ in counts.most_common(_COMMON_FIRST_WORDS)]
            row[: len(common)] = common
        return cls(Lexicon.fit(dialogues), first_words)

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "RelationalFeatures":
        """Rebuild the features from what `arrays` returned."""
        return cls(Lexicon(arrays["terms"], arrays["turn_counts"], arrays["dialogue_counts"]), arrays["first_words"])

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the lexicon's arrays and the first words, to be saved with the run."""
        return vars(self.lexicon) | {"first_words": self.first_words}

    def without(self, dialogue: Dialogue) -> "RelationalFeatures":
        """Return the features with this training dialogue taken out of the lexicon's counts."""
        return replace(self, lexicon=self.lexicon.without(dialogue))

    def texts(self, batch: ChoiceBatch) -> Iterable[str]:
        """Return all the batch's texts, to be embedded as they are."""
        return batch.texts

    def compute(self, batch: ChoiceBatch, vectors: Vectors) -> Inputs:
        """Return the form of the turns and the candidates, their cosine similarities, and the words that they share."""
        turns = [[window.turns[age] for window in batch.windows] for age in range(_COMPARED_TURNS)]
        recent = [vectors.of(texts) for texts in turns]
        [context], candidates = vectors.of([batch.context]), vectors.of(batch.candidates)
        states = np.column_stack(
            [
                *map(_shape, turns[:2]),
                *map(_log_lengths, turns[2:]),
                _one_hot(turns[0], self.first_words[1]),
                [(window.agent_spoke_last, window.after_procedure, not window.context) for window in batch.windows],
                *(turn @ context for turn in recent[:3]),
                *((recent[0] * turn).sum(axis=1) for turn in recent[1:3]),
            ]
        )
        actions = np.column_stack(
            [_shape(batch.candidates), _one_hot(batch.candidates, self.first_words[0]), candidates @ context]
        )
        relations = [
            *(batch.paired(turn, candidates) for turn in recent),
            # Every turn of an argument resembles its context; what is left tells them apart.
            *(batch.paired(_apart_from(context, turn), _apart_from(context, candidates)) for turn in recent),
            *_shared_words(batch, turns, self.lexicon),
        ]
        half = np.float16
        return Inputs(states.astype(half), actions.astype(half), np.stack(relations, axis=-1).astype(half), batch.pools)


def _shared_words(batch: ChoiceBatch, turns: list[list[str]], lexicon: Lexicon) -> Iterator[np.ndarray]:
    """Which of a candidate's words were just said, how lately, and how much of a coincidence that is."""
    groups = [
        [batch.context],
        batch.candidates,
        [speech.opening(text, _OPENING_WORDS) for text in batch.candidates],
        [speech.ending(text, _ENDING_WORDS) for text in turns[0]],
        *turns,
    ]
    bags = lexicon.bags([text for group in groups for text in group])
    context, candidates, openings, *said = [slice(*span) for span in pairwise(np.cumsum([0, *map(len, groups)]))]
    for pairs in (False, True):
        unit = bags.tf_idf(pairs=pairs)
        yield from (batch.paired(unit[span], unit[candidates]) for span in said)
    yield from _overlap_by_age(batch, bags, context, candidates, openings, said)


def _overlap_by_age(
    batch: ChoiceBatch, bags: Bags, context: slice, candidates: slice, openings: slice, said: list[slice]
) -> Iterator[np.ndarray]:
    holds = bags.holds
    in_context = holds[context].toarray()[0] > 0
    # A term counts for the newest place where it was said.
    newest, seen = [], holds[said[0]] * 0
    for span in said:
        newest.append(holds[span] - holds[span] * seen)
        seen = seen + newest[-1]
    repeated = sparse.csr_array(sum(holds[span] for span in said[1:]) > 1, dtype=np.float32)

    def shared(states: sparse.csr_array, weights: np.ndarray, texts: slice = candidates) -> np.ndarray:
        return batch.paired(weighted_columns(states, weights), holds[texts])

    def total(weights: np.ndarray) -> np.ndarray:
        return (holds[candidates] @ weights.astype(np.float32))[batch.pools]

    for low, high in pairwise(_RARITY_BANDS):
        band = ~bags.is_pair & ~in_context & (low <= bags.rarity) & (bags.rarity < high)
        counts = [shared(place, band) for place in newest]
        yield from map(np.log1p, counts)
        yield np.log1p(total(band) - sum(counts))
    rarity = bags.rarity / _TYPICAL_RARITY
    for kind in (~bags.is_pair, bags.is_pair):
        mass = kind * rarity**2
        yield from (np.log1p(shared(place, kind * ~in_context * rarity / bags.burstiness)) for place in newest)
        yield from (np.log1p(shared(place, mass * (1 - in_context / 2), openings)) for place in newest[:3])
        yield np.log1p(shared(repeated, mass * ~in_context))
        yield shared(seen, mass) / (total(mass) + 1e-6)
        yield total(mass * in_context) / (total(mass) + 1e-6)


def _apart_from(context: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    rest = vectors - np.outer(vectors @ context, context)
    # The floor keeps a copy of the context from being blown up into noise.
    return rest / np.maximum(np.linalg.norm(rest, axis=1, keepdims=True), 0.1)


def _shape(texts: Sequence[str]) -> np.ndarray:
    return np.column_stack([_log_lengths(texts), [(text.endswith("?"), "?" in text) for text in texts]])


def _log_lengths(texts: Sequence[str]) -> np.ndarray:
    return np.log1p([len(text.split()) for text in texts])


def _one_hot(texts: Sequence[str], first_words: np.ndarray) -> np.ndarray:
    return np.array([_first_word(text) for text in texts])[:, None] == first_words


def _first_word(text: str) -> int:
    return next(map(word_hash, speech.words(text[:40])), 0)
