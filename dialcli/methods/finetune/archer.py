"""Offline ArCHer (Zhou and others, 2024): an IQL critic of whole turns, and tokens weighted by its advantage."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from dialcli.data.decisions import Decision
from dialcli.data.env import Rewarded
from dialcli.data.features.planner_state import embedded_states
from dialcli.methods import loop
from dialcli.methods.base import Job
from dialcli.methods.finetune.base import FineTuning
from dialcli.methods.finetune.episodes import rewarded_episodes
from dialcli.methods.loop import Count, Dropout, Positive, Share, Weight
from dialcli.methods.mlp import perceptron

_MOST_WEIGHT = 100
_CRITIC_BATCH = 128


class Critic(nn.Module):
    """The IQL critic has twin Q-networks and twin value networks, which read embeddings of states and turns."""

    def __init__(self, state: int, action: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.qs = nn.ModuleList(_layers(state + action, hidden, dropout) for _ in range(2))
        self.vs = nn.ModuleList(_layers(state, hidden, dropout) for _ in range(2))

    def q(self, states: Tensor, actions: Tensor) -> Tensor:
        """Return each twin's Q(s, a): [turn, twin]."""
        return torch.cat([twin(torch.cat([states, actions], dim=1)) for twin in self.qs], dim=1)

    def v(self, states: Tensor) -> Tensor:
        """Return each twin's V(s): [turn, twin]."""
        return torch.cat([twin(states) for twin in self.vs], dim=1)


class Archer(FineTuning, frozen=True, kw_only=True):
    """Offline ArCHer (Zhou and others, 2024) weighs each turn by its advantage, as an IQL critic estimates it.

    ```text
    critic's loss = (Q(s, a) - r - discount * V(s'))^2 + the expectile loss of V(s) against Q(s, a)
    w = exp(sharpness * (Q(s, a) - V(s))), at most 100, over its mean
    ```
    """

    critic_steps: Count = 600
    """Steps of the critic's training."""
    critic_learning_rate: Positive = 1e-3
    """The critic's learning rate."""
    hidden: Count = 128
    """The width of the critic's layers."""
    dropout: Dropout = 0.3
    """The rate of dropout on the critic's inputs."""
    expectile: Share = 0.9
    """The expectile of Q that V learns."""
    discount: Share = 0.5
    """The discount of later rewards."""
    target_rate: Share = 0.05
    """How far the target critic moves towards the online one at each step."""
    sharpness: Weight = 1.0
    """This multiplies the advantage, which is in standard deviations of the reward."""

    paper: ClassVar[Mapping[str, Any]] = {
        "learning_rate": 1e-4,
        "epochs": 8,
        "critic_learning_rate": 1e-5,
        "critic_steps": 4000,
        "hidden": 768,
        "dropout": 0.0,
        "discount": 0.99,
    }

    def weights(self, job: Job, turns: Sequence[Decision]) -> dict[tuple[str, int], float]:
        """Train the critic, and weigh each rewarded turn by its exponentiated advantage, capped, over the mean."""
        if not (episodes := rewarded_episodes(job, turns)):
            return {}
        keys = [turn.key for episode in episodes for turn, _ in episode]
        found = dict(zip(keys, (self.sharpness * self._advantages(job, episodes)).exp().tolist(), strict=True))
        weights = {each.key: min(found[each.key], _MOST_WEIGHT) for each in turns if each.key in found}
        mean = sum(weights.values()) / max(len(weights), 1)
        return {key: weight / mean for key, weight in weights.items()}

    def _advantages(self, job: Job, episodes: Sequence[Sequence[Rewarded]]) -> Tensor:
        logged = [turn for episode in episodes for turn, _ in episode]
        earned = np.array([reward for episode in episodes for _, reward in episode])
        texts = [job.task.plain(each.text) for each in logged]
        columns = (
            embedded_states([each.state for each in logged], job.task, job.embedder),
            job.embedder.embed(texts).of(texts),
            (earned - earned.mean()) / (earned.std() or 1),
            np.array([at + 1 < len(episode) for episode in episodes for at in range(len(episode))]),
        )
        states, actions, rewards, goes_on = (torch.tensor(each, dtype=torch.float32).to(job.device) for each in columns)

        def loss(online: Critic, target: Critic, rows: Tensor) -> Tensor:
            with torch.no_grad():
                future = goes_on[rows, None] * target.v(states[(rows + 1) % len(states)])
                taken = target.q(states[rows], actions[rows])
            errors = online.q(states[rows], actions[rows]) - rewards[rows, None] - self.discount * future
            gaps = taken - online.v(states[rows])
            return (errors.square() + (self.expectile - (gaps <= 0).float()).abs() * gaps.square()).mean(0).sum()

        torch.manual_seed(job.seed)
        critic = Critic(states.shape[1], actions.shape[1], self.hidden, self.dropout).to(job.device)
        steps = self.critic_steps
        schedule = loop.Schedule(
            steps,
            _CRITIC_BATCH,
            lambda done: self.critic_learning_rate * (1 - done / 2),
            0.1,
            self.target_rate,
            [steps],
        )
        checkpoint = job.checkpoints / f"critic-{zlib.crc32(earned.tobytes())}.safetensors"
        loop.optimise("Training the critic", critic, loss, len(logged), schedule, seed=job.seed, checkpoint=checkpoint)
        with torch.no_grad():
            return critic.eval().q(states, actions).amin(1) - critic.v(states).amin(1)


def _layers(inputs: int, hidden: int, dropout: float) -> nn.Module:
    return nn.Sequential(nn.Dropout(dropout), *perceptron(inputs, hidden, 1))
