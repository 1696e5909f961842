"""Steps of AdamW with a Polyak target. On a GPU, a step of fixed shapes is captured once and then replayed."""

import copy
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import Generic, TypeVar

import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)
Loss = Callable[[Network, Network, Tensor], Tensor | Iterable[Tensor]]
"""Of the online network, its target and the drawn rows. Parts are summed, and each is freed before the next."""

_STEPS_BEFORE_CAPTURE = 2
"""They create the optimiser's state and cuBLAS's handles, which a capture must find ready."""


class Stepper(Generic[Network]):
    """A stepper trains a network by AdamW and keeps its Polyak target. On a GPU it can replay steps as a CUDA graph."""

    def __init__(
        self,
        online: Network,
        loss: Loss[Network],
        weight_decay: float,
        *,
        faster: Mapping[str, float] | None = None,
        clip: float | None = None,
        replayable: bool = False,
    ) -> None:
        """Copy the network as its own target, and set up the optimiser.

        `faster` multiplies the learning rate of the network's parts, by name.
        A `replayable` loss reads only tensors that stay in place, and never brings a value to the host.
        """
        self.online, self.target = online, copy.deepcopy(online).requires_grad_(False).eval()
        self._loss, self._clip, self._device = loss, clip, next(online.parameters()).device
        self._replays = replayable and self._device.type == "cuda"
        parts = groupby(online.named_parameters(), lambda named: (faster or {}).get(named[0].partition(".")[0], 1))
        groups = [
            {"params": [weights for _, weights in part], "faster": factor}
            | ({"lr": torch.zeros((), device=self._device)} if self._replays else {})
            for factor, part in parts
        ]
        self.optimiser = torch.optim.AdamW(groups, weight_decay=weight_decay, fused=True)
        self._slow, self._fast = (
            [each for each in network.state_dict().values() if each.is_floating_point()]
            for network in (self.target, online)
        )
        self._graph: torch.cuda.CUDAGraph | None = None
        self._eager_steps = 0

    def seed(self, seed: int) -> None:
        """Seed torch's random number generators on the CPU and on the network's GPU.

        This avoids `torch.manual_seed`, which walks the stack once for each kind of device that is not in use.
        """
        torch.default_generator.manual_seed(seed)
        if self._device.type == "cuda":
            torch.cuda.default_generators[self._device.index].manual_seed(seed)

    def step(self, rows: Tensor, learning_rate: float) -> None:
        """Take one step of AdamW on these rows. On a GPU, a replayable loss runs as a CUDA graph after a warm-up."""
        for group in self.optimiser.param_groups:
            if self._replays:
                group["lr"].fill_(group["faster"] * learning_rate)
            else:
                group["lr"] = group["faster"] * learning_rate
        if self._replays and self._eager_steps >= _STEPS_BEFORE_CAPTURE:
            self._replay(rows)
        else:
            self._descend(rows.to(self._device))
            self._eager_steps += 1

    def follow(self, rate: float) -> None:
        """Move the target this share of the way to the online network."""
        if rate:
            torch._foreach_lerp_(self._slow, self._fast, rate)

    def _descend(self, rows: Tensor) -> None:
        self.optimiser.zero_grad()
        parts = self._loss(self.online, self.target, rows)
        for part in [parts] if isinstance(parts, Tensor) else parts:
            part.backward()
        if self._clip:
            nn.utils.clip_grad_norm_(self.online.parameters(), self._clip)
        self.optimiser.step()

    def _replay(self, rows: Tensor) -> None:
        if self._graph is None:
            self._rows, self._graph = rows.to(self._device, copy=True), torch.cuda.CUDAGraph()
            for group in self.optimiser.param_groups:
                group["capturable"] = True
            with torch.cuda.graph(self._graph):
                self._descend(self._rows)
        self._rows.copy_(rows, non_blocking=True)
        self._graph.replay()
