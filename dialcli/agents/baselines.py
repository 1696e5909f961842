"""Rankers that need no training."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialcli import progress, speech
from dialcli.dialogue import Choice
from dialcli.experience.embeddings import Embedder, Vectors
from dialcli.experience.lexicon import Lexicon
from dialcli.experience.scenes import Scene, all_texts, scenes
from dialcli.experience.window import TURNS_A_SIDE
from dialcli.files import digest
from dialcli.tasks import Task

_ENDING_WORDS = 25
# Fitted on validation cases by benchmarks/similarity_weights.py. Rows: cosine, words, word pairs.
# Columns: the partner's last words, then the partner's and the agent's turns in alternation, newest first.
SIMILARITY_WEIGHTS = np.array(
    [
        [0.0, 1.0, 0.51, -0.33, 0.07, -0.47, 0.01],
        [0.56, 1.36, 1.68, 0.25, 0.95, -0.52, 0.37],
        [1.12, 1.5, 2.14, 0.32, 1.29, 0.41, 0.64],
    ]
)


class RandomRanker:
    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        chances = (random.Random(digest(choice.candidates)) for choice in choices)
        return [[chance.random() for _ in choice.candidates] for chance, choice in zip(chances, choices, strict=True)]


@dataclass(frozen=True)
class SimilarityRanker:
    """Cosine plus TF-IDF overlap with the last turns."""

    task: Task
    lexicon: Lexicon
    embedder: Embedder

    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        return [
            row
            for scene, measures in self.measures(choices)
            for row in scene.trimmed(measures @ SIMILARITY_WEIGHTS.ravel())
        ]

    def measures(self, choices: Sequence[Choice]) -> list[tuple[Scene, np.ndarray]]:
        """For each scene, [state, place, similarity]."""
        prepared = list(scenes(choices, self.task))
        vectors = self.embedder.embed(["", *all_texts(prepared)])
        return [(scene, self._similarities(scene, vectors)) for scene in progress.each("Scoring", prepared)]

    def _similarities(self, scene: Scene, vectors: Vectors) -> np.ndarray:
        turns = [[window.turns[age] for window in scene.windows] for age in range(2 * TURNS_A_SIDE)]
        candidates, count = vectors.of(scene.candidates), len(scene.windows)
        # The last words are compared by overlap only, which spares encoding them.
        measures = [np.zeros(scene.pools.shape), *(scene.paired(vectors.of(texts), candidates) for texts in turns)]
        turns.insert(0, [speech.ending(text, _ENDING_WORDS) for text in turns[0]])
        bags = self.lexicon.bags([*(text for texts in turns for text in texts), *scene.candidates])
        for pairs in (False, True):
            unit = bags.tf_idf(pairs=pairs)
            offered = unit[len(turns) * count :]
            measures += [scene.paired(unit[age * count : (age + 1) * count], offered) for age in range(len(turns))]
        return np.stack(measures, axis=-1)
