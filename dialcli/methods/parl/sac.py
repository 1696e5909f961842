"""Soft Actor-Critic (Haarnoja and others, 2018), for an action in [-1, 1] on each dimension, cut into intervals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn.functional import softplus

from dialcli import progress
from dialcli.methods import loop
from dialcli.methods.mlp import perceptron

if TYPE_CHECKING:
    from dialcli.methods.parl.method import Parl

CURVES = ("actor_loss", "critic_loss", "q_value", "temperature")
_LOG_SPREADS = -5, 2
Acting = Callable[[np.ndarray], np.ndarray]
"""From states to actions."""


class Steps(NamedTuple):
    """These are the steps of whole episodes, one episode after the other. `ends` marks the last step of each."""

    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    ends: np.ndarray


@dataclass(frozen=True)
class Environment:
    """An environment gives the shape of its actions, and plays episodes in waves of a fixed number of steps."""

    sizes: Sequence[int]
    """The equal intervals that each dimension is cut into."""
    steps_a_wave: int
    wave: Callable[[int, Acting, bool], Steps]
    """Plays episodes together, given their number, how to act, and whether that is at random."""


class Actor(nn.Module):
    """The actor is a Gaussian policy whose actions are squashed into [-1, 1] by tanh."""

    centre: Tensor
    scale: Tensor

    def __init__(self, state: int, dimensions: int, hidden: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(state))
        self.register_buffer("scale", torch.ones(state))
        self.layers = perceptron(state, hidden, 2 * dimensions)

    def seen(self, states: Tensor) -> Tensor:
        """Return states as the actor and the critics take them: less the stored centre, over the stored scale."""
        return (states - self.centre) / self.scale

    def forward(self, states: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Return an action and its log density, from standard normal noise. With zero noise it is the policy's best."""
        mean, spread = self.layers(self.seen(states)).chunk(2, dim=-1)
        low, high = _LOG_SPREADS
        log_spread = low + (high - low) * (spread.tanh() + 1) / 2
        drawn = mean + log_spread.exp() * noise
        squashing = 2 * (math.log(2) - drawn - softplus(-2 * drawn))
        return drawn.tanh(), (-(noise**2 + math.log(2 * math.pi)) / 2 - log_spread - squashing).sum(-1)


class Critics(nn.Module):
    """Twin critics estimate the Q-value of an action in a state.

    With a `blur`, they see on which side of each cut an action lies, since nothing else about it matters.
    """

    def __init__(self, state: int, sizes: Sequence[int], hidden: int, blur: float) -> None:
        super().__init__()
        self._blur = blur
        self._cuts = [(dimension, 2 * cut / size - 1) for dimension, size in enumerate(sizes) for cut in range(1, size)]
        self.twins = nn.ModuleList(perceptron(state + len(self._cuts if blur else sizes), hidden, 1) for _ in range(2))

    def forward(self, states: Tensor, actions: Tensor) -> Tensor:
        """Return each critic's Q-value: [state, twin]."""
        if self._blur:
            actions = (torch.stack([actions[:, column] - cut for column, cut in self._cuts], dim=1) / self._blur).tanh()
        return torch.cat([twin(torch.cat([states, actions], dim=-1)) for twin in self.twins], dim=-1)


