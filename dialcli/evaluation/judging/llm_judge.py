"""A language model as judge. Its verdicts are token probabilities, never parsed text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from dialcli import progress, speech
from dialcli.backends.llm import LanguageModel, Message, side_by_side
from dialcli.data.decisions import Decision
from dialcli.data.prompts import gist, shrunk, transcript
from dialcli.taskspec.task import Task
from dialcli.workspace.caches import OutputStore

_WORDS_A_TOKEN = 0.25
_Item = TypeVar("_Item")
_Verdict = TypeVar("_Verdict")


@dataclass(frozen=True)
class LlmJudge:
    """A judge scores and compares turns on the task's rubrics, and caches every verdict in the workspace."""

    task: Task
    model: LanguageModel
    store: OutputStore

    def each(self, label: str, verdict: Callable[[_Item], _Verdict], items: Sequence[_Item]) -> list[_Verdict]:
        """Return the verdict on each item in order, asking for as many at once as the model takes."""
        given = side_by_side(self.model, verdict, items)
        return [each for _, each in zip(progress.each(label, items), given, strict=True)]

    def can_judge(self, rubric: str, moment: Decision) -> bool:
        """Tell whether the rubric applies here: one that needs a goal does not in a dialogue that has none."""
        return bool(moment.dialogue.goal) or not self.task.judging.rubrics[rubric].needs_goal

    def score(self, rubric: str, moment: Decision, text: str) -> float:
        """Return the turn's expected score, from 1 to 5, under the model's probabilities of the digits."""
        wording = self.task.judging.rubrics[rubric]
        levels = dict(enumerate(wording.levels, start=1))
        scale = "\n".join(f"{number}: {level}" for number, level in levels.items())
        question = f"Score how well that turn {wording.asks}.\n{scale}\nReply with one digit."
        return float(
            np.dot(self._ask(rubric, moment, {"The next turn": text}, question, list(map(str, levels))), list(levels))
        )

    def compare(self, rubric: str, moment: Decision, text: str, other: str) -> int:
        """Return 1 if `text` beats `other` in both orders, -1 if it loses in both, and else 0."""
        question = f"Which of the two better {self.task.judging.rubrics[rubric].asks}? Reply with A or B."
        first, second = (
            np.sign(probabilities[0] - probabilities[1])
            for a, b in ((text, other), (other, text))
            for probabilities in [self._ask(rubric, moment, {"Next turn A": a, "Next turn B": b}, question, ["A", "B"])]
        )
        return int(first) if first == -second else 0

    def _ask(
        self, rubric: str, moment: Decision, turns: dict[str, str], question: str, options: list[str]
    ) -> list[float]:
        judging, state = self.task.judging, moment.state
        goal = moment.dialogue.goal if judging.rubrics[rubric].needs_goal else None

        def prompt(words: int) -> list[Message]:
            parts = [
                gist(state.context, words),
                transcript(state, self.task, words),
                goal and f"How it ended: {speech.opening(goal, words)}",
                *(f"{name}: {speech.abridged(text, words)}" for name, text in turns.items()),
                question,
            ]
            return [Message("system", judging.system), Message("user", "\n\n".join(filter(None, parts)))]

        messages = shrunk(prompt, round(_WORDS_A_TOKEN * self.model.prompt_tokens), self.model)
        return self.store.remembered(
            "verdict", (self.model.key, messages), list[float], lambda: self.model.choose(messages, options)
        )
