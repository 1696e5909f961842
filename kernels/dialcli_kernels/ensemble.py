"""An ensemble of three-layer networks that scores candidates, all members in one batched step."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

BARRED = -1e9


class Ensemble(nn.Module):
    """Member m maps the concatenation [state, action] to `heads` numbers.

    The weights are stacked, and a state is projected once, however many actions it has.
    `reference.PlainEnsemble` computes the same, one member at a time.
    """

    def __init__(self, members: int, state_width: int, action_width: int, hidden: int, heads: int) -> None:
        super().__init__()
        inputs = state_width + action_width
        # The first layer is laid out [input, member, hidden], so that shared inputs need one product.
        self.state_weight = _uniform(inputs, state_width, members, hidden)
        self.action_weight = _uniform(inputs, action_width, members, hidden)
        self.first_bias = _uniform(inputs, members, 1, hidden)
        self.second_weight = _uniform(hidden, members, hidden, hidden)
        self.second_bias = _uniform(hidden, members, 1, hidden)
        self.head_weight = _uniform(hidden, members, hidden, heads)
        self.head_bias = _uniform(hidden, members, 1, heads)

    def forward(self, states: Tensor, actions: Tensor, dropout: float = 0.0) -> Tensor:
        """Map states [batch, width] and actions [batch, candidate, width] to [member, batch, candidate, head]."""
        # Units before rows, [member, unit, batch, candidate]: products with a narrow side are several times faster so.
        (width, members, units), pools = self.action_weight.shape, actions.shape[:2]
        hidden = (self.action_weight.flatten(1).T @ actions.reshape(-1, width).T).view(members, units, *pools)
        hidden = gelu(hidden + self.project(states).mT[..., None])
        if dropout:
            # One mask for all of a state's candidates, which are compared with one another.
            hidden = hidden * nn.functional.dropout(hidden.new_ones(members, len(states), units), dropout).mT[..., None]
        return self._finish(hidden.flatten(2)).unflatten(1, pools)

    def chosen(self, states: Tensor, actions: Tensor) -> Tensor:
        """Map states and each member's own action, [member, batch, width], to [member, batch, head]."""
        return self._finish(gelu(torch.baddbmm(self.project(states), actions, self.action_weight.transpose(0, 1))).mT)

    @torch.no_grad()
    def score_candidates(
        self, score: Callable[[Tensor], Tensor], states: Tensor, actions: Tensor, mask: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Return scores [member, batch, candidate], and the index of the best that the mask admits.

        `score` is linear in the heads.
        """
        scores = score(self(states, actions))
        return scores, masked_argmax(scores, mask)

    @classmethod
    def from_weights(cls, weights: dict[str, Tensor]) -> "Ensemble":
        """Build an ensemble from a state dictionary, whose shapes give its sizes."""
        members, hidden, heads = weights["head_weight"].shape
        ensemble = cls(members, len(weights["state_weight"]), len(weights["action_weight"]), hidden, heads)
        ensemble.load_state_dict(weights)
        return ensemble

    def project(self, states: Tensor) -> Tensor:
        """Return the states' part of the first layer, with its bias and before the GELU: [member, batch, hidden]."""
        return torch.einsum("bs,smh->mbh", states, self.state_weight) + self.first_bias

    def _finish(self, hidden: Tensor) -> Tensor:
        """[member, unit, row] to [member, row, head]."""
        hidden = gelu(torch.baddbmm(self.second_bias.mT, self.second_weight.mT, hidden))
        return torch.baddbmm(self.head_bias.mT, self.head_weight.mT, hidden).mT


class StateEnsemble(nn.Module):
    """This ensemble reads the state alone, as a critic or a manager does."""

    def __init__(self, members: int, state_width: int, hidden: int, heads: int) -> None:
        super().__init__()
        self.ensemble = Ensemble(members, state_width, 1, hidden, heads)

    def forward(self, states: Tensor, dropout: float = 0.0) -> Tensor:
        """Map states [batch, width] to [member, batch, head]."""
        return self.ensemble.forward(states, states.new_zeros(len(states), 1, 1), dropout)[:, :, 0]


def masked_log_softmax(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    """Return the log-softmax among the candidates that the mask admits.

    What the mask bars gets a finite logarithm of probability zero, so that p * log p has a gradient.
    """
    return scores.masked_fill(~mask, BARRED).log_softmax(dim)


def masked_argmax(scores: Tensor, mask: Tensor) -> Tensor:
    """Return the index of the best candidate along the last axis, among those that the mask admits."""
    return scores.masked_fill(~mask, -torch.inf).argmax(-1)


def _uniform(fan_in: int, *shape: int) -> nn.Parameter:
    """As `nn.Linear` starts."""
    return nn.Parameter(torch.empty(shape).uniform_(-(fan_in**-0.5), fan_in**-0.5))
