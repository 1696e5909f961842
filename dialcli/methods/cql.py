"""Conservative Q-learning (Kumar and others, 2020)."""

from collections.abc import Mapping
from typing import Any, ClassVar

from torch import Tensor

from dialcli.methods.bc import conservative_loss
from dialcli.methods.ddqn import DoubleDQN
from dialcli.methods.learning import Step
from dialcli.methods.loop import Weight


class ConservativeQLearning(DoubleDQN, frozen=True, kw_only=True):
    """Double DQN's loss, plus conservative_weight * (logsumexp_a Q(s, a) - Q(s, logged))."""

    conservative_weight: Weight = 20.0

    paper: ClassVar[Mapping[str, Any]] = {**DoubleDQN.paper, "conservative_weight": 1.0}

    def loss(self, step: Step) -> Tensor:
        outputs, batch = step.outputs()
        penalty = conservative_loss(outputs[..., 0], batch.mask)
        return self.temporal_difference(step, outputs) + self.conservative_weight * penalty
