"""An act of the agent, with the reply that it got."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from dialcli import speech
from dialcli.dialogue import Dialogue, Label, State
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.workspace.labels import ByTurn

_INTERRUPTED_WORDS = 3


@dataclass(frozen=True)
class Exchange:
    """An exchange is an act of the agent with its label and the partner's reply."""

    dialogue: Dialogue
    start: int
    """The turn at which the agent began."""
    last_act: int
    replied_at: int
    reply: str
    label: Label
    previous: Label | None
    """Of the agent's last turn before `start`."""

    @property
    def state(self) -> State:
        """Return the state before the agent began."""
        return self.dialogue.state_before(self.start)


def exchanges(dialogue: Dialogue, labels: ByTurn, task: InquiryTask, *, whole: bool) -> Iterator[Exchange]:
    """Yield each act with the partner's next turn.

    A `whole` exchange runs on while the partner gets no word in, and its reply runs on across interjections.
    """
    turns = dialogue.turns
    acts = {at for at, label in labels.items() if label.act in task.repertoire.acts and task.is_action(turns[at])}
    start = latest = None
    for number in range(len(turns) - 1):
        if number in acts:
            start, latest = start if whole and start is not None else number, number
        elif turns[number].role != "agent":
            continue
        elif not (whole and speech.is_cut_off(turns[number].text)):
            start = None
        if start is None or latest is None or turns[number + 1].role != "partner":
            continue
        pieces = _pieces_of_reply(dialogue, number + 1, acts) if whole else [number + 1]
        reply = " ".join(turns[at].text for at in pieces)
        if not (whole and _is_interrupted(reply)):
            previous = next((labels[at] for at in reversed(range(start)) if at in labels), None)
            # An answer's label is kept with the agent's turn before it.
            answered = next(
                (at - 1 for at in pieces if at - 1 in labels and not _is_interrupted(turns[at].text)), number
            )
            label = replace(labels[latest], answer=labels[answered].answer)
            yield Exchange(dialogue, start, latest, number + 1, reply, label, previous)
            start = None


def _pieces_of_reply(dialogue: Dialogue, first: int, acts: set[int]) -> list[int]:
    turns, pieces = dialogue.turns, [first]
    for number in range(first + 1, len(turns)):
        if number in acts or not speech.is_cut_off(turns[pieces[-1]].text):
            break
        if (turns[number].role, turns[number].speaker) == ("partner", turns[first].speaker):
            pieces.append(number)
    return pieces


def _is_interrupted(reply: str) -> bool:
    return speech.is_cut_off(reply) and len(speech.fluent(reply).split()) <= _INTERRUPTED_WORDS
