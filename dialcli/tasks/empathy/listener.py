"""An agent whose planner chooses prompts, and the plain policies that it is compared with."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from dialcli.dialogue import Move, Plan, State
from dialcli.files import digest
from dialcli.methods.parl.affect import Affect, heard_in, likeliest
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.prompt_actions import Prompts


class Policy(Protocol):
    """A policy chooses the prompt under which a listener replies."""

    @property
    def prompts(self) -> Prompts:
        """Return the prompts that the policy chooses among."""

    def plans(self, states: Sequence[State]) -> list[Plan]:
        """Return a plan for each state, whose act names the chosen prompt."""


class Replying(Protocol):
    """This is a backbone, or what stands in its place: it writes a listener's replies."""

    @property
    def key(self) -> str:
        """Return a digest of what shapes the replies, under which they are stored."""

    def replies(self, states: Sequence[State], acts: Sequence[str]) -> list[str]:
        """Return a reply to each state, given the act that was chosen for it."""


@dataclass(frozen=True)
class Fixed:
    """This policy always chooses the same prompt."""

    prompts: Prompts
    act: str

    def plans(self, states: Sequence[State]) -> list[Plan]:
        """Return the one act for every state, with no appraisal."""
        return [Plan(None, self.act)] * len(states)


@dataclass(frozen=True)
class AtRandom:
    """This policy chooses among the prompts uniformly at random."""

    prompts: Prompts
    seed: int

    def plans(self, states: Sequence[State]) -> list[Plan]:
        """Draw an act for each state. The same state and seed always give the same one."""
        return [Plan(None, random.Random(digest(state, self.seed)).choice(list(self.prompts.acts))) for state in states]


@dataclass(frozen=True)
class ByMood:
    """This policy chooses the prompt that the speaker's mood calls for, by fixed rules."""

    prompts: Prompts
    affect: Affect

    def plans(self, states: Sequence[State]) -> list[Plan]:
        """Return the speaker's likeliest mood in each state as the appraisal, with the act that it calls for."""
        moods = likeliest(self.affect.moods(list(map(heard_in, states))))
        return [Plan(mood, self.prompts.called_for(mood)) for mood in moods]


@dataclass(frozen=True)
class Listener:
    """A listener replies through its backbone, under the prompt that its policy chooses."""

    task: EmpathyTask
    policy: Policy
    backbone: Replying

    def respond(self, state: State) -> Move:
        """Reply under the chosen prompt, or with the task's fixed words of care if the speaker shows distress."""
        care = self.task.care
        if re.search(care.pattern, heard_in(state)[0], re.IGNORECASE):
            return Move(care.reply, heard="distress")
        [plan] = self.policy.plans([state])
        [text] = self.backbone.replies([state], [plan.act])
        chosen = self.policy.prompts.acts[plan.act]
        return Move(text, plan.act, plan.appraisal, q_values=plan.q_values, behaviours=chosen)
