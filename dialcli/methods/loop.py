"""The one training loop, with Polyak targets. It resumes after a kill, to the same result."""

import math
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import safetensors.torch
import torch
from msgspec import Meta
from torch import Tensor

from dialcli import progress
from dialcli.errors import DialError
from dialcli.files import staged
from dialcli_kernels.stepping import Loss, Network, Stepper

Count = Annotated[int, Meta(ge=1)]
Weight = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]
Dropout = Annotated[float, Meta(ge=0, lt=1)]
Positive = Annotated[float, Meta(gt=0)]
Weights = dict[str, Tensor]

_STEPS_A_CHECKPOINT = 100
_CHECKSUM_BYTES = 4
"""After the tensors: a power cut can leave a file short, or full of zeros."""


@dataclass(frozen=True)
class Schedule:
    """A schedule sets how `optimise` trains: its steps, batches, learning rate, target updates and snapshots."""

    steps: int
    batch: int
    learning_rate: Callable[[float], float]
    """Of the share of steps done."""
    weight_decay: float
    target_rate: float
    snapshot_steps: Collection[int]
    """The last step must be among them."""
    epochs: int = 1
    """Steps on each batch. They draw the same random numbers, and the target moves only after the last."""
    faster: Mapping[str, float] = field(default_factory=dict)
    """Multiplies the learning rate of the network's parts, by name."""
    in_order: bool = False
    """The rows are taken in turn, and not drawn."""
    clip: float | None = None
    """The gradient's greatest norm."""
    steps_a_checkpoint: int | None = None
    """If steps are slow."""
    replayable: bool = True
    """As a CUDA graph: the loss reads only tensors that stay in place, and never brings a value to the host."""


def optimise(
    label: str,
    online: Network,
    loss: Loss[Network],
    rows: int | Callable[[int], int],
    schedule: Schedule,
    *,
    seed: int,
    checkpoint: Path,
) -> list[Weights]:
    """Train `online` on loss(online, target, drawn rows). Return its weights at each snapshot step.

    Where experience is gathered on the way, `rows` gives their number before each step.
    """
    stepper = Stepper(
        online, loss, schedule.weight_decay, faster=schedule.faster, clip=schedule.clip, replayable=schedule.replayable
    )
    done, snapshots = _restore(checkpoint, stepper)
    with progress.track(label, schedule.steps - done) as advance:
        for step in range(done + 1, schedule.steps + 1):
            count = rows(step) if callable(rows) else rows
            stepper.seed(seed * 1_000_003 + math.ceil(step / schedule.epochs))
            if schedule.in_order:
                drawn = torch.arange((step - 1) * schedule.batch, step * schedule.batch) % count
            else:
                drawn = torch.randint(count, (schedule.batch,))
            stepper.step(drawn, schedule.learning_rate(step / schedule.steps))
            if step % schedule.epochs == 0:
                stepper.follow(schedule.target_rate)
            if step in schedule.snapshot_steps:
                snapshots.append({name: value.to("cpu", copy=True) for name, value in online.state_dict().items()})
            if step % (schedule.steps_a_checkpoint or _STEPS_A_CHECKPOINT) == 0 or step == schedule.steps:
                _save(checkpoint, step, snapshots, stepper)
            advance(1)
    if not all(value.isfinite().all() for value in snapshots[-1].values()):
        raise DialError("Training diverged. Lower the rate, as in --set learning_rate=0.0003.")
    return snapshots


def flattened(groups: dict[str, Weights]) -> Weights:
    """Return groups of weights as one dictionary with keys "group/name", as safetensors needs."""
    return {f"{group}/{name}": value for group, weights in groups.items() for name, value in weights.items()}


def grouped(tensors: Weights) -> dict[str, Weights]:
    """Split keys "group/name" back into groups of weights, undoing `flattened`."""
    groups: dict[str, Weights] = {}
    for key, value in tensors.items():
        group, name = key.split("/")
        groups.setdefault(group, {})[name] = value
    return groups


def numbered(prefix: str, groups: dict[str, Weights]) -> list[Weights]:
    """Return the groups that are named by the prefix and a number, in order from 0."""
    return [groups[f"{prefix}{number}"] for number in range(sum(name.startswith(prefix) for name in groups))]


def _save(path: Path, step: int, snapshots: list[Weights], stepper: Stepper) -> None:
    groups = {"online": stepper.online.state_dict(), "target": stepper.target.state_dict()}
    groups |= {f"moments{number}": state for number, state in stepper.optimiser.state_dict()["state"].items()}
    groups |= {f"snapshot{number}": weights for number, weights in enumerate(snapshots)}
    tensors = safetensors.torch.save(flattened(groups | {"done": {"steps": torch.tensor(step)}}))
    with staged(path) as building:
        building.write_bytes(tensors + _checksum(tensors))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _restore(path: Path, stepper: Stepper) -> tuple[int, list[Weights]]:
    if not path.exists():
        return 0, []
    data = path.read_bytes()
    if not (tensors := data[:-_CHECKSUM_BYTES]) or data[-_CHECKSUM_BYTES:] != _checksum(tensors):
        progress.note(f"The checkpoint {path} is damaged, so this part of the training starts again.")
        return 0, []
    groups, optimiser = grouped(safetensors.torch.load(tensors)), stepper.optimiser
    stepper.online.load_state_dict(groups["online"])
    stepper.target.load_state_dict(groups["target"])
    optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(enumerate(numbered("moments", groups)))})
    done = int(groups["done"]["steps"])
    progress.note(f"Carrying on from step {done}.")
    return done, numbered("snapshot", groups)
