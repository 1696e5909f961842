"""Double DQN (van Hasselt, Guez and Silver, 2016)."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor

from dialcli.methods.loop import Share
from dialcli.methods.rankers.base import RankingMethod
from dialcli.methods.rankers.batches import Batch
from dialcli.methods.rankers.trainer import TrainingStep
from dialcli_kernels.ensemble import Ensemble


class DoubleDQN(RankingMethod, frozen=True, kw_only=True):
    """Double DQN (van Hasselt, Guez and Silver, 2016) learns the value of each logged turn.

    ```text
    loss = (Q(s, logged) - r - discount * Q_target(s', argmax_a' score(s', a')))^2
    ```

    Only logged turns have a reward, so nothing trains the value of any other candidate.
    """

    discount: Share = 0.5
    """The discount of later rewards."""
    fused: bool = False
    """On a GPU, choose a' in the Triton kernel. Loading it takes longer than it saves in a default run."""

    paper: ClassVar[Mapping[str, Any]] = {**RankingMethod.paper, "discount": 1.0}

    def loss(self, step: TrainingStep) -> Tensor:
        """Return the temporal-difference loss, for which only the logged turn of each drawn state is scored."""
        return self.temporal_difference(step, step.outputs(candidates=1)[0])

    def temporal_difference(self, step: TrainingStep, outputs: Tensor) -> Tensor:
        """Return the mean squared error of the first head on the logged turns, summed over the members.

        Each online member picks the next turn by its score, and its target network values that turn.
        """
        with torch.no_grad():
            after = step.next_batch()
            best = self._best(step.online, after)
            chosen = after.actions[torch.arange(best.shape[1], device=best.device), best]
            future = step.target.chosen(after.states, chosen)[..., 0]
            goal = step.rewards + self.discount * future * step.goes_on
        return (outputs[:, :, 0, 0] - goal).square().mean(-1).sum()

    def _best(self, ensemble: Ensemble, batch: Batch) -> Tensor:
        given = self.score, batch.states, batch.actions, batch.mask
        if self.fused and batch.mask.is_cuda:
            from dialcli_kernels.fused import score_candidates

            return score_candidates(ensemble, *given)[1]
        return ensemble.score_candidates(*given)[1]
