"""Finds what is broken in a candidate turn."""

import re
from collections.abc import Sequence

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from dialcli import speech
from dialcli.data.features.embeddings import Vectors
from dialcli.data.prompts import question_of
from dialcli.dialogue import State
from dialcli.tasks.inquiry.drafting import Intent
from dialcli.taskspec.inquiry import InquiryTask

_RUN = 3
_COPIED = 0.6
_SAME_MEANING = 0.88
_FEWEST_OWN_WORDS = 3
_NAME = re.compile(r"(?:[\w,;)] |[(\u2014])['\"\u201c\u2018]?(?=([A-Z](?:'[A-Z])?[A-Za-z]+))")


class CandidateGuards:
    """The guards check the candidates of one state for broken form, copying and invention."""

    def __init__(self, state: State, task: InquiryTask, intent: Intent) -> None:
        self._task = task
        self._out_of_role = re.compile("|".join(task.guards.out_of_role), re.IGNORECASE)
        self._asked = state.agent_texts
        self._question = question_of(state.context)
        self._answers = [turn.text for turn in state.history if turn.role != "agent"][-2:]
        self._examples = intent.examples
        self._states_facts = intent.act is not None and task.repertoire.acts[intent.act].states_facts
        self._citing = re.compile("|".join(task.guards.citing))
        known = [state.context, intent.point or "", *(turn.text for turn in state.history)]
        self._said = " ".join(speech.words(" ".join(known)))
        self._material = _stems(self._said)
        # A small model carries an example's subject into the case at hand.
        shown = _stems(" ".join(set(speech.words(" ".join(self._examples))) - ENGLISH_STOP_WORDS))
        self._foreign = {word for word in shown - self._material if len(word) > 4}
        self._common = _stems(f"{task.guards.common_names} {task.guards.givens}")

    @property
    def texts(self) -> list[str]:
        """Return the texts that `fault` needs embedded, beside the candidate."""
        return [self._question, *self._asked]

    def fault(self, text: str, opener: str, vectors: Vectors) -> str | None:
        """Say what is wrong with a candidate, by the first check that it fails, or return None."""
        own = speech.words(text.removeprefix(opener))
        [meaning] = vectors.of([text])
        if self._out_of_role.search(text):
            return "out of role"
        if not speech.is_finished(text) or len(own) < _FEWEST_OWN_WORDS:
            return "cut off"
        if len(set(runs := _runs(own))) < 0.8 * len(runs):
            return "loops"
        if any(_copied(own, answer) for answer in self._answers):
            return "echoes the answer"
        if _copied(own, self._question) or meaning @ vectors.of([self._question])[0] > _SAME_MEANING:
            return "echoes the question presented"
        if (
            any(_copied(own, asked) for asked in self._asked)
            or (vectors.of(self._asked) @ meaning > _SAME_MEANING).any()
        ):
            return "repeats an earlier question"
        if any(_copied(own, example) for example in self._examples) or self._foreign & _stems(" ".join(own)):
            return "copies an example"
        if presumed := self.presumed(text):
            return f"speaks of what was not said: {presumed}"
        if unknown := self.unknown_authority(text):
            return f"cites what is not in the case: {unknown}"
        if self._states_facts and len({word for word in _stems(" ".join(own)) - self._material if len(word) > 4}) > 1:
            return "states facts that are not in the case"
        return None

    def presumed(self, text: str) -> str | None:
        """Return the first phrase that presumes what nobody has mentioned, such as "your operation", or None."""
        for found in re.finditer(self._task.guards.presuming, text, re.IGNORECASE):
            words = found[found.lastindex or 0]
            if not (_stems(words) & self._common or _stems(words.partition(" ")[0]) <= self._material):
                return found[0]
        return None

    def unknown_authority(self, text: str) -> str | None:
        """Return the first authority that is not in the case, or None. Any name counts, as a precedent may have one."""
        for cited in self._task.cited(text):
            # "Fourth Circuit" and "First Amendment" do not add up to "Fourth Amendment".
            if not {"v", "versus"} & set(words := speech.words(cited)) and " ".join(words[-2:]) not in self._said:
                return cited
        for cited in [*_NAME.findall(text), *(match[0] for match in self._citing.finditer(text))]:
            if not _stems(cited) <= self._material | self._common:
                return cited
        return None


def _stems(text: str) -> set[str]:
    return {word.removesuffix("'s").removesuffix("s") for word in speech.words(text)}


def _runs(words: Sequence[str]) -> list[tuple[str, ...]]:
    return [tuple(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1)]


def _copied(words: Sequence[str], source: str) -> bool:
    runs, there = _runs(words), set(_runs(speech.words(speech.fluent(source))))
    return sum(run in there for run in runs) > _COPIED * len(runs)
