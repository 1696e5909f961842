"""What the ranking methods share: each is a config, a loss, and a way to read scores from its heads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from torch import Tensor

from dialcli.backends.encoder import DEFAULT_ENCODER
from dialcli.experience.embeddings import Embedder
from dialcli.experience.features import Features
from dialcli.experience.transitions import Transitions
from dialcli.methods.batches import fit_scales
from dialcli.methods.learning import LearningConfig, Step, learn
from dialcli.methods.model import RankingModel
from dialcli.tasks import Task

if TYPE_CHECKING:
    from dialcli.methods.calibration import Calibration, HeldOut


@dataclass(frozen=True)
class Job:
    """All that a method is given to fit on."""

    task: Task
    features: Features
    embedder: Embedder
    transitions: Transitions
    held_out: "HeldOut"
    seed: int
    device: str
    checkpoints: Path
    calibration: "Calibration | None" = None
    """Another run's, to be used in place of measuring one."""


@dataclass(frozen=True)
class Fitted:
    model: RankingModel
    calibration: "Calibration | None" = None
    report: dict[str, Any] = field(default_factory=dict)


class RankingMethod(LearningConfig, frozen=True, kw_only=True):
    encoder: str = DEFAULT_ENCODER
    features: Literal["relations", "embeddings"] = "relations"

    paper: ClassVar[Mapping[str, Any]] = {
        "encoder": "google-bert/bert-base-uncased",
        "features": "embeddings",
        "retrieved": 5,
        "contrasts": 0,
        "faults": False,
        "short_histories": False,
        "missing_terms_as_zero": True,
        "standardise": False,
        "hidden": 256,
        "steps": 5000,
        "learning_rate": 3e-4,
        "anneal": False,
        "weight_decay": 0.0,
        "dropout": 0.0,
        "target_rate": 0.005,
    }
    """What `--preset paper` changes."""
    calibrates: ClassVar[bool] = False

    @property
    def heads(self) -> int:
        return 1

    def loss(self, step: Step) -> Tensor:
        """Summed over members, so that each learns as it would alone."""
        raise NotImplementedError

    def score(self, outputs: Tensor) -> Tensor:
        """[..., head] to [...]."""
        return outputs[..., 0]

    def fit(self, job: Job) -> Fitted:
        return Fitted(self.train(job, job.transitions, "ensemble"))

    def train(self, job: Job, transitions: Transitions, stage: str) -> RankingModel:
        scales = fit_scales(transitions.inputs) if self.standardise else None
        checkpoint = job.checkpoints / f"{stage}.safetensors"
        snapshots = learn(
            self, self.loss, self.heads, transitions, scales, seed=job.seed, device=job.device, checkpoint=checkpoint
        )
        return RankingModel(job.task, job.features, scales, snapshots, self.score, job.embedder, job.device)
