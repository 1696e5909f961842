"""A trained ensemble with all that it needs to score text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from dialcli import progress
from dialcli.dialogue import Choice
from dialcli.experience.embeddings import Embedder
from dialcli.experience.features import EmbeddingFeatures, Features, vectors_for
from dialcli.experience.scenes import Scene, scenes
from dialcli.games import game_of
from dialcli.methods.batches import Batch, InputTable, Scales
from dialcli.methods.loop import Weights, flattened, grouped, numbered
from dialcli.methods.subgoals import TopicalFeatures, TopicModel
from dialcli.metrics.intervals import require_finite
from dialcli.tasks import Task
from dialcli.workspace.runs import WEIGHTS
from dialcli_kernels.ensemble import masked_argmax

Scorer = Callable[[Batch], Tensor]
"""To [member, batch, candidate]."""


@dataclass(frozen=True)
class RankingModel:
    task: Task
    features: Features
    scales: Scales | None
    snapshots: list[Weights]
    """The ensemble in the course of training. The last one ranks; the others serve calibration."""
    scorer: Callable[[Weights, str], Scorer]
    """Of a snapshot, on a device. Read snapshots through it: not every method's is a plain `Ensemble`."""
    embedder: Embedder
    device: str

    @torch.no_grad()
    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        """The members' mean score for each candidate."""
        scores = []
        for scene, batch in self._batches(choices):
            scores += scene.trimmed(self._final(batch).mean(0).cpu().numpy())
        require_finite(np.array([score for row in scores for score in row]), "The ranker's scores")
        return scores

    @torch.no_grad()
    def picks(self, choices: Sequence[Choice]) -> np.ndarray:
        """[model, choice]: the pick of each member at each snapshot, and last the ensemble's own."""
        scorers = [self.scorer(weights, self.device) for weights in self.snapshots]
        picks = []
        for _, batch in self._batches(choices):
            scores = [scorer(batch) for scorer in scorers]
            picks.append(masked_argmax(torch.cat([*scores, scores[-1].mean(0, keepdim=True)]), batch.mask))
        return torch.cat(picks, dim=1).cpu().numpy()

    def save(self, folder: Path) -> None:
        groups = {f"snapshot{number}": weights for number, weights in enumerate(self.snapshots)}
        groups["features"] = {name: torch.from_numpy(array) for name, array in self.features.arrays().items()}
        groups["scales"] = vars(self.scales) if self.scales else {}
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(flattened(groups)))

    @classmethod
    def load(
        cls, folder: Path, task: Task, scorer: Callable[[Weights, str], Scorer], embedder: Embedder, device: str
    ) -> "RankingModel":
        groups = grouped(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        arrays = {name: tensor.numpy() for name, tensor in groups.get("features", {}).items()}
        topics, arrays = TopicModel.taken_from(arrays)
        features = game_of(task).load_features(arrays) if arrays else EmbeddingFeatures()
        features = TopicalFeatures(features, topics) if topics else features
        scales = Scales(**groups["scales"]) if "scales" in groups else None
        return cls(task, features, scales, numbered("snapshot", groups), scorer, embedder, device)

    @cached_property
    def _final(self) -> Scorer:
        return self.scorer(self.snapshots[-1], self.device)

    def _batches(self, choices: Sequence[Choice]) -> Iterator[tuple[Scene, Batch]]:
        prepared = list(scenes(choices, self.task))
        vectors = vectors_for(prepared, self.features, self.embedder)
        for scene in progress.each("Scoring", prepared):
            yield scene, InputTable(self.features.compute(scene, vectors), self.device, self.scales).batch(slice(None))
