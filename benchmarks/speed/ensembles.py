"""ROL's training, stacked and plain, on tensors. It needs only torch."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from benchmarks.speed.timing import timed
from dialcli_kernels.ensemble import Ensemble, masked_argmax
from dialcli_kernels.reference import PlainEnsemble
from dialcli_kernels.stepping import Stepper

Scoring = Callable[..., tuple[Tensor, Tensor]]


@dataclass(frozen=True)
class Sizes:
    """Those of `train rol`, which a test checks."""

    members: int = 5
    hidden: int = 64
    steps: int = 800
    batch: int = 128
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    dropout: float = 0.3
    target_rate: float = 0.02
    discount: float = 0.5
    reward_weight: float = 0.2

    def score(self, outputs: Tensor) -> Tensor:
        return outputs[..., 1] + self.reward_weight * outputs[..., 0]


@dataclass(frozen=True)
class Problem:
    """Scaled and gathered beforehand, which spares the plain loop that work."""

    states: Tensor
    actions: Tensor
    mask: Tensor
    rewards: Tensor
    following: Tensor

    @classmethod
    def random(cls, rows: int, state_width: int, action_width: int, pool: int, device: str) -> "Problem":
        torch.manual_seed(0)
        mask = torch.arange(pool) < torch.randint(pool // 2, pool + 1, (rows, 1))
        following = torch.arange(1, rows + 1).where(torch.rand(rows) > 0.02, -1).clamp(max=rows - 1)
        columns = torch.randn(rows, state_width), torch.randn(rows, pool, action_width), mask, torch.randn(rows)
        return cls(*(column.to(device) for column in (*columns, following)))

    def start(self, sizes: Sizes) -> Ensemble:
        torch.manual_seed(0)
        return Ensemble(sizes.members, self.states.shape[-1], self.actions.shape[-1], sizes.hidden, 2)

    def loss(self, outputs: Tensor, future: Tensor, rows: Tensor, sizes: Sizes) -> Tensor:
        """Of outputs [..., batch, candidate, head] and the next state's values [..., batch]."""
        goal = self.rewards[rows] + sizes.discount * future * (self.following[rows] >= 0)
        rivals = outputs[..., 1].masked_fill(~self.mask[rows], -torch.inf).logsumexp(-1)
        return ((outputs[..., 0, 0] - goal).square() + rivals - outputs[..., 0, 1]).mean(-1).sum()

    def operations(self, sizes: Sizes) -> float:
        """Of the stacked training's matrix products: two passes forward, and one back, which spares the inputs."""
        _, pool, width = self.actions.shape
        first, rest = (pool * width + self.states.shape[1]) * sizes.hidden, pool * sizes.hidden * (sizes.hidden + 2)
        return 2 * sizes.steps * sizes.members * sizes.batch * (3 * first + 4 * rest)


def train_stacked(
    problem: Problem, sizes: Sizes, *, replayed: bool = True, scoring: Scoring = Ensemble.score_candidates
) -> Ensemble:
    def loss(online: Ensemble, target: Ensemble, rows: Tensor) -> Tensor:
        with torch.no_grad():
            after = problem.following[rows].clamp(min=0)
            states, actions = problem.states[after], problem.actions[after]
            _, best = scoring(online, sizes.score, states, actions, problem.mask[after])
            future = target.chosen(states, actions[torch.arange(len(rows), device=rows.device), best])[..., 0]
        return problem.loss(online(problem.states[rows], problem.actions[rows], sizes.dropout), future, rows, sizes)

    stepper = Stepper(problem.start(sizes).to(problem.states.device), loss, sizes.weight_decay, replayable=replayed)
    for step in range(1, sizes.steps + 1):
        stepper.seed(step)
        stepper.step(torch.randint(len(problem.states), (sizes.batch,)), sizes.learning_rate)
        stepper.follow(sizes.target_rate)
    return stepper.online.cpu()


def train_plain(problem: Problem, sizes: Sizes) -> PlainEnsemble:
    """One network after another, from the same weights and on the same batches."""
    plain = PlainEnsemble(problem.start(sizes)).to(problem.states.device)
    draws = [
        torch.randint(len(problem.states), (sizes.batch,), generator=torch.Generator().manual_seed(step))
        for step in range(1, sizes.steps + 1)
    ]
    for online in plain.members:
        assert isinstance(online, nn.Sequential)
        _train_one(online, problem, sizes, torch.stack(draws).to(problem.states.device))
    return plain.cpu()


def disagreement(one: nn.Module, other: nn.Module, problem: Problem) -> float:
    """The norm of the difference of their outputs, as a share of the outputs' norm."""
    with torch.no_grad():
        first, second = (each(problem.states[:256].cpu(), problem.actions[:256].cpu()) for each in (one, other))
    # The policy's level is free: its gradient is rounding alone, which Adam turns into whole steps.
    for outputs in (first, second):
        outputs[..., 1] -= outputs[..., 1].mean(-1, keepdim=True)
    return float((first - second).norm() / second.norm())


def matrix_peak(device: str, side: int) -> float:
    """Operations a second in a large product of 32-bit matrices."""
    matrix = torch.randn(side, side, device=device)
    return 2 * side**3 / min(timed(lambda: (matrix @ matrix)[0, 0].item())[0] for _ in range(8))


def _train_one(online: nn.Sequential, problem: Problem, sizes: Sizes, draws: Tensor) -> None:
    def inputs(rows: Tensor) -> Tensor:
        actions = problem.actions[rows]
        return torch.cat([problem.states[rows, None].expand(-1, actions.shape[1], -1), actions], dim=-1)

    target, first, rest = copy.deepcopy(online), online[:2], online[2:]
    optimiser = torch.optim.AdamW(online.parameters(), sizes.learning_rate, weight_decay=sizes.weight_decay)
    for rows in draws:
        with torch.no_grad():
            offered = inputs(after := problem.following[rows].clamp(min=0))
            best = masked_argmax(sizes.score(online(offered)), problem.mask[after])
            future = target(offered[torch.arange(len(rows), device=rows.device), best])[:, 0]
        hidden = first(inputs(rows))
        outputs = rest(hidden * nn.functional.dropout(torch.ones_like(hidden[:, :1]), sizes.dropout))
        optimiser.zero_grad()
        problem.loss(outputs, future, rows, sizes).backward()
        optimiser.step()
        with torch.no_grad():
            for slow, fast in zip(target.parameters(), online.parameters(), strict=True):
                slow.lerp_(fast, sizes.target_rate)
