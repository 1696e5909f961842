"""How the ranking methods train their ensemble."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from dialcli.experience.transitions import ExperienceConfig, Transitions
from dialcli.methods.batches import Batch, InputTable, Scales
from dialcli.methods.loop import Count, Dropout, Schedule, Share, Weight, Weights, optimise
from dialcli_kernels.ensemble import Ensemble
from dialcli_kernels.stepping import Network

_WARM_UP = 0.1
_SEEDS_A_STAGE = 7919


class LearningConfig(ExperienceConfig, frozen=True, kw_only=True):
    members: Count = 5
    hidden: Count = 64
    steps: Count = 800
    batch: Count = 128
    learning_rate: Weight = 3e-3
    anneal: bool = True
    """Warm the learning rate up, then let it fall to zero."""
    weight_decay: Weight = 0.05
    dropout: Dropout = 0.3
    target_rate: Share = 0.02
    """How far the target network moves towards the online one at each step."""
    snapshots: Count = 6

    @property
    def snapshot_steps(self) -> set[int]:
        """Early snapshots are poor rankers on purpose: the line needs a spread of agreements."""
        return {round(step) for step in np.geomspace(self.steps, max(1, self.steps / 50), self.snapshots)}


@dataclass(frozen=True)
class Draw:
    """The transitions drawn for one step."""

    table: InputTable
    rows: Tensor
    rewards: Tensor
    following: Tensor
    dropout: float


@dataclass(frozen=True)
class Step(Draw):
    """What the loss of a single ensemble may use."""

    online: Ensemble
    target: Ensemble

    def outputs(self, candidates: int | None = None) -> tuple[Tensor, Batch]:
        """The online network on the drawn states: [member, batch, candidate, head]."""
        batch = self.table.batch(self.rows, candidates)
        return self.online(batch.states, batch.actions, self.dropout), batch


class Trainer:
    """Transitions on the device, for one stage of training or several."""

    def __init__(self, transitions: Transitions, scales: Scales | None, seed: int, device: str) -> None:
        self._table = InputTable(transitions.inputs, device, scales)
        self._rewards = torch.from_numpy(transitions.rewards).float().to(device)
        self._following = torch.from_numpy(transitions.following).to(device)
        self._seed, self._device = seed, device
        sample = self._table.batch(slice(1))
        self.state_width, self.action_width = sample.states.shape[-1], sample.actions.shape[-1]
        # Build every network before the first stage, so that a resumed run starts them alike.
        torch.manual_seed(seed)

    def ensemble(self, config: LearningConfig, heads: int) -> Ensemble:
        return Ensemble(config.members, self.state_width, self.action_width, config.hidden, heads)

    def run(
        self,
        label: str,
        config: LearningConfig,
        network: Network,
        loss: Callable[[Network, Network, Draw], Tensor],
        checkpoint: Path,
        epochs: int = 1,
    ) -> list[Weights]:
        """Train in place. Return the weights at steps spread on a log scale; the last are the final ones."""
        schedule = Schedule(
            config.steps,
            config.batch,
            lambda done: config.learning_rate * (min(done / _WARM_UP, 1.01 - done) if config.anneal else 1),
            config.weight_decay,
            config.target_rate,
            config.snapshot_steps,
            epochs,
        )

        def loss_on(online: Network, target: Network, rows: Tensor) -> Tensor:
            draw = Draw(self._table, rows, self._rewards[rows], self._following[rows], config.dropout)
            return loss(online, target, draw)

        seed = self._seed
        # The next stage draws other batches.
        self._seed += _SEEDS_A_STAGE
        network.to(self._device)
        return optimise(label, network, loss_on, len(self._table), schedule, seed=seed, checkpoint=checkpoint)


def on_steps(loss: Callable[[Step], Tensor]) -> Callable[[Ensemble, Ensemble, Draw], Tensor]:
    return lambda online, target, draw: loss(Step(**vars(draw), online=online, target=target))


def learn(
    config: LearningConfig,
    loss: Callable[[Step], Tensor],
    heads: int,
    transitions: Transitions,
    scales: Scales | None,
    *,
    seed: int,
    device: str,
    checkpoint: Path,
) -> list[Weights]:
    """Train one ensemble in one stage."""
    trainer = Trainer(transitions, scales, seed, device)
    label = f"Training {config.members} networks"
    return trainer.run(label, config, trainer.ensemble(config, heads), on_steps(loss), checkpoint)
