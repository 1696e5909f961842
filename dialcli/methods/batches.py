"""Inputs on the training device, and the batches drawn from them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from dialcli.experience.features import Inputs

_STATES_TO_FIT_SCALES = 2048
_SMALLEST_DEVIATION = 0.05
_FURTHEST_DEVIATIONS = 8


@dataclass(frozen=True)
class Batch:
    states: Tensor
    """[batch, feature]"""
    actions: Tensor
    """[batch, candidate, feature]"""
    mask: Tensor
    """[batch, candidate]: false where a pool has ended."""
    topics: Tensor | None = None
    """[batch, candidate, topic]"""


@dataclass(frozen=True)
class Scales:
    """The mean and deviation of each input, as rows 0 and 1."""

    states: Tensor
    actions: Tensor

    def apply(self, batch: Batch) -> Batch:
        return replace(batch, states=_scaled(batch.states, self.states), actions=_scaled(batch.actions, self.actions))


class InputTable:
    def __init__(self, inputs: Inputs, device: str, scales: Scales | None = None) -> None:
        self._states, self._actions, self._relations, self._pools = (
            torch.from_numpy(array).to(device)
            for array in (inputs.states, inputs.actions, inputs.relations, inputs.pools)
        )
        self._topics = None if inputs.topics is None else torch.from_numpy(inputs.topics).to(device)
        self._scales = scales and Scales(scales.states.to(device), scales.actions.to(device))

    def __len__(self) -> int:
        return len(self._states)

    def batch(self, rows: Tensor | slice, candidates: int | None = None) -> Batch:
        """The states in `rows`, each with its first `candidates` or its whole pool."""
        pools = self._pools[rows, :candidates]
        actions = torch.cat([self._actions[pools], self._relations[rows, :candidates]], dim=-1)
        topics = None if self._topics is None else self._topics[pools]
        batch = Batch(self._states[rows].float(), actions.float(), pools >= 0, topics)
        return self._scales.apply(batch) if self._scales else batch


def fit_scales(inputs: Inputs) -> Scales:
    rows = np.linspace(0, len(inputs.states) - 1, _STATES_TO_FIT_SCALES).astype(int)
    sample = InputTable(inputs, "cpu").batch(torch.from_numpy(rows))
    return Scales(
        *(
            torch.stack([values.mean(0), values.std(0).clamp(min=_SMALLEST_DEVIATION)])
            for values in (sample.states, sample.actions[sample.mask])
        )
    )


def _scaled(values: Tensor, scale: Tensor) -> Tensor:
    # Clamped, so that a text unlike any in training cannot win by one extreme feature.
    return (values - scale[0]).div_(scale[1]).clamp_(-_FURTHEST_DEVIATIONS, _FURTHEST_DEVIATIONS)
