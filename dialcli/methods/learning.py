"""The one training loop of the ranking methods. It resumes after a kill, to the same result."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
import safetensors.torch
import torch
from msgspec import Meta
from torch import Tensor

from dialcli import progress
from dialcli.errors import DialError
from dialcli.experience.transitions import ExperienceConfig, Transitions
from dialcli.files import staged
from dialcli.methods.batches import Batch, InputTable, Scales
from dialcli_kernels.ensemble import Ensemble

Count = Annotated[int, Meta(ge=1)]
Weight = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weights = dict[str, Tensor]

_STEPS_A_CHECKPOINT = 100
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
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.3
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
    online = Ensemble(config.members, sample.states.shape[-1], sample.actions.shape[-1], config.hidden, heads).to(
        device
    )
    target = copy.deepcopy(online).requires_grad_(False)
    optimiser = torch.optim.AdamW(online.parameters(), weight_decay=config.weight_decay, fused=True)
    done, snapshots = _restore(checkpoint, online, target, optimiser)
    # Early snapshots are poor rankers on purpose: the line needs a spread of agreements.
    snapshot_steps = set(np.geomspace(config.steps, max(1, config.steps / 50), config.snapshots).round().astype(int))

    with progress.track(f"Training {config.members} networks", config.steps - done) as advance:
        for step in range(done + 1, config.steps + 1):
            torch.manual_seed(seed * 1_000_003 + step)
            rows = torch.randint(len(table), (config.batch,)).to(device)
            optimiser.param_groups[0]["lr"] = config.learning_rate * (
                _annealed(step / config.steps) if config.anneal else 1
            )
            optimiser.zero_grad()
            loss(Step(online, target, table, rows, rewards[rows], following[rows], config.dropout)).backward()
            optimiser.step()
            with torch.no_grad():
                for slow, fast in zip(target.parameters(), online.parameters(), strict=True):
                    slow.lerp_(fast, config.target_rate)
            if step in snapshot_steps:
                snapshots.append({name: value.to("cpu", copy=True) for name, value in online.state_dict().items()})
            if step % _STEPS_A_CHECKPOINT == 0 or step == config.steps:
                _save(checkpoint, step, snapshots, online, target, optimiser)
            advance(1)
    if not all(value.isfinite().all() for value in snapshots[-1].values()):
        raise DialError("Training diverged. Lower the rate, as in --set learning_rate=0.0003.")
    return snapshots


def flattened(groups: dict[str, Weights]) -> Weights:
    return {f"{group}/{name}": value for group, weights in groups.items() for name, value in weights.items()}


def grouped(tensors: Weights) -> dict[str, Weights]:
    groups: dict[str, Weights] = {}
    for key, value in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    return groups


def numbered(prefix: str, groups: dict[str, Weights]) -> list[Weights]:
    return [groups[f"{prefix}{number}"] for number in range(sum(name.startswith(prefix) for name in groups))]


def _annealed(share: float) -> float:
    return min(share / _WARM_UP, 1.01 - share)


def _save(
    path: Path,
    step: int,
    snapshots: list[Weights],
    online: Ensemble,
    target: Ensemble,
    optimiser: torch.optim.Optimizer,
) -> None:
    groups = {"online": online.state_dict(), "target": target.state_dict(), "done": {"steps": torch.tensor(step)}}
    groups |= {f"moments{number}": state for number, state in optimiser.state_dict()["state"].items()}
    groups |= {f"snapshot{number}": weights for number, weights in enumerate(snapshots)}
    with staged(path) as building:
        safetensors.torch.save_file(flattened(groups), building)


def _restore(
    path: Path, online: Ensemble, target: Ensemble, optimiser: torch.optim.Optimizer
) -> tuple[int, list[Weights]]:
    if not path.exists():
        return 0, []
    groups = grouped(safetensors.torch.load(path.read_bytes()))
    online.load_state_dict(groups["online"])
    target.load_state_dict(groups["target"])
    optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(enumerate(numbered("moments", groups)))})
    done = int(groups["done"]["steps"])
    progress.note(f"Carrying on from step {done}.")
    return done, numbered("snapshot", groups)
