"""What the policy-gradient methods share: a policy learnt by imitation, then tuned on rewards."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from msgspec.structs import replace
from torch import Tensor

from dialcli.methods.learning import LearningConfig
from dialcli.methods.loop import Share, Weight
from dialcli.methods.ranking import RankingMethod


class TunedMethod(RankingMethod, frozen=True, kw_only=True):
    discount: Share = 0.5
    tuning_steps: Weight = 0.5
    """As a multiple of `steps`."""
    tuning_rate: Weight = 0.3
    """As a multiple of `learning_rate`."""
    entropy_weight: Weight = 0.01

    paper: ClassVar[Mapping[str, Any]] = {**RankingMethod.paper, "discount": 1.0}

    @property
    def tuning(self) -> LearningConfig:
        steps = max(1, round(self.tuning_steps * self.steps))
        return replace(self, steps=steps, learning_rate=self.tuning_rate * self.learning_rate)


def stage(checkpoint: Path, name: str) -> Path:
    return checkpoint.with_stem(f"{checkpoint.stem}-{name}")


def entropy(log_probabilities: Tensor) -> Tensor:
    return -(log_probabilities.exp() * log_probabilities).sum(-1)
