"""The moments at which the agent acted."""

from collections.abc import Iterable
from dataclasses import dataclass

from dialcli import speech
from dialcli.dialogue import Dialogue, State
from dialcli.errors import DialError
from dialcli.taskspec.task import Task


@dataclass(frozen=True)
class Decision:
    """A decision is one turn of a logged dialogue in which the agent made a move."""

    dialogue: Dialogue
    turn: int

    @property
    def state(self) -> State:
        """Return the context and the history before this turn."""
        return self.dialogue.state_before(self.turn)

    @property
    def text(self) -> str:
        """Return what the agent really said."""
        return self.dialogue.turns[self.turn].text

    @property
    def key(self) -> tuple[str, int]:
        """Return the dialogue's id and the turn's number, which identify the decision within a corpus."""
        return self.dialogue.id, self.turn

    @property
    def interrupted(self) -> bool:
        """Tell whether a dash marks the turn's edges, or the end of the one before."""
        before = self.dialogue.turns[self.turn - 1].text if self.turn else ""
        return speech.is_cut_off(before) or speech.cuts_in(self.text) or speech.is_cut_off(self.text)


def decisions(dialogue: Dialogue, task: Task) -> list[Decision]:
    """Return a decision for each turn of the agent that the task counts as a move."""
    return [Decision(dialogue, number) for number, turn in enumerate(dialogue.turns) if task.is_action(turn)]


def episodes_of(dialogues: Iterable[Dialogue], task: Task) -> list[list[Decision]]:
    """Return the decisions of each training dialogue that has any, or raise if none has."""
    if not (episodes := [episode for dialogue in dialogues if (episode := decisions(dialogue, task))]):
        raise DialError(
            "The training dialogues hold no turn by the agent that counts as a move. Check the roles in "
            "`dialcli export`, and the `actions` of the task: in an interview only questions and requests count."
        )
    return episodes
