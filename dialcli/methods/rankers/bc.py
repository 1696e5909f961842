"""Behaviour cloning."""

import torch
from torch import Tensor

from dialcli.methods.rankers.base import RankingMethod
from dialcli.methods.rankers.trainer import TrainingStep


class BehaviourCloning(RankingMethod, frozen=True, kw_only=True):
    """Behaviour cloning imitates the logged turns, and reads no reward.

    ```text
    loss = logsumexp_a f(s, a) - f(s, logged)
    ```
    """

    def loss(self, step: TrainingStep) -> Tensor:
        """Return the cross-entropy of the logged turn within its pool."""
        outputs, batch = step.outputs()
        return conservative_loss(outputs[..., 0], batch.mask)


def conservative_loss(scores: Tensor, mask: Tensor) -> Tensor:
    """Return logsumexp over the pool, less the logged action's score: both CQL's term and the cross-entropy."""
    return (scores.masked_fill(~mask, -torch.inf).logsumexp(-1) - scores[..., 0]).mean(-1).sum()
