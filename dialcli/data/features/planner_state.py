"""A state as a planner sees it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from dialcli.data.features.base import embedded_window
from dialcli.data.features.embeddings import Embedder, Vectors
from dialcli.data.window import Window, window
from dialcli.dialogue import Label, State
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.task import Task

View = Literal["cues", "story", "embeddings"]
"""`story` adds to the cues what the partner told first, and all that it has told."""
_TELLING_WORDS = 5


def embedded_states(states: Sequence[State], task: Task, embedder: Embedder) -> np.ndarray:
    """Return [state, feature]: the embeddings of the context, the last turn and the mean of recent turns."""
    windows, vectors = _embedded_windows(states, task, embedder)
    return np.array([embedded_window(each, vectors) for each in windows], np.float32)


def planner_states(
    states: Sequence[State], previous: Sequence[Label | None], task: InquiryTask, embedder: Embedder, view: View
) -> np.ndarray:
    """Return the [state, feature] inputs of a planner with this view.

    `previous` holds the label of the agent's last turn in each state.
    """
    if view == "embeddings":
        return embedded_states(states, task, embedder)
    windows, vectors = _embedded_windows(states, task, embedder)
    rows = [_cues(*each, task, vectors) for each in zip(windows, states, previous, strict=True)]
    return np.hstack([rows, _stories(states, task, embedder)] if view == "story" else [rows], dtype=np.float32)


def _embedded_windows(states: Sequence[State], task: Task, embedder: Embedder) -> tuple[list[Window], Vectors]:
    windows = [window(state, task) for state in states]
    return windows, embedder.embed(["", *(text for each in windows for text in (each.context, *each.turns))])


def _stories(states: Sequence[State], task: Task, embedder: Embedder) -> np.ndarray:
    """A "No." tells nothing, so only turns of some length count."""
    said = ([task.plain(turn.text) for turn in state.history if turn.role == "partner"] for state in states)
    told = [[text for text in texts if len(text.split()) >= _TELLING_WORDS] or [""] for texts in said]
    vectors = embedder.embed(text for texts in told for text in texts)
    return np.array([[*vectors.of(texts[:1])[0], *vectors.of(texts).mean(axis=0)] for texts in told])


def _cues(seen: Window, state: State, previous: Label | None, task: InquiryTask, vectors: Vectors) -> np.ndarray:
    """The last answer, how it relates to what came before, and what the last act was and got."""
    context, answer, question, earlier_answer = vectors.of([seen.context, *seen.turns[:3]])
    known, last = task.repertoire, previous or Label("", "", "")
    labels = zip((known.leaves, known.appraisals, known.answers), (last.act, last.appraisal, last.answer), strict=True)
    return np.concatenate(
        [
            answer,
            [answer @ context, answer @ question, answer @ earlier_answer, seen.agent_spoke_last, seen.after_procedure],
            np.log1p([len(state.history), *(len(text.split()) for text in seen.turns[:3])]) / 3,
            [name == given for names, given in labels for name in names],
        ]
    )
