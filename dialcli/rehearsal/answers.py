"""What in an answer is worth a second look."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dialcli import speech
from dialcli.rehearsal.record import Entry
from dialcli.taskspec.moot import Signs, sign
from dialcli.taskspec.task import Task

_WORDS_A_SECOND = 2.5
_SAYS_ON_WHAT = 10
_FAULTS = {"evasive": "The bench did not hear an answer.", "off_topic": "The bench heard another subject."}


@dataclass(frozen=True)
class Remark:
    """A remark points to words of an answer that are worth a second look, and says why."""

    note: str
    words: str
    """The part of the answer that it is about."""
    reply: Entry | None = None


@dataclass(frozen=True)
class Answer:
    """An answer is one of counsel's turns, with the question before it and the bench's reply, if there is one."""

    question: Entry
    entry: Entry
    reply: Entry | None
    task: Task

    @property
    def concession(self) -> Remark | None:
        """Return a remark if the wording or the classifier suggests that the answer gives something up."""
        signs = self.task.moot.signs
        if said := conceded_in(self._sentences, signs):
            return Remark("These words may give something up.", said)
        if sign(signs.seeks_concession).search(self.question.text) and sign(signs.affirming).match(self._first_words):
            return Remark("You said yes to a question that sought a concession.", self._start)
        if self.entry.label == "concession" and not sign(signs.denying).match(self._first_words):
            return Remark("The classifier read this as a concession.", self._start)
        return None

    @property
    def dodge(self) -> Remark | None:
        """Return a remark if the bench heard an evasion or another subject, or the classifier read it as evasive."""
        if self._heard in _FAULTS:
            return Remark(_FAULTS[self._heard], self._start)
        return Remark("The classifier read this as evasive.", self._start) if self.entry.label == "evasive" else None

    @property
    def contradiction(self) -> Remark | None:
        """Return a remark, with the bench's reply, if the bench heard a contradiction."""
        note = "The bench heard two of your sentences as being at odds."
        return Remark(note, self._start, self.reply) if self._heard == "contradiction" else None

    @property
    def length(self) -> Remark | None:
        """Return a remark if the answer is over the task's length in words, or was cut off."""
        words = len(self.entry.text.split())
        if words <= self.task.moot.long_answer and not self.entry.cut_off:
            return None
        note = f"{words} words, about {words / _WORDS_A_SECOND:.0f} seconds aloud."
        if self.entry.cut_off:
            note += " The bench cut in."
        return Remark(note, speech.abridged(self.entry.text, 60))

    @property
    def late_start(self) -> Remark | None:
        """Return a remark if the answer begins with a preamble, or without the yes or no that was called for."""
        if sign(self.task.moot.signs.stalling).match(self._first_words):
            return Remark("It began with a preamble.", self._sentences[0])
        return Remark("The question called for a yes or a no.", self._sentences[0]) if self.lacks_yes_or_no else None

    @property
    def lacks_yes_or_no(self) -> bool:
        """Tell whether the question called for a yes or a no, and the answer's first sentence gives neither."""
        signs, asked = self.task.moot.signs, speech.sentences(self.question.text)[-1]
        return bool(sign(signs.yes_or_no).search(asked)) and not sign(signs.answering).search(self._first_words)

    @property
    def _heard(self) -> str | None:
        return self.reply.move.heard if self.reply and self.reply.move else None

    @property
    def _sentences(self) -> list[str]:
        return speech.sentences(" ".join(self.entry.text.split()))

    @property
    def _first_words(self) -> str:
        bare = self.task.unaddressed(_plain(self.entry.text))
        return speech.sentences(sign(self.task.moot.signs.courtesy).sub("", bare))[0]

    @property
    def _start(self) -> str:
        return speech.abridged(" ".join(self._sentences[:2]), 60)


def conceded_in(sentences: Sequence[str], signs: Signs, *, outright: bool = False) -> str | None:
    """Return the first sentence that concedes, if any; a short one comes with the next, which says on what.

    With `outright`, mere agreement does not count.
    """
    giving = sign(signs.conceding if outright else f"{signs.conceding}|{signs.agreeing}")
    for number, sentence in enumerate(sentences):
        marked, found = giving.subn("<>", _plain(sentence), count=1)
        if found and not sign(signs.retracting).search(marked):
            return " ".join(sentences[number : number + 1 + (len(sentence.split()) < _SAYS_ON_WHAT)])
    return None


def answers(turns: Sequence[Entry], task: Task) -> Iterator[Answer]:
    """Yield each of counsel's answers. The opening answers no question, and is left out."""
    for number in range(2, len(turns), 2):
        yield Answer(turns[number - 1], turns[number], next(iter(turns[number + 1 :]), None), task)


def _plain(text: str) -> str:
    return text.replace("\u2019", "'")
