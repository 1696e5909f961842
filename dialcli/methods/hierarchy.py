"""Arithmetic on values that are given to every node of the tree of acts: [..., node]."""

import torch
from torch import Tensor, nn

from dialcli.tasks.repertoire import LEVELS, Repertoire


class Hierarchy(nn.Module):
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
        """[batch, level]: the values on the way to each act."""
        return values.gather(1, self.paths[acts])

    def greedy(self, values: Tensor) -> Tensor:
        """Eq. 16: the act reached by taking the best child at each level."""
        return self.log_chances(values, greedy=True).argmax(-1)

    def log_chances(self, scores: Tensor, *, greedy: bool = False) -> Tensor:
        """[..., act]: a softmax among siblings, level by level."""
        rivals = scores.unsqueeze(-2).masked_fill(~self.siblings, -torch.inf)
        if greedy:
            chosen = rivals.argmax(-1) == torch.arange(len(self.siblings), device=scores.device)
            return chosen.float().log()[..., self.paths].sum(-1)
        return (scores - rivals.logsumexp(-1))[..., self.paths].sum(-1)

    def consistency_loss(self, values: Tensor, acts: Tensor) -> Tensor:
        """Eq. 11: a parent is worth its best child."""
        parents = self.paths[acts, :-1]
        return (values.gather(1, parents) - _best(values.detach(), self.below[parents])).square().sum(-1).mean()

    def conservative_loss(self, values: Tensor, acts: Tensor) -> Tensor:
        """Eq. 12 at each level: the best sibling's value, less the logged one's."""
        return (_best(values, self.siblings[self.paths[acts]]) - self.along(values, acts)).sum(-1).mean()


def _best(values: Tensor, among: Tensor) -> Tensor:
    return values.unsqueeze(1).masked_fill(~among, -torch.inf).amax(-1)
