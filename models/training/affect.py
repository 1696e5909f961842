"""Rebuild models/empathy/affect.safetensors, and print the figures on its card.

python -m models.training.affect WORKSPACE CORPUS

The corpus holds the validation and test files of EmpatheticDialogues and DailyDialog, and no other.
"""

import csv
import random
import sys
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy

from dialcli.backends.encoder import Encoder
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.linear_head import Linear, save_heads
from dialcli.dialogue import Dialogue
from dialcli.methods.parl.affect import EMPATHY, SEEN, Affect, Heard, heard_in, likeliest
from dialcli.metrics.intervals import clustered_mean
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.prompt_actions import MOODS
from dialcli.workspace import Workspace
from models.training.labelled_turns import MODELS

_TASK = EmpathyTask.of(load_task("empathy"))
_FREEDOM = {"emotion": 3.0, "sentiment": 5.0, "mood": 2.0, "empathy": 10.0}
Row = dict[str, str]


def main(folder: str, name: str) -> None:
    workspace = Workspace(Path(folder))
    corpus = workspace.corpora.get(name)
    dialogues = {each.id: each for each in workspace.corpora.read(corpus, corpus.entries)}
    with (MODELS / "training" / "empathy-exchanges.csv").open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["dialogue"] in dialogues]
    train, test = ([row for row in rows if dialogues[row["dialogue"]].split == split] for split in ("train", "test"))
    felt = [each for each in dialogues.values() if each.domain in _TASK.emotions]
    affect = Affect(_TASK, Embedder(Encoder(), workspace.embeddings(corpus.sources)), {})

    def heard(row: Row) -> Heard:
        return heard_in(dialogues[row["dialogue"]].state_before(int(row["turn"])))

    def reply(row: Row) -> str:
        return dialogues[row["dialogue"]].turns[int(row["turn"])].text

    _fit_emotions(affect, [each for each in felt if each.split == "train"])
    texts, signs = _signed([each for each in felt if each.split == "train"])
    affect.heads["sentiment"] = Linear.fit(affect.of_replies(texts), signs, 2, _FREEDOM["sentiment"])
    _fit_moods(affect, [(heard(row), row["mood"]) for row in train])
    replies = affect.of_replies(list(map(reply, train)))
    for head in EMPATHY:
        affect.heads[head] = Linear.fit(replies, [int(row[head]) for row in train], 3, _FREEDOM["empathy"])
    save_heads(affect.heads, MODELS / "empathy" / "affect.safetensors")
    seen = sorted({zlib.crc32(each.case.encode()) for each in dialogues.values() if each.split == "train"})
    (MODELS / "empathy" / SEEN).write_bytes(safetensors.numpy.save({"cases": np.array(seen, np.uint32)}))

    print(f"{len(train)} exchanges to learn from")
    guesses = dict(zip(EMPATHY, affect.empathy(list(map(reply, test))).T.astype(str).tolist(), strict=True))
    for head, guessed in ({"mood": likeliest(affect.moods(list(map(heard, test))))} | guesses).items():
        _print(head, [row[head] for row in test], guessed)
        print(f"  second labelling {np.mean([row[head] == row[f'second_{head}'] for row in test]):.2f}")
    held = [each for each in felt if each.split == "test"]
    found = affect.emotions([each.turns[0].text for each in held]).argmax(axis=1)
    _print("emotion", [each.domain for each in held], [list(_TASK.emotions)[number] for number in found])
    texts, signs = _signed(held, slice(1, 2))
    _print(
        "sentiment of a first reply",
        list(map(str, signs)),
        (affect.sentiment(texts) > 0).astype(int).astype(str).tolist(),
    )
    clear = [each for each in held if abs(_TASK.emotions[each.domain]) == 1]
    truth = [MOODS[int(_TASK.emotions[each.domain]) + 1] for each in clear]
    _print("mood of sad or good news", truth, likeliest(affect.moods([(each.turns[0].text, "") for each in clear])))


def _fit_emotions(affect: Affect, dialogues: Sequence[Dialogue]) -> None:
    """The first exchange and the situation take their dialogue's emotion, as DeepMoji's tweets took their emoji."""
    names = list(_TASK.emotions)
    pairs = [
        (text, names.index(each.domain))
        for each in dialogues
        for text in filter(None, [each.goal, *(turn.text for turn in each.turns[:3])])
    ]
    texts, wanted = zip(*pairs, strict=True)
    affect.heads["emotion"] = Linear.fit(affect.of_texts(texts), wanted, len(names), _FREEDOM["emotion"])


def _signed(dialogues: Sequence[Dialogue], turns: slice = slice(4)) -> tuple[list[str], list[int]]:
    """Turns of both sides, each with 1 if its dialogue's emotion is a pleasant one."""
    signed = [(turn.text, _TASK.emotions[each.domain]) for each in dialogues for turn in each.turns[turns]]
    return [text for text, valence in signed if valence], [int(valence > 0) for _, valence in signed if valence]


def _fit_moods(affect: Affect, examples: Sequence[tuple[Heard, str]]) -> None:
    """Each opening is also shown after another speaker's words, since people change the subject."""
    rng = random.Random(0)
    changed = [((last, rng.choice(examples)[0][0]), mood) for (last, before), mood in examples if not before]
    heard, moods = zip(*examples, *changed, strict=True)
    wanted = [MOODS.index(mood) for mood in moods]
    affect.heads["mood"] = Linear.fit(affect.of_speakers(heard), wanted, len(MOODS), _FREEDOM["mood"])


def _print(name: str, truth: Sequence[str], guesses: Sequence[str]) -> None:
    found = clustered_mean(np.array(truth) == np.array(guesses), np.arange(len(truth)), (0, 1))
    commonest = Counter(truth).most_common(1)[0][1] / len(truth)
    print(f"{name}: {found.value:.3f} [{found.low:.3f}, {found.high:.3f}] of {found.n}, commonest {commonest:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
