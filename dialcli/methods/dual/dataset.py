"""Exchanges as a planner learns from them."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dialcli.data.labels.exchanges import Exchange
from dialcli.taskspec.acts import Repertoire


@dataclass(frozen=True)
class ExchangeDataset:
    """The planner's dataset holds a row for each exchange: its state, appraisal, act, reward and next row."""

    states: Tensor
    appraisals: Tensor
    acts: Tensor
    rewards: Tensor
    following: Tensor
    """The row of the next state, or -1 after a dialogue's last exchange."""

    @classmethod
    def of(
        cls, found: Sequence[Exchange], states: np.ndarray, rewards: np.ndarray, known: Repertoire, device: str
    ) -> "ExchangeDataset":
        """Build the tensors on the device. `found` must hold the exchanges of each dialogue together, in order."""
        ids = [each.dialogue.id for each in found]
        columns = (
            states,
            [list(known.appraisals).index(each.label.appraisal) for each in found],
            [list(known.acts).index(each.label.act) for each in found],
            rewards.astype(np.float32),
            [row + 1 if ids[row + 1 : row + 2] == [id] else -1 for row, id in enumerate(ids)],
        )
        return cls(*(torch.as_tensor(column, device=device) for column in columns))

    @property
    def checksum(self) -> int:
        """Return a CRC-32 of every column, which tells checkpoints on other data apart."""
        return zlib.crc32(b"".join(values.cpu().numpy().tobytes() for values in vars(self).values()))

    def goals(self, rows: Tensor, future: Tensor, discount: float) -> Tensor:
        """Return the temporal-difference targets of eqs. 7 and 9, from [row, level] values of the next state."""
        return self.rewards[rows, None] + discount * future * (self.following[rows, None] >= 0)
