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

_WARM_UP = 0.1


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


@dataclass(frozen=True)
class Step:
    """What a loss may use."""

    online: Ensemble
    target: Ensemble
    table: InputTable
    rows: Tensor
    rewards: Tensor
    following: Tensor
    dropout: float

    def outputs(self, candidates: int | None = None) -> tuple[Tensor, Batch]:
        """The online network on the drawn states: [member, batch, candidate, head]."""
        batch = self.table.batch(self.rows, candidates)
        return self.online(batch.states, batch.actions, self.dropout), batch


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
    """Train an ensemble. Return its weights at steps spread on a log scale; the last are the final ones."""
    table = InputTable(transitions.inputs, device, scales)
    rewards = torch.from_numpy(transitions.rewards).float().to(device)
    following = torch.from_numpy(transitions.following).to(device)
    torch.manual_seed(seed)
    sample = table.batch(slice(1))
    ensemble = Ensemble(config.members, sample.states.shape[-1], sample.actions.shape[-1], config.hidden, heads)
    schedule = Schedule(
        config.steps,
        config.batch,
        lambda done: config.learning_rate * (min(done / _WARM_UP, 1.01 - done) if config.anneal else 1),
        config.weight_decay,
        config.target_rate,
        # Early snapshots are poor rankers on purpose: the line needs a spread of agreements.
        set(np.geomspace(config.steps, max(1, config.steps / 50), config.snapshots).round().astype(int)),
    )

    def loss_on(online: Ensemble, target: Ensemble, rows: Tensor) -> Tensor:
        return loss(Step(online, target, table, rows, rewards[rows], following[rows], config.dropout))

    label = f"Training {config.members} networks"
    return optimise(label, ensemble.to(device), loss_on, len(table), schedule, seed=seed, checkpoint=checkpoint)
