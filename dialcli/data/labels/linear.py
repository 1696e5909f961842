"""The small labeller: what a turn does, what it shows of the agent's view, and what the reply did."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from dialcli import speech
from dialcli.data.features import hashed_ngrams
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.linear_head import Linear, beside, shipped_heads
from dialcli.dialogue import Dialogue, Label, Turn
from dialcli.files import digest
from dialcli.taskspec.inquiry import InquiryTask

_TURN_COLUMNS = 1 << 16
_REPLY_COLUMNS = 1 << 15
_SMALL_WORD = 5
_FREEDOM = {"act": 0.08, "appraisal": 0.035, "answer": 0.05}


@dataclass(frozen=True)
class Moment:
    """A moment holds an agent's turn among its neighbours. One that is missing is empty."""

    text: str
    reply: str = ""
    before: str = ""
    earlier: str = ""
    """The agent's own last turn."""
    before_earlier: str = ""

    @classmethod
    def at(cls, turns: Sequence[Turn], number: int) -> "Moment":
        """Return the moment of the agent's turn with this number."""
        before, reply = (
            turns[at].text if 0 <= at < len(turns) and turns[at].role != "agent" else ""
            for at in (number - 1, number + 1)
        )
        earlier = next((turns[at].text for at in reversed(range(number)) if turns[at].role == "agent"), "")
        others = (turns[at].text for at in reversed(range(number - 1)) if turns[at].role != "agent")
        return cls(turns[number].text, reply, before, earlier, next(others, ""))


@dataclass
class SmallLabeller:
    """The small labeller has a linear head for each part of a label, over hashed n-grams and embeddings."""

    task: InquiryTask
    embedder: Embedder
    heads: dict[str, Linear]
    name = "small"

    @classmethod
    def shipped(cls, task: InquiryTask, embedder: Embedder) -> "SmallLabeller":
        """Return the labeller with the heads that are shipped for the built-in task that `task` extends."""
        task.require_acts()
        return cls(task, embedder, shipped_heads(task.extends, "labeller"))

    @classmethod
    def fit(
        cls, task: InquiryTask, embedder: Embedder, moments: Sequence[Moment], labels: Sequence[Label]
    ) -> "SmallLabeller":
        """Fit the heads for the act, the appraisal and the answer to these labelled moments."""
        heads = {}
        for head, features in _features(moments, task, embedder).items():
            names = _names(task)[head]
            wanted = [names.index(getattr(label, head)) for label in labels]
            heads[head] = Linear.fit(
                features, wanted, len(names), _FREEDOM[head], cues=0 if head == "answer" else _TURN_COLUMNS
            )
        return cls(task, embedder, heads)

    @cached_property
    def key(self) -> str:
        """Return a digest of the weights, the labels' names, the task's rules for moves, and the encoder."""
        weights = {name: zlib.crc32(head.weights.tobytes()) for name, head in self.heads.items()}
        return digest(weights, _names(self.task), self.task.actions, self.embedder.encoder.key)

    def prepare(self, dialogues: Sequence[Dialogue]) -> None:
        """Embed all the dialogues' turns at once, so that `label` finds them in the cache."""
        self.embedder.embed(self.task.plain(turn.text) for dialogue in dialogues for turn in dialogue.turns)

    def label(self, moments: Sequence[Moment]) -> list[Label]:
        """Return each moment's likeliest labels. An act is weighted by the probability of its top-level branch."""
        if not moments:
            return []
        features = _features(moments, self.task, self.embedder)
        probabilities = {head: self.heads[head].probabilities(features[head]) for head in features}
        tops = np.array([self.task.repertoire.path(leaf)[0] for leaf in self.task.repertoire.leaves])
        # The likeliest leaf may lie outside the likeliest branch, so its branch's weight counts too.
        probabilities["act"] *= (probabilities["act"] @ (tops[:, None] == tops)) ** 2
        picks = (
            [names[best] for best in probabilities[head].argmax(axis=1)] for head, names in _names(self.task).items()
        )
        return list(map(Label, *picks))


def _names(task: InquiryTask) -> dict[str, list[str]]:
    known = task.repertoire
    return {"act": known.leaves, "appraisal": list(known.appraisals), "answer": list(known.answers)}


