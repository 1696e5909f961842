"""Runs the agent's side of a game that is played to an end."""

from collections.abc import Sequence
from dataclasses import dataclass

from dialcli.dialogue import Agent, Move
from dialcli.games.game import Match
from dialcli.rehearsal.record import Entry, Setup, state_of
from dialcli.tasks import Task


@dataclass(frozen=True)
class MatchHost:
    setup: Setup
    task: Task
    match: Match
    agent: Agent

    def respond(self, turns: Sequence[Entry]) -> tuple[Entry, Entry]:
        state = state_of(self.setup.matter, turns)
        over = self.match.is_over(state)
        move = Move(self.task.moot.closing) if over else self.agent.respond(state)
        return turns[-1], Entry("agent", move.text, speaker=self.task.roles["other" if over else "agent"], move=move)
