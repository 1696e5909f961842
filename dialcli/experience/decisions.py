"""The moments at which the agent acted."""

from collections.abc import Iterable
from dataclasses import dataclass

from dialcli import speech
from dialcli.dialogue import Dialogue, State
from dialcli.errors import DialError
from dialcli.tasks import Task


@dataclass(frozen=True)
class Decision:
    dialogue: Dialogue
    turn: int

    @property
    def state(self) -> State:
        return self.dialogue.state_before(self.turn)

    @property
    def text(self) -> str:
        return self.dialogue.turns[self.turn].text

    @property
    def key(self) -> tuple[str, int]:
        return self.dialogue.id, self.turn

    @property
    def interrupted(self) -> bool:
        """Whether a dash marks the turn's edges, or the end of the one before."""
        before = self.dialogue.turns[self.turn - 1].text if self.turn else ""
        return speech.is_cut_off(before) or speech.cuts_in(self.text) or speech.is_cut_off(self.text)


def decisions(dialogue: Dialogue, task: Task) -> list[Decision]:
    return [Decision(dialogue, number) for number, turn in enumerate(dialogue.turns) if task.is_action(turn)]


def episodes_of(dialogues: Iterable[Dialogue], task: Task) -> list[list[Decision]]:
    """To be trained on."""
    if not (episodes := [episode for dialogue in dialogues if (episode := decisions(dialogue, task))]):
        raise DialError(
            "The training dialogues hold no turn by the agent that counts as a move. Check the roles in "
            "`dialcli export`, and the `actions` of the task: in an interview only questions and requests count."
        )
    return episodes
