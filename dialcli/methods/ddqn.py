"""Double DQN (van Hasselt, Guez and Silver, 2016)."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor

from dialcli.methods.batches import Batch
from dialcli.methods.learning import Step
from dialcli.methods.loop import Share
from dialcli.methods.ranking import RankingMethod
from dialcli_kernels.ensemble import Ensemble


class DoubleDQN(RankingMethod, frozen=True, kw_only=True):
    """Q(s, a) is regressed on r + discount * Q_target(s', argmax_a' score(s', a')).

    Only logged actions have a reward, so nothing trains the value of any other candidate.
    """

    discount: Share = 0.5
    fused: bool = False
    """On a GPU, choose a' in the Triton kernel. Loading it takes longer than it saves in a default run."""

    paper: ClassVar[Mapping[str, Any]] = {**RankingMethod.paper, "discount": 1.0}

    def loss(self, step: Step) -> Tensor:
        return self.temporal_difference(step, step.outputs(candidates=1)[0])

    def temporal_difference(self, step: Step, outputs: Tensor) -> Tensor:
        with torch.no_grad():
            after = step.table.batch(step.following.clamp(min=0))
            best = self._best(step.online, after)
            chosen = after.actions[torch.arange(best.shape[1], device=best.device), best]
            future = step.target.chosen(after.states, chosen)[..., 0]
            goal = step.rewards + self.discount * future * (step.following >= 0)
        return (outputs[:, :, 0, 0] - goal).square().mean(-1).sum()

    def _best(self, ensemble: Ensemble, batch: Batch) -> Tensor:
        given = self.score, batch.states, batch.actions, batch.mask
        if self.fused and batch.mask.is_cuda:
            from dialcli_kernels.fused import score_candidates

            return score_candidates(ensemble, *given)[1]
        return ensemble.score_candidates(*given)[1]
