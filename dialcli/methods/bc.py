"""Behaviour cloning."""

import torch
from torch import Tensor

from dialcli.methods.learning import Step
from dialcli.methods.ranking import RankingMethod


class BehaviourCloning(RankingMethod, frozen=True, kw_only=True):
    """Imitation alone: the loss is -log softmax(score)[logged action] over the pool."""

    def loss(self, step: Step) -> Tensor:
        outputs, batch = step.outputs()
        return conservative_loss(outputs[..., 0], batch.mask)


def conservative_loss(scores: Tensor, mask: Tensor) -> Tensor:
    """logsumexp over the pool, less the logged action's score: both CQL's term and the cross-entropy."""
    return (scores.masked_fill(~mask, -torch.inf).logsumexp(-1) - scores[..., 0]).mean(-1).sum()
