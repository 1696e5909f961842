"""Rankers that need no training."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialcli import progress, speech
from dialcli.data.choice_batches import ChoiceBatch, all_texts, choice_batches
from dialcli.data.features.embeddings import Embedder, Vectors
from dialcli.data.features.lexicon import Lexicon
from dialcli.data.window import TURNS_A_SIDE
from dialcli.dialogue import Choice
from dialcli.files import digest
from dialcli.taskspec.task import Task

_ENDING_WORDS = 25
# Fitted on validation cases by models/training/similarity_weights.py. Rows: cosine, words, word pairs.
# Columns: the partner's last words, then the partner's and the agent's turns in alternation, newest first.
SIMILARITY_WEIGHTS = np.array(
    [
        [0.0, 1.0, 0.51, -0.33, 0.07, -0.47, 0.01],
        [0.56, 1.36, 1.68, 0.25, 0.95, -0.52, 0.37],
        [1.12, 1.5, 2.14, 0.32, 1.29, 0.41, 0.64],
    ]
)


class RandomRanker:
    """This baseline ranks candidates by chance."""

    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        """Return random scores, seeded by each pool's candidates, so that a pool always gets the same ones."""
        rngs = (random.Random(digest(choice.candidates)) for choice in choices)
        return [[rng.random() for _ in choice.candidates] for rng, choice in zip(rngs, choices, strict=True)]


@dataclass(frozen=True)
class SimilarityRanker:
    """This baseline ranks candidates by their cosine similarity and TF-IDF overlap with the last turns."""

    task: Task
    lexicon: Lexicon
    embedder: Embedder

    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        """Return each candidate's similarities to the last turns, summed with `SIMILARITY_WEIGHTS`."""
        return [
            row
            for batch, measures in self.measures(choices)
            for row in batch.trimmed(measures @ SIMILARITY_WEIGHTS.ravel())
        ]

    def measures(self, choices: Sequence[Choice]) -> list[tuple[ChoiceBatch, np.ndarray]]:
        """Return each batch of choices with its unweighted similarities, as [state, place, similarity]."""
        prepared = list(choice_batches(choices, self.task))
        vectors = self.embedder.embed(["", *all_texts(prepared)])
        return [(batch, self._similarities(batch, vectors)) for batch in progress.each("Scoring", prepared)]

    def _similarities(self, batch: ChoiceBatch, vectors: Vectors) -> np.ndarray:
        turns = [[window.turns[age] for window in batch.windows] for age in range(2 * TURNS_A_SIDE)]
        candidates, count = vectors.of(batch.candidates), len(batch.windows)
        # The last words are compared by overlap only, which spares encoding them.
        measures = [np.zeros(batch.pools.shape), *(batch.paired(vectors.of(texts), candidates) for texts in turns)]
        turns.insert(0, [speech.ending(text, _ENDING_WORDS) for text in turns[0]])
        bags = self.lexicon.bags([*(text for texts in turns for text in texts), *batch.candidates])
        for pairs in (False, True):
            unit = bags.tf_idf(pairs=pairs)
            offered = unit[len(turns) * count :]
            measures += [batch.paired(unit[age * count : (age + 1) * count], offered) for age in range(len(turns))]
        return np.stack(measures, axis=-1)
