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
from dialcli.experience.features import EmbeddingFeatures, Features
from dialcli.experience.scenes import Scene, scenes
from dialcli.games import game_of
from dialcli.methods.batches import Batch, InputTable, Scales
from dialcli.methods.loop import Weights, flattened, grouped, numbered
from dialcli.tasks import Task
from dialcli.workspace.runs import WEIGHTS
from dialcli_kernels.ensemble import Ensemble, masked_argmax


@dataclass(frozen=True)
class RankingModel:
    task: Task
    features: Features
    scales: Scales | None
    snapshots: list[Weights]
    """The ensemble in the course of training. The last one ranks; the others serve calibration."""
    read_score: Callable[[Tensor], Tensor]
    embedder: Embedder
    device: str

    @torch.no_grad()
    def score(self, choices: Sequence[Choice]) -> list[list[float]]:
        """The members' mean score for each candidate."""
        scores = []
        for scene, batch in self._batches(choices):
            scores += scene.trimmed(self._member_scores(self._final, batch).mean(0).cpu().numpy())
        return scores

    @torch.no_grad()
    def picks(self, choices: Sequence[Choice]) -> np.ndarray:
        """[model, choice]: the pick of each member at each snapshot, and last the ensemble's own."""
        ensembles = [Ensemble.from_weights(weights).to(self.device) for weights in self.snapshots]
        picks = []
        for _, batch in self._batches(choices):
            scores = [self._member_scores(ensemble, batch) for ensemble in ensembles]
            picks.append(masked_argmax(torch.cat([*scores, scores[-1].mean(0, keepdim=True)]), batch.mask))
        return torch.cat(picks, dim=1).cpu().numpy()

    def save(self, folder: Path) -> None:
        groups = {f"snapshot{number}": weights for number, weights in enumerate(self.snapshots)}
        groups["features"] = {name: torch.from_numpy(array) for name, array in self.features.arrays().items()}
        groups["scales"] = vars(self.scales) if self.scales else {}
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(flattened(groups)))

    @classmethod
    def load(
        cls, folder: Path, task: Task, read_score: Callable[[Tensor], Tensor], embedder: Embedder, device: str
    ) -> "RankingModel":
        groups = grouped(safetensors.torch.load((folder / WEIGHTS).read_bytes()))
        arrays = {name: tensor.numpy() for name, tensor in groups.get("features", {}).items()}
        features = game_of(task).load_features(arrays) if arrays else EmbeddingFeatures()
        scales = Scales(**groups["scales"]) if "scales" in groups else None
        return cls(task, features, scales, numbered("snapshot", groups), read_score, embedder, device)

    @cached_property
    def _final(self) -> Ensemble:
        return Ensemble.from_weights(self.snapshots[-1]).to(self.device)

    def _member_scores(self, ensemble: Ensemble, batch: Batch) -> Tensor:
        return self.read_score(ensemble(batch.states, batch.actions))

    def _batches(self, choices: Sequence[Choice]) -> Iterator[tuple[Scene, Batch]]:
        prepared = list(scenes(choices, self.task))
        vectors = self.embedder.embed(["", *(text for scene in prepared for text in self.features.texts(scene))])
        for scene in progress.each("Scoring", prepared):
            yield scene, InputTable(self.features.compute(scene, vectors), self.device, self.scales).batch(slice(None))
