"""PARL's environment, and its replay buffer: each wave of conversations is stored as soon as it ends."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from dialcli import progress
from dialcli.dialogue import State
from dialcli.files import digest
from dialcli.methods.parl.backbone import Backbone
from dialcli.methods.parl.policy import Observer, acts_of
from dialcli.methods.parl.reward import Reward, rewards
from dialcli.methods.parl.sac import Acting, Environment, Steps
from dialcli.methods.parl.user_simulator import TURNS, UserSimulator, episodes, steps_of
from dialcli.workspace import Workspace
from dialcli.workspace.origins import Sources, of_buffers


@dataclass(frozen=True)
class Episode:
    """An episode is stored as its words and actions, so that it serves any view and any reward."""

    ended: State
    actions: list[list[float]]


@dataclass
class ParlEnvironment:
    """The environment rolls out waves of conversations with the simulated user, or reads them from the buffer."""

    settings_key: str
    """A digest of all that shapes the policy as it learns. Waves of random actions are shared by all."""
    borrowed: str | None
    """Another run's buffer, whose waves are used as far as they go."""
    backbone: Backbone
    user: UserSimulator
    openings: Sequence[State]
    conversations: int
    observe: Observer
    reward: Reward
    workspace: Workspace
    sources: Sources
    generated: int = field(default=0, init=False)
    """Steps that were not in the buffer."""
    _random_waves: int = field(default=0, init=False)

    @cached_property
    def key(self) -> str:
        """Return a digest of all that shapes a wave but the policy. Waves of random actions are stored under it."""
        return digest(self.backbone.key, self.user.key, self.openings, self.conversations)

    @cached_property
    def buffer(self) -> str:
        """Return the key of this training's replay buffer, which holds the waves that its policy played."""
        return digest(self.key, self.settings_key, self.borrowed)

    @property
    def environment(self) -> Environment:
        """Return the environment in the form that Soft Actor-Critic takes."""
        return Environment(self.backbone.prompts.sizes, self.conversations * TURNS, self._wave)

    def _wave(self, number: int, act: Acting, at_random: bool) -> Steps:
        with progress.quiet():
            played = self._episodes(number, act, at_random)
            states, replies = zip(*(step for each in played for step in steps_of(each.ended)), strict=True)
            earned = rewards(self.observe.dyme, states, replies)[self.reward]
            actions = np.concatenate([each.actions for each in played])
            return Steps(self.observe(states), actions, earned, np.arange(len(states)) % TURNS == TURNS - 1)

    def _episodes(self, number: int, act: Acting, at_random: bool) -> list[Episode]:
        play = partial(self._play, number, act)
        if at_random:
            self._random_waves = number + 1
            return self.workspace.outputs(self.sources).remembered("replay", (self.key, number), list[Episode], play)
        # With few steps fewer waves are random, and the policy that plays this one is another.
        place, own = (
            (self.key, self._random_waves, number),
            self.workspace.outputs(self.sources | of_buffers(self.buffer)),
        )
        lent = own.get("replay", (self.borrowed, place), list[Episode]) if self.borrowed else None
        return own.remembered("replay", (self.buffer, place), list[Episode], lambda: lent or play())

    def _play(self, number: int, act: Acting) -> list[Episode]:
        actions = []

        def reply(states: Sequence[State]) -> list[str]:
            actions.append(act(self.observe(states)))
            return self.backbone.replies(states, acts_of(actions[-1], self.backbone.prompts))

        openings = random.Random(digest(self.key, number)).choices(self.openings, k=self.conversations)
        ended = episodes(openings, reply, self.user.answers)
        self.generated += len(ended) * TURNS
        return list(map(Episode, ended, np.stack(actions, axis=1).tolist()))
