"""Poincaré embeddings of a tree (Nickel and Kiela, 2017)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dialcli.taskspec.acts import Path

_EDGE = 1 - 1e-5
_EPOCHS = 300
_BURN_IN = 20
_RATE = 0.1


def distance(first: Tensor, second: Tensor) -> Tensor:
    """Return the hyperbolic distance between points of the Poincaré ball, whose coordinates are the last axis."""
    room = (1 - first.square().sum(-1)) * (1 - second.square().sum(-1))
    # Clamped, as arcosh has no slope at 1.
    return torch.arccosh((1 + 2 * (first - second).square().sum(-1) / room).clamp(min=1 + 1e-12))


def ranking_loss(points: Tensor, related: Tensor) -> Tensor:
    """Return eq. 6 negated, with the related node in the denominator and every unrelated one as a negative."""
    closeness = -distance(points[:, None], points[None])
    unrelated = ~related & ~torch.eye(len(points), dtype=torch.bool)
    # A floor, not minus infinity: the root has no unrelated node.
    negatives = closeness.masked_fill(~unrelated, -1e9).logsumexp(-1, keepdim=True)
    return (torch.logaddexp(closeness, negatives) - closeness)[related].sum()


def embed_tree(nodes: Sequence[Path], dimensions: int, seed: int) -> Tensor:
    """Return the nodes' points in the Poincaré ball: [node, dimension].

    They are fitted by Riemannian descent on the pairs of a node and an ancestor, a root among them.
    """
    tree = [*nodes, ()]
    ancestors = torch.tensor([[node != other and node[: len(other)] == other for other in tree] for node in tree])
    noise = torch.rand(len(tree), dimensions, dtype=torch.float64, generator=torch.Generator().manual_seed(seed))
    points = (2 * noise - 1) / 1000
    for epoch in range(_EPOCHS):
        [slope] = torch.autograd.grad(ranking_loss(points.requires_grad_(), ancestors | ancestors.T), points)
        points = points.detach()
        rate = _RATE / 10 if epoch < _BURN_IN else _RATE
        degree = (ancestors | ancestors.T).sum(-1, keepdim=True)
        points = points - rate * (1 - points.square().sum(-1, keepdim=True)) ** 2 / 4 * slope / degree
        points = points * (_EDGE / points.norm(dim=-1, keepdim=True)).clamp(max=1)
    return points[:-1].float()
