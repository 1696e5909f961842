"""Counsel who answers from what the first advocate really said. The agent never sees this memory."""

from collections.abc import Sequence

import numpy as np

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Sample, Sampling
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.segmentation import Topic
from dialcli.data.prompts import fitted_prompt, question_of
from dialcli.dialogue import Dialogue, State
from dialcli.taskspec.task import Task

_SAMPLING = Sampling(max_tokens=64, temperature=0.6)
_OPENING_WORDS = 90
_ANSWER_WORDS = 60
_FEWEST_WORDS = 12
_TOPICS_RECALLED = 3
_SENTENCES = 2


class CounselSimulator:
    """Simulated counsel answers from the first advocate's real turns. With no model it reads out the nearest one."""

    def __init__(
        self, dialogue: Dialogue, found: Sequence[Topic], task: Task, embedder: Embedder, model: LanguageModel | None
    ) -> None:
        self._task, self._embedder, self._model = task, embedder, model
        first = next(turn for turn in dialogue.turns if turn.role == "partner")
        said = {
            number: _first_sentences(task.plain(turn.text), _ANSWER_WORDS)
            for number, turn in enumerate(dialogue.turns)
            if (turn.role, turn.speaker) == (first.role, first.speaker)
        }
        answers = {number: text for number, text in said.items() if len(text.split()) >= _FEWEST_WORDS} or said
        self.opening = _first_sentences(task.plain(dialogue.turns[min(answers)].text), _OPENING_WORDS)
        memory = [(topic.vector, [answers[at] for at in topic.turns if at in answers]) for topic in found]
        self._memory = [(vector, texts) for vector, texts in memory if texts]
        self._vectors = embedder.embed(answers.values())

    def answer(self, state: State, seed: int) -> str:
        """Answer the last question in the model's words, with the nearest real answer as its notes and its fallback."""
        notes = self._recall(state.agent_texts)
        if self._model is None:
            return notes
        words = self._task.partner
        # Shown its own last answer, a small model gives it again.
        in_view = State(question_of(state.context), state.history[-1:])
        messages = fitted_prompt(
            in_view, self._task, self._model, system=words.system, request=f"{words.notes} {notes}\n\n{words.request}"
        )
        [reply] = self._model.complete(
            messages,
            [Sample.seeded_by(state, seed, opener=words.opener)],
            _SAMPLING,
            finished=lambda text: "\n" in text or len(speech.sentences(text)) > _SENTENCES,
        )
        return speech.whole_sentences(reply) or notes

    def _recall(self, asked: Sequence[str]) -> str:
        """The answer nearest to the last question, from the nearest topics, that no earlier question has drawn."""
        used: list[str] = []
        for question in self._embedder.embed(asked).of(asked):
            nearest = np.argsort([-vector @ question for vector, _ in self._memory])[:_TOPICS_RECALLED]
            texts = [text for at in nearest for text in self._memory[at][1]]
            stale = [text in used or text in self.opening for text in texts]
            used.append(texts[int(np.argmax(self._vectors.of(texts) @ question - stale))])
        return used[-1]


def _first_sentences(text: str, length: int) -> str:
    start = speech.opening(text, length)
    return speech.finished_sentences(start) or start
