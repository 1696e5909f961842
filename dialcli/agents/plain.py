"""Speakers that only prompt the language model."""

from dataclasses import dataclass

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Message, Sample, Sampling
from dialcli.dialogue import Move, State
from dialcli.experience.prompts import fitted_prompt, question_of, shrunk
from dialcli.files import digest
from dialcli.tasks import Task

_SAMPLING = Sampling(max_tokens=80)
_QUESTION_WORDS = 150


@dataclass(frozen=True)
class Vanilla:
    task: Task
    model: LanguageModel
    seed: int = 0

    def respond(self, state: State) -> Move:
        system = self.task.baselines.vanilla
        return _said(fitted_prompt(state, self.task, self.model, system=system), state, self.model, self.seed)


@dataclass(frozen=True)
class Rephraser:
    """Only ever asks the question presented: the cheapest way to seem relevant."""

    task: Task
    model: LanguageModel
    seed: int = 0

    def respond(self, state: State) -> Move:
        def prompt(words: int) -> list[Message]:
            question = speech.opening(question_of(state.context), words)
            return [Message("user", f"{self.task.baselines.rephrase}\n\n{question}")]

        return _said(shrunk(prompt, _QUESTION_WORDS, self.model), state, self.model, self.seed)


def _said(messages: list[Message], state: State, model: LanguageModel, seed: int) -> Move:
    sample = Sample(int(digest(state, seed)[:8], 16))
    [reply] = model.complete(messages, [sample], _SAMPLING, finished=lambda text: "?" in text)
    line = " ".join(reply.split())
    return Move(speech.whole_sentences(line) or line)
