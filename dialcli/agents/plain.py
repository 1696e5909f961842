"""Speakers that only prompt the language model."""

import re
from dataclasses import dataclass

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Message, Sample, Sampling
from dialcli.dialogue import NO_CUE, Cue, Move, State
from dialcli.experience.prompts import fitted_prompt, question_of, shrunk
from dialcli.files import digest
from dialcli.tasks import Task

_SAMPLING = Sampling(max_tokens=80)
_QUESTION_WORDS = 150
_HEADINGS = re.compile(r"^(?:[\w' ]{1,30}: )+")


@dataclass(frozen=True)
class Vanilla:
    task: Task
    model: LanguageModel
    seed: int = 0

    def respond(self, state: State, cue: Cue = NO_CUE) -> Move:
        words = self.task.baselines
        messages = fitted_prompt(state, self.task, self.model, system=words.vanilla, request=words.request)
        return _said(messages, "", state, self.model, self.seed)


@dataclass(frozen=True)
class Rephraser:
    """Only ever asks the question presented: the cheapest way to seem relevant."""

    task: Task
    model: LanguageModel
    seed: int = 0

    def respond(self, state: State, cue: Cue = NO_CUE) -> Move:
        question = question_of(state.context)

        def prompt(words: int) -> list[Message]:
            return [Message("user", f"{self.task.baselines.rephrase}\n\n{speech.opening(question, words)}")]

        # Begun with the question's own first word, or a small model answers it.
        opener = speech.opening(question.removeprefix("(1)").removeprefix("1."), 1)
        return _said(shrunk(prompt, _QUESTION_WORDS, self.model), opener, state, self.model, self.seed)


def _said(messages: list[Message], opener: str, state: State, model: LanguageModel, seed: int) -> Move:
    sample = Sample(int(digest(state, seed)[:8], 16), opener)
    [reply] = model.complete(messages, [sample], _SAMPLING, finished=lambda text: "?" in text)
    line = _HEADINGS.sub("", " ".join(reply.split())).strip('"')
    return Move(speech.whole_sentences(line) or line)
