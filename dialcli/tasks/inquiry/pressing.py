"""Goes back to a question that was dodged, or names a contradiction."""

import re
from dataclasses import dataclass
from functools import cache

from dialcli import speech
from dialcli.dialogue import Move, State
from dialcli.tasks.inquiry.answer_classifier import AnswerClassifier, Heard
from dialcli.taskspec.inquiry import InquiryTask

_QUOTED_WORDS = 40
_REPEATED_WORDS = 70
_TURNS_REMEMBERED = 5
_RELUCTANCE = 8
_NEEDS_ITS_QUESTION = re.compile(r"^(?:It|That|They|This|Neither|Both)\b|\b(?:that|it|so|this)\.$")
_CONNECTIVE = re.compile(r"^(?:But|So|Well,|Then|And) ")


@dataclass(frozen=True)
class Presser:
    """A presser finds the fault in an answer, and words the turn that presses on it.

    A state holds only text, so earlier presses are recognised by their wording.
    """

    task: InquiryTask
    classifier: AnswerClassifier

    def hear(self, state: State, doubt: float | None = None) -> Heard | None:
        """Return what is wrong with the partner's last turn, or None if nothing is or it was no answer."""
        asked = self._asked(state)
        answered = next((turn for turn in reversed(state.history) if turn.role == "agent"), None)
        if answered is None or answered is state.history[-1] or not self.task.is_action(answered):
            return None
        named = [parts for parts in map(self._parts, asked) if "earlier" in parts]
        # Once a contradiction is named, whichever side the partner takes is no new one.
        settled = {parts[side] for parts in named for side in ("earlier", "now")}
        resolving = "earlier" in self._parts(asked[-1])
        # A bench that cries contradiction at every turn is not believed.
        lately = sum("earlier" in self._parts(text) for text in asked[-_TURNS_REMEMBERED:])
        question = self._question(asked[-1])

        def passed_over(said: str) -> bool:
            return resolving or _quotable(said) in settled or bool(doubt and _NEEDS_ITS_QUESTION.search(said))

        return self.classifier.hear(state, question, passed_over, _RELUCTANCE**lately * (doubt or 1))

    def press(self, state: State, heard: Heard, most: int | None = None) -> Move | None:
        """Return the move that puts the question again, or names the contradiction.

        Return None once the same question has been pressed often enough, or `most` times.
        """
        asked, rules = self._asked(state), self.task.pressing
        latest = asked[-(most or rules.most_in_a_row) :]
        if heard.fault != "contradiction" and all("question" in self._parts(text) for text in latest):
            return None
        manner = getattr(rules, heard.fault)
        pressed = sum(bool(self._parts(text)) for text in asked)
        question = _capitalised(_CONNECTIVE.sub("", self._question(asked[-1])))
        forms = manner.turns if heard.fault == "contradiction" or "?" in question else rules.unmet
        text = forms[pressed % len(forms)].format(
            question=question, earlier=_quotable(heard.earlier), now=_quotable(heard.now)
        )
        return Move(text, manner.act, manner.appraisal, pressing=True, heard=heard.fault)

    def _asked(self, state: State) -> list[str]:
        return [turn.text for turn in state.history if self.task.is_action(turn)]

    def _question(self, text: str) -> str:
        """What was asked, without our own lead-in; of a long speech, its end."""
        if parts := self._parts(text):
            return parts.get("question", text)
        said = speech.sentences(self.task.plain(text.removeprefix(self.task.pressing.moving_on)))
        while len(said) > 1 and len(" ".join(said).split()) > _REPEATED_WORDS:
            del said[0]
        return " ".join(said)

    def _parts(self, text: str) -> dict[str, str]:
        """What was filled into a pressing turn; nothing for any other turn."""
        rules = self.task.pressing
        forms = map(_pattern, (*rules.evasive.turns, *rules.off_topic.turns, *rules.contradiction.turns, *rules.unmet))
        parts = next((match.groupdict() for form in forms if (match := form.fullmatch(text))), {})
        # The question that was put again may itself have named a contradiction.
        return self._parts(parts["question"]) | parts if "question" in parts else parts


@cache
def _pattern(form: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>.+)", re.escape(form)), re.DOTALL)


def _quotable(sentence: str) -> str:
    quoted = _capitalised(speech.abridged(sentence, _QUOTED_WORDS).replace('"', "'"))
    return quoted if speech.is_finished(quoted) else f"{quoted}."


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
