"""Rebuild models/court/answer_classifier.safetensors, and print its cross-validated figures.

python -m models.training.answer_classifier OYEZ_SOURCE WORKSPACE
"""

import json
import random
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.model_selection import GroupKFold

from dialcli import progress
from dialcli.backends.encoder import Encoder
from dialcli.backends.entailment import Entailment
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.linear_head import Linear, save_heads
from dialcli.dialogue import State, Turn
from dialcli.tasks.inquiry import answer_classifier
from dialcli.tasks.inquiry.answer_classifier import MANNERS, AnswerClassifier
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from models.training.labelled_turns import MODELS, labelled_turns

_REAL_ANSWERS = 500
_FREEDOM = 1.0
_ANSWERS_ANYTHING = re.compile(
    r"(?:your honor, )?(?:yes|no|not|it|that|they|we|i|because|probably|only|then)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Answer:
    batch: str
    state: State
    kind: str
    origin: str = "written"


@dataclass(frozen=True)
class Read:
    answer: Answer
    manner: sparse.csr_array
    pairs: sparse.csr_array


def fictional_answers(path: Path) -> Iterator[Answer]:
    for batch in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        for answer in batch["answers"]:
            said = [*batch["earlier"], batch["question"], answer["text"]]
            turns = tuple(Turn("agent" if number % 2 else "partner", text) for number, text in enumerate(said))
            yield Answer(batch["id"], State(batch["context"], turns), answer["kind"])


def misplaced_answers(answers: Iterable[Answer]) -> Iterator[Answer]:
    """A good answer, given to the scene's first question: about the case, and beside the point."""
    for _, batch in groupby(answers, lambda each: each.batch):
        for each in batch:
            opening, first_question, _, _, answer = each.state.history
            if each.kind == "direct" and len(answer.text.split()) >= 20 and not _ANSWERS_ANYTHING.match(answer.text):
                yield Answer(
                    each.batch, State(each.state.context, (opening, first_question, answer)), "off_topic", "misplaced"
                )
                break


def stock_answers(answers: Sequence[Answer]) -> Iterator[Answer]:
    """Each alone in three scenes, and in three more with counsel's opening after it, as a talking point."""
    rng = random.Random(0)
    for kind, texts in tomllib.loads((MODELS / "training" / "fictional-stock-answers.toml").read_text()).items():
        for text in texts:
            for number, batch in enumerate(rng.sample(answers, 6)):
                *before, _ = batch.state.history
                said = Turn("partner", f"{text} {before[0].text}" if number % 2 else text)
                yield Answer(text, State(batch.state.context, (*before, said)), kind, "stock")


def real_answers(source: str, workspace: Workspace) -> list[Answer]:
    """Real counsel are wordier than the fictional ones, and seldom contradict themselves."""
    corpus, task = workspace.corpora.get("oyez"), InquiryTask.of(load_task("court"))
    contexts = {each.case: each.context for each in workspace.corpora.read(corpus, corpus.select("train"))}
    found = []
    for each in labelled_turns(source, workspace):
        if (
            each.may_ship
            and each.label.answer in task.repertoire.won
            and task.is_action(Turn("agent", each.moment.text))
        ):
            said = each.moment.before, each.moment.text, each.moment.reply
            turns = tuple(
                Turn("agent" if number % 2 else "partner", task.plain(text)) for number, text in enumerate(said)
            )
            found.append(Answer(each.case, State(contexts[each.case], turns), "direct", "real"))
    return found[:: max(1, len(found) // _REAL_ANSWERS)]


def fit(rows: Sequence[Read]) -> dict[str, Linear]:
    plain = [row for row in rows if row.answer.kind in MANNERS]
    manner = sparse.vstack([row.manner for row in plain], format="csr")
    heads = {"manner": Linear.fit(manner, [MANNERS.index(row.answer.kind) for row in plain], len(MANNERS), _FREEDOM)}
    # Only the answer is labelled, not the pair that clashes: take each answer's likeliest pair, and fit again.
    paired = [row for row in rows if row.pairs.shape[0] and row.answer.origin != "stock"]
    clashes = [row.answer.kind == "contradiction" for row in paired]
    picks = [int((row.pairs.toarray()[:, :4].sum(axis=1)).argmax()) for row in paired]
    for _ in range(3):
        picked = sparse.vstack([row.pairs[[pick]] for row, pick in zip(paired, picks, strict=True)], format="csr")
        heads["contradiction"] = Linear.fit(picked, clashes, 2, _FREEDOM)
        picks = [int(heads["contradiction"].probabilities(row.pairs)[:, 1].argmax()) for row in paired]
    return heads


def probabilities(heads: dict[str, Linear], row: Read) -> tuple[float, float]:
    """Of a dodge, and of a contradiction."""
    clash = heads["contradiction"].probabilities(row.pairs)[:, 1].max() if row.pairs.shape[0] else 0
    return 1 - heads["manner"].probabilities(row.manner)[0, 0], clash


def read_all(source: str, workspace: Workspace) -> list[Read]:
    classifier = AnswerClassifier(
        InquiryTask.of(load_task("court")),
        Embedder(Encoder(), workspace.embeddings(workspace.corpora.get("oyez").sources)),
        Entailment(),
        {},
    )
    written = list(fictional_answers(MODELS / "training" / "fictional-answers.jsonl"))
    answers = [
        *written,
        *list(misplaced_answers(written))[::2],
        *stock_answers(written),
        *real_answers(source, workspace),
    ]
    rows = []
    for each in progress.each("Reading answers", answers):
        *_, asked, answered = (turn.text for turn in each.state.history)
        _, pairs = classifier.pair_features(classifier.earlier_claims(each.state), answered, asked)
        rows.append(Read(each, classifier.manner_features(each.state, asked), pairs))
    return rows


def main(source: str, folder: str) -> None:
    rows = read_all(source, Workspace(Path(folder)))
    save_heads(fit(rows), MODELS / "court" / "answer_classifier.safetensors")
    found = np.zeros((len(rows), 2))
    for fitted, held in GroupKFold(5).split(rows, groups=[row.answer.batch for row in rows]):
        heads = fit([rows[at] for at in fitted])
        found[held] = [probabilities(heads, rows[at]) for at in held]
    faulted = (found[:, 0] > answer_classifier.DODGE_CHANCE) | (found[:, 1] > answer_classifier.CONTRADICTION_CHANCE)
    kinds = np.array([f"{row.answer.origin} {row.answer.kind}" for row in rows])
    for kind in np.unique(kinds):
        print(f"{kind}: {faulted[kinds == kind].mean():.3f} of {(kinds == kind).sum()} are faulted")


if __name__ == "__main__":
    main(*sys.argv[1:])
