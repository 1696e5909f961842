"""Rebuild models/court/labeller.safetensors, and print the figures on its card.

python -m models.training.labeller OYEZ_SOURCE WORKSPACE
"""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.model_selection import GroupKFold

from dialcli.backends.encoder import Encoder
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.linear_head import save_heads
from dialcli.data.labels.linear import SmallLabeller
from dialcli.dialogue import Label
from dialcli.metrics.intervals import clustered_mean
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from models.training.labelled_turns import FIRST_LABELS, MODELS, Labelled, labelled_turns

_TASK = InquiryTask.of(load_task("court"))
_MEASURES: dict[str, Callable[[Label], str]] = {
    "level 1": lambda label: _TASK.repertoire.path(label.act)[0],
    "level 2": lambda label: _TASK.repertoire.path(label.act)[1],
    "leaf": lambda label: label.act,
    "appraisal": lambda label: label.appraisal,
    "answer": lambda label: label.answer,
}


def main(source: str, folder: str) -> None:
    workspace = Workspace(Path(folder))
    embedder = Embedder(Encoder(), workspace.embeddings(workspace.corpora.get("oyez").sources))
    turns = labelled_turns(source, workspace)
    first = [each for each in turns if each.file == FIRST_LABELS]

    def fit(rows: Sequence[Labelled]) -> SmallLabeller:
        return SmallLabeller.fit(_TASK, embedder, [row.moment for row in rows], [row.label for row in rows])

    shipped = fit([each for each in turns if each.may_ship])
    save_heads(shipped.heads, MODELS / "court" / "labeller.safetensors")
    later = [each for each in first if not each.may_ship]
    _print(
        f"shipped, from {sum(each.may_ship for each in turns)} turns, on unseen cases",
        later,
        shipped.label([each.moment for each in later]),
    )

    for title, pool in (("all labels", turns), ("the first labels alone", first)):
        tested, guesses = list[Labelled](), list[Label]()
        for _, held in GroupKFold(5).split(first, groups=[each.case for each in first]):
            cases = {first[row].case for row in held}
            guesses += fit([each for each in pool if each.case not in cases]).label([first[row].moment for row in held])
            tested += [first[row] for row in held]
        _print(f"cross-validated by case, trained on {title}", tested, guesses)


def _print(title: str, turns: Sequence[Labelled], guesses: Sequence[Label]) -> None:
    print(f"{title} ({len(turns)} turns)")
    for name, read in _MEASURES.items():
        truth = np.array([read(each.label) for each in turns])
        found = clustered_mean(truth == list(map(read, guesses)), [each.case for each in turns], (0, 1))
        commonest = Counter(truth).most_common(1)[0][1] / len(truth)
        print(f"  {name}: {found.value:.3f} [{found.low:.3f}, {found.high:.3f}], commonest {commonest:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
