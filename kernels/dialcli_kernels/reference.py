"""Plain versions of the tuned code, to test it against."""

import torch
from torch import Tensor, nn

from dialcli_kernels.ensemble import Ensemble


class PlainEnsemble(nn.Module):
    """A plain ensemble runs separate networks that have the weights of a stacked one."""

    def __init__(self, stacked: Ensemble) -> None:
        super().__init__()
        first = torch.cat([stacked.state_weight, stacked.action_weight]).transpose(0, 1)
        self.members = nn.ModuleList(
            nn.Sequential(
                _linear(first[member], stacked.first_bias[member]),
                nn.GELU(),
                _linear(stacked.second_weight[member], stacked.second_bias[member]),
                nn.GELU(),
                _linear(stacked.head_weight[member], stacked.head_bias[member]),
            )
            for member in range(len(first))
        )

    def forward(self, states: Tensor, actions: Tensor) -> Tensor:
        """Compute `Ensemble.forward` without dropout, one member at a time: [member, batch, candidate, head]."""
        inputs = torch.cat([states[:, None].expand(-1, actions.shape[1], -1), actions], dim=-1)
        return torch.stack([member(inputs) for member in self.members])


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    layer = nn.Linear(*weight.shape)
    layer.load_state_dict({"weight": weight.T, "bias": bias[0]})
    return layer