class SacNetworks(nn.Module):
    """This holds all that Soft Actor-Critic learns: the actor, the twin critics and the temperature."""

    sums: Tensor

    def __init__(self, state: int, sizes: Sequence[int], hidden: int, blur: float, waves: int) -> None:
        super().__init__()
        self.dimensions = len(sizes)
        self.actor = Actor(state, len(sizes), hidden)
        self.critics = Critics(state, sizes, hidden, blur)
        self.temperature = nn.ParameterDict({"log": torch.zeros(())})
        # For each wave, the count of updates and the sums of CURVES. As a buffer it outlives a kill.
        self.register_buffer("sums", torch.zeros(waves, 1 + len(CURVES)))

    @torch.no_grad()
    def act(self, states: np.ndarray, noise: np.ndarray | None = None) -> np.ndarray:
        """Return the actor's actions, [state, dimension]. They are deterministic unless `noise` is given."""
        noise = np.zeros((len(states), self.dimensions)) if noise is None else noise
        return self.actor(self.tensor(states), self.tensor(noise))[0].cpu().numpy()

    @torch.no_grad()
    def values(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """Return the lower of the twin critics' Q-values for each state and its action."""
        return self.critics(self.actor.seen(self.tensor(states)), self.tensor(actions)).amin(-1).cpu().numpy()

    def tensor(self, values: np.ndarray) -> Tensor:
        """Return the array as a float32 tensor on the networks' device."""
        return torch.as_tensor(values, dtype=torch.float32, device=self.sums.device)


@dataclass(frozen=True)
class SoftActorCritic:
    """Twin critics learn r + discount * (min Q' - temperature * log p), and the actor maximises what is in brackets."""

    config: "Parl"

    def learn(
        self, environment: Environment, seed: int, device: str, checkpoint: Path
    ) -> tuple[SacNetworks, dict[str, list[tuple[int, float]]]]:
        """Play the random waves, and then update the networks and play with them in turn.

        Return the networks and, by step, the mean of each of CURVES and of the reward.
        """
        size, waves = environment.steps_a_wave, math.ceil(self.config.steps / environment.steps_a_wave)
        at_random = min(math.ceil(waves / 2), math.ceil(self.config.random_steps / size))
        played = [
            environment.wave(number, _random(environment, seed, number), True)
            for number in progress.each("Playing at random", range(at_random))
        ]
        first = _joined(played)
        torch.manual_seed(seed)
        networks = SacNetworks(
            first.states.shape[1], environment.sizes, self.config.hidden, self.config.blur, waves
        ).to(device)
        nn.init.constant_(networks.temperature["log"], math.log(self.config.temperature))
        networks.temperature.requires_grad_(self.config.tunes_temperature)
        centre, scale = (first.rewards.mean(), first.rewards.std() or 1) if self.config.standardise else (0, 1)
        if self.config.standardise:
            networks.actor.centre.copy_(networks.tensor(first.states.mean(axis=0)))
            networks.actor.scale.copy_(networks.tensor(first.states.std(axis=0).clip(0.05)))
        buffer: list[Tensor] = []
        updates_a_wave = max(1, round(self.config.updates_a_step * size))

        def rows_before(update: int) -> int:
            """Plays what is due by then."""
            while not buffer or len(played) < at_random + (update - 1) // updates_a_wave:
                if buffer:
                    played.append(environment.wave(len(played), _exploring(networks, seed, len(played)), False))
                steps = _joined(played)
                buffer[:] = map(networks.tensor, steps._replace(rewards=(steps.rewards - centre) / scale))
            return len(buffer[0])

        def loss(online: SacNetworks, target: SacNetworks, rows: Tensor) -> Tensor:
            total, shown = self._loss(online, target, buffer, rows)
            online.sums[len(played) - 1] += shown
            return total

        updates, faster = (
            updates_a_wave * (waves - at_random + 1),
            self.config.critic_learning_rate / self.config.learning_rate,
        )
        schedule = loop.Schedule(
            updates,
            self.config.batch,
            lambda _: self.config.learning_rate,
            self.config.weight_decay,
            self.config.target_rate,
            [updates],
            faster={"critics": faster, "temperature": faster},
            replayable=False,
        )
        loop.optimise("Playing and learning", networks, loss, rows_before, schedule, seed=seed, checkpoint=checkpoint)
        rows_before(updates)
        return networks, _curves(networks.sums.cpu().numpy(), played)

    def _loss(
        self, online: SacNetworks, target: SacNetworks, buffer: Sequence[Tensor], rows: Tensor
    ) -> tuple[Tensor, Tensor]:
        """All three losses in one: what must not learn from a term is held fixed in it."""
        states, actions, rewards, ends = (column[rows] for column in buffer)
        actor, log_temperature = online.actor, online.temperature["log"]
        temperature = log_temperature.detach().exp()
        with torch.no_grad():
            after = buffer[0][(rows + 1) % len(buffer[0])]
            following, log_density = actor(after, torch.randn_like(actions))
            future = target.critics(actor.seen(after), following).amin(-1) - temperature * log_density
            goals = rewards + self.config.discount * (1 - ends) * future
        values = online.critics(actor.seen(states), actions)
        critic_losses = (values - goals[:, None]).square().mean(0)
        chosen, log_density = actor(states, torch.randn_like(actions))
        fixed = {name: weights.detach() for name, weights in online.critics.named_parameters()}
        worth = functional_call(online.critics, fixed, (actor.seen(states), chosen)).amin(-1)
        actor_loss = (temperature * log_density - worth).mean()
        tuning = -log_temperature.exp() * (log_density.detach().mean() + self.config.entropy * online.dimensions)
        shown = [torch.ones_like(actor_loss), actor_loss, critic_losses[0], values[:, 0].mean(), temperature]
        return critic_losses.sum() + actor_loss + tuning, torch.stack(shown).detach()


def intervals(actions: np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Return which of its dimension's equal intervals each number falls in: [state, dimension]."""
    return np.minimum(((actions + 1) / 2 * sizes).astype(int), np.array(sizes) - 1)


def _random(environment: Environment, seed: int, wave: int) -> Acting:
    rng = np.random.default_rng([seed, wave])
    return lambda states: rng.uniform(-1, 1, (len(states), len(environment.sizes)))


def _exploring(networks: SacNetworks, seed: int, wave: int) -> Acting:
    rng = np.random.default_rng([seed, wave])
    return lambda states: networks.act(states, rng.standard_normal((len(states), networks.dimensions)))


def _joined(played: Sequence[Steps]) -> Steps:
    return Steps(*map(np.concatenate, zip(*played, strict=True)))


def _curves(sums: np.ndarray, played: Sequence[Steps]) -> dict[str, list[tuple[int, float]]]:
    steps = np.cumsum([len(wave.rewards) for wave in played]).tolist()
    curves = {
        "reward": [(step, round(float(wave.rewards.mean()), 5)) for step, wave in zip(steps, played, strict=True)]
    }
    for column, name in enumerate(CURVES, start=1):
        curves[name] = [
            (step, round(float(row[column] / row[0]), 5)) for step, row in zip(steps, sums, strict=True) if row[0]
        ]
    return curves
