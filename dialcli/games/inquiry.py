"""The game of a task whose agent asks questions, as a court does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dialcli.dialogue import Dialogue
from dialcli.experience.decisions import decisions
from dialcli.experience.embeddings import Embedder
from dialcli.experience.features import Features
from dialcli.experience.pools import Pool, argument_pools, borrowing_pools
from dialcli.experience.relations import RelationalFeatures
from dialcli.experience.transitions import ExperienceConfig, Transitions, build_transitions
from dialcli.games.game import Generated
from dialcli.tasks import Task


@dataclass(frozen=True)
class Inquiry:
    task: Task
    enough_dialogues = 40

    def fit_features(self, dialogues: Sequence[Dialogue]) -> Features:
        return RelationalFeatures.fit(dialogues)

    def load_features(self, arrays: dict[str, np.ndarray]) -> Features:
        return RelationalFeatures.from_arrays(arrays)

    def transitions(
        self,
        dialogues: Sequence[Dialogue],
        generated: Generated,
        features: Features,
        embedder: Embedder,
        config: ExperienceConfig,
        seed: int,
    ) -> Transitions:
        return build_transitions(dialogues, generated, self.task, features, embedder, config, seed)

    def pools(self, dialogues: Sequence[Dialogue]) -> dict[str, list[Pool]]:
        episodes = [decisions(dialogue, self.task) for dialogue in dialogues]
        if self.task.short_dialogues:
            return {"hit_at_1": list(borrowing_pools(episodes))}
        return {
            metric: [pool for episode in episodes for pool in argument_pools(episode, uninterrupted=uninterrupted)]
            for metric, uninterrupted in (("hit_at_1", False), ("hit_at_1_uninterrupted", True))
        }

    def is_reference(self, dialogue: Dialogue) -> bool:
        return True
