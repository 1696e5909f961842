"""Runs the agent's side where it needs no agenda and no panel: a game, or an everyday conversation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dialcli.dialogue import Agent, Move, Turn
from dialcli.games import match_of
from dialcli.rehearsal.record import Entry, Setup, state_of
from dialcli.tasks import Task


@dataclass(frozen=True)
class DirectHost:
    setup: Setup
    task: Task
    agent: Agent

    def respond(self, turns: Sequence[Entry]) -> tuple[Entry, Entry]:
        state, match = state_of(self.setup.matter, turns), match_of(self.task)
        if self.task.own_acts:
            # In the transcripts, too, the agent spoke first.
            state = replace(state, history=(Turn("agent", self.task.moot.invitation), *state.history))
        over = match and match.is_over(state)
        move = Move(self.task.moot.closing) if over else self.agent.respond(state)
        return turns[-1], Entry("agent", move.text, speaker=self.task.roles["other" if over else "agent"], move=move)
