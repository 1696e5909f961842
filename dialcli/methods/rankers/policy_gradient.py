"""What the policy-gradient methods share: a policy learnt by imitation, then improved on rewards."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec.structs import replace
from torch import Tensor

from dialcli.methods.loop import Share, Weight
from dialcli.methods.rankers.base import RankingMethod


class PolicyGradient(RankingMethod, frozen=True, kw_only=True):
    """A policy-gradient ranker first imitates for `steps`, and then follows the gradient of its reward."""

    discount: Share = 0.5
    """The discount of the return that PPO's reward model fits, and of GoChat's critic."""
    tuning_steps: Weight = 0.5
    """The length of the policy-gradient stage, as a multiple of `steps`. Snapshots are taken during it."""
    tuning_rate: Weight = 0.3
    """Its learning rate, as a multiple of `learning_rate`."""
    entropy_weight: Weight = 0.01
    """The weight of the entropy bonus."""

    paper: ClassVar[Mapping[str, Any]] = {**RankingMethod.paper, "discount": 1.0}

    @property
    def last_stage(self) -> Self:
        """Return the settings of the policy-gradient stage."""
        steps = max(1, round(self.tuning_steps * self.steps))
        return replace(self, steps=steps, learning_rate=self.tuning_rate * self.learning_rate)


def checkpoint_of(checkpoint: Path, name: str) -> Path:
    """Return the path of one training stage's checkpoint, which has the stage's name added to its stem."""
    return checkpoint.with_stem(f"{checkpoint.stem}-{name}")


def entropy(log_probabilities: Tensor) -> Tensor:
    """Return the entropy in nats along the last axis. The log-probabilities must be finite."""
    return -(log_probabilities.exp() * log_probabilities).sum(-1)
