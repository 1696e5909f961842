"""Speakers that only prompt the language model."""

import re
from dataclasses import dataclass

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Message, Sample, Sampling
from dialcli.data.env import env_of
from dialcli.data.prompts import fitted_prompt, question_of, shrunk
from dialcli.dialogue import Move, State
from dialcli.taskspec.task import Task

_SAMPLING = Sampling(max_tokens=80)
_QUESTION_WORDS = 150
_ENDED_BY_ITSELF = 35
"""Words: a shorter reply was hardly stopped by the limit on tokens."""
_HEADINGS = re.compile(r"^(?:[\w' ]{1,30}: )+")


@dataclass(frozen=True)
class Vanilla:
    """This baseline replies with whatever the language model writes under a plain prompt."""

    task: Task
    model: LanguageModel
    seed: int = 0

    def messages(self, state: State) -> list[Message]:
        """Return the task's `vanilla` prompt for this state, or the environment's own prompt if the task has none."""
        words = self.task.baselines
        if not words.vanilla:
            return env_of(self.task).prompt(state, self.model)
        return fitted_prompt(state, self.task, self.model, system=words.vanilla, request=words.request)

    def respond(self, state: State) -> Move:
        """Return one sampled reply, cut to whole sentences."""
        return Move(said(self.messages(state), state, self.model, self.seed))


class BareLlm(Vanilla):
    """This agent is a language model alone, under the prompt that models are fine-tuned with."""

    def messages(self, state: State) -> list[Message]:
        """Return the environment's prompt for this state, which is the one used in fine-tuning."""
        return env_of(self.task).prompt(state, self.model)

    def respond(self, state: State) -> Move:
        """Return one sampled reply, cut to whole sentences only if the limit on tokens may have stopped it.

        People often end a message with no full stop, and so will a model that has learnt from them.
        """
        line = _line(self.messages(state), state, self.model, self.seed, "")
        return Move(line if len(line.split()) < _ENDED_BY_ITSELF else speech.whole_sentences(line) or line)


@dataclass(frozen=True)
class Rephraser:
    """This baseline only ever asks the question presented, which is the cheapest way to seem relevant."""

    task: Task
    model: LanguageModel
    seed: int = 0

    def respond(self, state: State) -> Move:
        """Return the question presented in the language model's words, whatever has been said."""
        question = question_of(state.context)

        def prompt(words: int) -> list[Message]:
            return [Message("user", f"{self.task.baselines.rephrase}\n\n{speech.opening(question, words)}")]

        # Begun with the question's own first word, or a small model answers it.
        opener = speech.opening(question.removeprefix("(1)").removeprefix("1."), 1)
        return Move(said(shrunk(prompt, _QUESTION_WORDS, self.model), state, self.model, self.seed, opener))


def said(messages: list[Message], state: State, model: LanguageModel, seed: int, opener: str = "") -> str:
    """Sample one reply, seeded by the state, and return its whole sentences, or all of it if it has none."""
    line = _line(messages, state, model, seed, opener)
    return speech.whole_sentences(line) or line


def _line(messages: list[Message], state: State, model: LanguageModel, seed: int, opener: str) -> str:
    sample = Sample.seeded_by(state, seed, opener=opener)
    [reply] = model.complete(messages, [sample], _SAMPLING, finished=lambda text: "?" in text)
    return _HEADINGS.sub("", " ".join(reply.split())).strip('"')
