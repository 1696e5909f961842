"""How the ranking methods train their ensemble."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from dialcli.data.transitions import Transitions
from dialcli.errors import DialError
from dialcli.methods.loop import Schedule, Weights, optimise
from dialcli.methods.rankers.batches import Batch, InputTable, Scales
from dialcli_kernels.ensemble import Ensemble
from dialcli_kernels.stepping import Network

_WARM_UP = 0.1
_SEEDS_A_STAGE = 7919


if TYPE_CHECKING:
    from dialcli.methods.rankers.base import RankingMethod


@dataclass(frozen=True)
class Draw:
    """A draw holds the transitions that were sampled for one step."""

    table: InputTable
    rows: Tensor
    rewards: Tensor
    following: Tensor
    dropout: float


@dataclass(frozen=True)
class TrainingStep(Draw):
    """A ranker's `loss` is given this: a batch of logged transitions, and both networks.

    In each pool the logged turn comes first, and `rewards` holds what it earned.
    """

    online: Ensemble
    target: Ensemble

    def outputs(self, candidates: int | None = None) -> tuple[Tensor, Batch]:
        """Return the online network's [member, batch, candidate, head] on the drawn states, and their inputs."""
        batch = self.table.batch(self.rows, candidates)
        return self.online(batch.states, batch.actions, self.dropout), batch

    @property
    def goes_on(self) -> Tensor:
        """Return [batch]: false where the logged turn was its dialogue's last."""
        return self.following >= 0

    def next_batch(self) -> Batch:
        """Return the inputs of the next states. Where a dialogue has ended, they are those of any state."""
        return self.table.batch(self.following.clamp(min=0))


class Trainer:
    """A trainer keeps transitions on the device, for one stage of training or several."""

    def __init__(self, transitions: Transitions, scales: Scales | None, seed: int, device: str) -> None:
        self._table = InputTable(transitions.inputs, device, scales)
        self._rewards = torch.from_numpy(transitions.rewards).float().to(device)
        self._following = torch.from_numpy(transitions.following).to(device)
        self._seed, self._device = seed, device
        sample = self._table.batch(slice(1))
        self.state_width, self.action_width = sample.states.shape[-1], sample.actions.shape[-1]
        # Build every network before the first stage, so that a resumed run starts them alike.
        torch.manual_seed(seed)

    def ensemble(self, config: "RankingMethod", heads: int) -> Ensemble:
        """Build an untrained ensemble whose inputs are as wide as these transitions' features."""
        return Ensemble(config.members, self.state_width, self.action_width, config.hidden, heads)

    def run(
        self,
        label: str,
        config: "RankingMethod",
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
            # A user's loss may read a value on the host, which a CUDA graph would freeze.
            replayable=type(config).__module__.startswith(__package__),
        )

        def loss_on(online: Network, target: Network, rows: Tensor) -> Tensor:
            draw = Draw(self._table, rows, self._rewards[rows], self._following[rows], config.dropout)
            return loss(online, target, draw)

        seed = self._seed
        # The next stage draws other batches.
        self._seed += _SEEDS_A_STAGE
        network.to(self._device)
        return optimise(label, network, loss_on, len(self._table), schedule, seed=seed, checkpoint=checkpoint)


def on_steps(loss: Callable[[TrainingStep], Tensor]) -> Callable[[Ensemble, Ensemble, Draw], Tensor]:
    """Wrap a loss of a `TrainingStep` as the loss of (online, target, draw) that `Trainer.run` takes."""

    def of_draw(online: Ensemble, target: Ensemble, draw: Draw) -> Tensor:
        found = loss(TrainingStep(**vars(draw), online=online, target=target))
        if not isinstance(found, Tensor) or found.numel() != 1:
            raise DialError("The loss must be a tensor of one number. Average over the batch, and sum the members.")
        return found

    return of_draw


def learn(
    config: "RankingMethod",
    loss: Callable[[TrainingStep], Tensor],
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
