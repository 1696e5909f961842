"""Inputs on the training device, and the batches drawn from them."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from dialcli.data.features.base import Inputs

_STATES_TO_FIT_SCALES = 2048
_SMALLEST_DEVIATION = 0.05
_FURTHEST_DEVIATIONS = 8


@dataclass(frozen=True)
class Batch:
    """A batch holds the features of some states, and of the candidates in each one's pool."""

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
    """Scales hold the mean and deviation of each input, as rows 0 and 1."""

    states: Tensor
    actions: Tensor

    def apply(self, batch: Batch) -> Batch:
        """Return the batch with its states and actions standardised, and extreme values clamped."""
        return replace(batch, states=_scaled(batch.states, self.states), actions=_scaled(batch.actions, self.actions))


class InputTable:
    """An input table keeps a ranker's inputs on a device, and assembles batches from them."""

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
        """Return the states in `rows`, each with its first `candidates` or its whole pool, with any scales applied."""
        pools = self._pools[rows, :candidates]
        actions = torch.cat([self._actions[pools], self._relations[rows, :candidates]], dim=-1)
        topics = None if self._topics is None else self._topics[pools]
        batch = Batch(self._states[rows].float(), actions.float(), pools >= 0, topics)
        return self._scales.apply(batch) if self._scales else batch


def fit_scales(inputs: Inputs) -> Scales:
    """Measure each input's mean and deviation on evenly spaced states. The deviation has a floor."""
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
