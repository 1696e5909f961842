"""Arithmetic on values that are given to every node of the tree of acts: [..., node]."""

import torch
from torch import Tensor, nn

from dialcli.taskspec.acts import LEVELS, Repertoire


class Hierarchy(nn.Module):
    """A hierarchy holds the tree of acts as tensors, and turns values of its nodes into choices and losses."""

    paths: Tensor
    """[act, level] to a node."""
    siblings: Tensor
    """[node, node]; a node is its own sibling."""
    below: Tensor
    """[parent, child]"""

    def __init__(self, repertoire: Repertoire) -> None:
        super().__init__()
        nodes = repertoire.nodes
        tables = {
            "paths": [
                [nodes.index(repertoire.path(act)[: level + 1]) for level in range(LEVELS)] for act in repertoire.acts
            ],
            "siblings": [[node[:-1] == other[:-1] for other in nodes] for node in nodes],
            "below": [[node == other[:-1] for other in nodes] for node in nodes],
        }
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table), persistent=False)

    def along(self, values: Tensor, acts: Tensor) -> Tensor:
        """Return the values of the nodes on the path to each act: [batch, level]."""
        return values.gather(1, self.paths[acts])

    def greedy(self, values: Tensor) -> Tensor:
        """Return the act that is reached by taking the best child at each level (eq. 16)."""
        return self.log_probabilities(values, greedy=True).argmax(-1)

    def log_probabilities(self, scores: Tensor, *, greedy: bool = False) -> Tensor:
        """Return the acts' log-probabilities, [..., act], by a softmax among siblings, level by level.

        With `greedy`, the best sibling takes all the probability.
        """
        rivals = scores.unsqueeze(-2).masked_fill(~self.siblings, -torch.inf)
        if greedy:
            chosen = rivals.argmax(-1) == torch.arange(len(self.siblings), device=scores.device)
            return chosen.float().log()[..., self.paths].sum(-1)
        return (scores - rivals.logsumexp(-1))[..., self.paths].sum(-1)

    def consistency_loss(self, values: Tensor, acts: Tensor) -> Tensor:
        """Return eq. 11's loss: the squared gap between each parent on an act's path and its best child."""
        parents = self.paths[acts, :-1]
        return (values.gather(1, parents) - _best(values.detach(), self.below[parents])).square().sum(-1).mean()

    def conservative_loss(self, values: Tensor, acts: Tensor) -> Tensor:
        """Return eq. 12's loss, summed over the levels: the best sibling's value, less the logged one's."""
        return (_best(values, self.siblings[self.paths[acts]]) - self.along(values, acts)).sum(-1).mean()


def _best(values: Tensor, among: Tensor) -> Tensor:
    return values.unsqueeze(1).masked_fill(~among, -torch.inf).amax(-1)
