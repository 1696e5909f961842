"""Conservative Q-learning (Kumar and others, 2020)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from torch import Tensor

from dialcli.methods.loop import Weight
from dialcli.methods.rankers.bc import conservative_loss
from dialcli.methods.rankers.ddqn import DoubleDQN
from dialcli.methods.rankers.trainer import TrainingStep


class ConservativeQLearning(DoubleDQN, frozen=True, kw_only=True):
    """Conservative Q-learning (Kumar and others, 2020) also holds down the values of turns that were not logged.

    ```text
    loss = Double DQN's + conservative_weight * (logsumexp_a Q(s, a) - Q(s, logged))
    ```
    """

    conservative_weight: Weight = 20.0
    """The weight of the conservative term."""

    paper: ClassVar[Mapping[str, Any]] = {**DoubleDQN.paper, "conservative_weight": 1.0}

    def loss(self, step: TrainingStep) -> Tensor:
        """Return Double DQN's loss, plus the weighted conservative term over each pool."""
        outputs, batch = step.outputs()
        penalty = conservative_loss(outputs[..., 0], batch.mask)
        return self.temporal_difference(step, outputs) + self.conservative_weight * penalty
