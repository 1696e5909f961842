"""Policies that choose prompts reply to held-out conversations, real or simulated. Every turn is stored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dialcli.dialogue import Dialogue, Plan, State
from dialcli.methods.parl.user_simulator import TURNS, UserSimulator, episodes, opening, real_replies, steps_of
from dialcli.tasks.empathy.listener import Listener
from dialcli.workspace.caches import OutputStore


@dataclass(frozen=True)
class Reply:
    """A reply holds what a listener planned and said in one state of a dialogue."""

    dialogue: Dialogue
    state: State
    plan: Plan
    text: str
    real: str | None = None
    """What the real listener said there."""


@dataclass(frozen=True)
class Rollouts:
    """Roll-outs collect a listener's replies, to real conversations or to the simulated user, and store each turn."""

    user: UserSimulator
    outputs: OutputStore
    rounds: int
    """With the simulated user; 0 for the real conversations."""

    def replies(self, agent: Listener, dialogues: Sequence[Dialogue]) -> list[Reply]:
        """Return the listener's replies dialogue by dialogue. There are as many for any policy."""
        policy, backbone, plans = agent.policy, agent.backbone, dict[State, Plan]()

        def reply(states: Sequence[State]) -> list[str]:
            plans.update(zip(states, policy.plans(states), strict=True))
            keys = [(backbone.key, plans[state].act) for state in states]
            return self._stored(keys, states, lambda due: backbone.replies(due, [plans[each].act for each in due]))

        if not self.rounds:
            real = real_replies(dialogues, TURNS)
            texts = reply([each.state for each in real])
            return [
                Reply(each.dialogue, each.state, plans[each.state], text, each.text)
                for each, text in zip(real, texts, strict=True)
            ]
        user = self.user
        begun = [(each, state) for each in dialogues if (state := opening(each))]
        ended = episodes(
            [state for _, state in begun],
            reply,
            lambda states: self._stored([user.key] * len(states), states, user.answers),
            self.rounds,
        )
        return [
            Reply(dialogue, state, plans[state], text)
            for (dialogue, _), episode in zip(begun, ended, strict=True)
            for state, text in steps_of(episode)
        ]

    def _stored(
        self, keys: Sequence[object], states: Sequence[State], speak: Callable[[Sequence[State]], list[str]]
    ) -> list[str]:
        shaped_by = list(zip(keys, states, strict=True))
        return self.outputs.remembered_each("message", shaped_by, str, lambda due: speak([states[row] for row in due]))
