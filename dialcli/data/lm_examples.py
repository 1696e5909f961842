"""The real turns that a language model is fine-tuned on, or shown."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from dialcli import speech
from dialcli.data.decisions import Decision, decisions
from dialcli.dialogue import Dialogue
from dialcli.files import digest
from dialcli.taskspec.task import Task

MOST_WORDS = 60
_TURNS_A_ROUND = 8


def whole_turns(dialogue: Dialogue, task: Task, most_words: int = MOST_WORDS) -> list[Decision]:
    """Return the agent's moves that are not cut off, do not cut in, and have at most `most_words` words.

    A model that learns from fragments and speeches writes fragments and speeches.
    """
    return [
        each
        for each in decisions(dialogue, task)
        if not speech.is_cut_off(each.text) and not speech.cuts_in(each.text)
        if 0 < len(task.plain(each.text).split()) <= most_words
    ]


def drawn(
    dialogues: Iterable[Dialogue], turns_of: Callable[[Dialogue], Sequence[Decision]], count: int, seed: int = 0
) -> list[Decision]:
    """Draw up to `count` turns, shuffled.

    A few come from each of as many dialogues as that takes, so that the other dialogues need no reward.
    """

    def in_rounds() -> Iterator[Decision]:
        ordered = sorted(dialogues, key=lambda each: digest(each.id, seed))
        waiting: Iterable[list[Decision]] = (_shuffled(turns_of(each), seed) for each in ordered)
        while waiting:
            rest = []
            for turns in waiting:
                yield from turns[:_TURNS_A_ROUND]
                if len(turns) > _TURNS_A_ROUND:
                    rest.append(turns[_TURNS_A_ROUND:])
            waiting = rest

    return _shuffled(islice(in_rounds(), count), seed + 1)


def _shuffled(turns: Iterable[Decision], seed: int) -> list[Decision]:
    return sorted(turns, key=lambda each: digest(each.key, seed))
