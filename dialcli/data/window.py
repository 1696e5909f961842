"""The part of a state that rankers look at."""

from dataclasses import dataclass

from dialcli.dialogue import State
from dialcli.taskspec.task import Task

TURNS_A_SIDE = 3
"""Distractors come from further away than this, so none can be recognised as already said."""


@dataclass(frozen=True)
class Window:
    """A window holds the last turns of each side as plain text, newest first, padded with empty strings."""

    context: str
    partner: tuple[str, ...]
    agent: tuple[str, ...]
    agent_spoke_last: bool
    after_procedure: bool

    @property
    def turns(self) -> tuple[str, ...]:
        """Return the partner's and the agent's turns in alternation, newest first."""
        return tuple(text for pair in zip(self.partner, self.agent, strict=True) for text in pair)

    @property
    def last(self) -> str:
        """Return the newest turn, whichever side said it."""
        return self.agent[0] if self.agent_spoke_last else self.partner[0]


def window(state: State, task: Task) -> Window:
    """Return the window of a state. It skips the agent's turns that are no moves, and counts others as the partner."""
    sides: dict[bool, list[str]] = {True: [], False: []}
    agent_spoke_last = after_procedure = False
    for turn in reversed(state.history):
        by_agent, newest = turn.role == "agent", not any(sides.values())
        if by_agent and not task.is_action(turn):
            after_procedure |= newest
            continue
        if len(sides[by_agent]) == TURNS_A_SIDE:
            break
        agent_spoke_last |= by_agent and newest
        sides[by_agent].append(task.plain(turn.text))
    partner, agent = ((*sides[side], *[""] * TURNS_A_SIDE)[:TURNS_A_SIDE] for side in (False, True))
    return Window(state.context, partner, agent, agent_spoke_last, after_procedure)