def _features(moments: Sequence[Moment], task: InquiryTask, embedder: Embedder) -> dict[str, sparse.csr_array]:
    around = [(each.text, each.reply, each.before, each.earlier) for each in moments]
    columns = [list(map(task.plain, texts)) for texts in zip(*around, strict=True)]
    vectors = embedder.embed(text for texts in columns for text in texts)
    text, reply, before, earlier = map(vectors.of, columns)
    likeness = [(text * other).sum(axis=1) for other in (reply, before, earlier)]
    # The act is read without the reply, and the answer without the act's words. Shared cues would
    # tie the two labels together, and a planner would be paid for the labeller's own habits.
    turn = beside(
        hashed_ngrams.hashed((_turn_cues(each, task) for each in moments), _TURN_COLUMNS), 2 * text, *likeness[1:]
    )
    answer = beside(hashed_ngrams.hashed(map(_reply_cues, moments), _REPLY_COLUMNS), reply, likeness[0])
    return {"act": turn, "appraisal": turn, "answer": answer}


def _turn_cues(moment: Moment, task: InquiryTask) -> list[tuple[Iterable[str], float]]:
    said = hashed_ngrams.tokens(moment.text)
    parts = [hashed_ngrams.tokens(sentence) for sentence in speech.sentences(speech.fluent(moment.text))]
    # The small words alone show how a sentence is built, whatever it is about.
    frame = [word if len(word) <= _SMALL_WORD else "_" for word in said]
    starts = [cue for part in parts for cue in hashed_ngrams.beginnings("asks" if "?" in part else "says", part, 3)]
    return [
        (hashed_ngrams.phrases("word", said, 1), 2),
        (hashed_ngrams.phrases("phrase", said, 3), 3),
        (hashed_ngrams.phrases("last", parts[-1], 2), 1.5),
        ([*hashed_ngrams.phrases("first", said[:5], 2), *hashed_ngrams.beginnings("begins", said, 4)], 1.5),
        (
            [
                *starts,
                *hashed_ngrams.beginnings("last begins", parts[-1], 3),
                *hashed_ngrams.phrases("ends", said[-3:], 3),
            ],
            1.5,
        ),
        ([*hashed_ngrams.shape("turn", moment.text), f"acts {task.is_action(Turn('agent', moment.text))}"], 1.5),
        (hashed_ngrams.phrases("frame", frame, 4), 2),
        (hashed_ngrams.phrases("asked", [word for part in parts if "?" in part for word in part], 2), 1.5),
        (hashed_ngrams.phrases("stem", [word[:_SMALL_WORD] for word in said if len(word) > _SMALL_WORD], 1), 1.5),
        (hashed_ngrams.shape("before", moment.before), 0.5),
        (hashed_ngrams.phrases("before", hashed_ngrams.tokens(speech.ending(moment.before, 25)), 1), 0.5),
        (hashed_ngrams.beginnings("before begins", hashed_ngrams.tokens(speech.opening(moment.before, 8)), 2), 0.5),
        (hashed_ngrams.shape("earlier", moment.earlier), 0.5),
    ]


def _reply_cues(moment: Moment) -> list[tuple[Iterable[str], float]]:
    reply, first = hashed_ngrams.tokens(speech.opening(moment.reply, 60)), speech.sentences(moment.reply)[0]
    own, turn = hashed_ngrams.shape("reply", moment.reply), hashed_ngrams.shape("turn", moment.text)
    return [
        ([*hashed_ngrams.phrases("first", reply[:5], 2), *hashed_ngrams.beginnings("begins", reply, 4)], 2),
        (hashed_ngrams.phrases("early", reply[:16], 2), 2),
        (hashed_ngrams.phrases("word", reply, 1), 1),
        (hashed_ngrams.phrases("sentence", hashed_ngrams.tokens(first)[:40], 3), 1.5),
        ([f"{begin} {fact}" for begin in hashed_ngrams.beginnings("", reply, 2) for fact in (own[-1], turn[2])], 1.2),
        (hashed_ngrams.shape("sentence", first), 0.7),
        (own, 1.5),
        (turn, 1),
    ]
