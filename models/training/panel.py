"""Write the moot's panel from real justices' acts, and see whether the judges differ as those justices do.

python -m models.training.panel WORKSPACE
"""

import sys
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np

from dialcli.agents.loading import Loader
from dialcli.data.labels.exchanges import Exchange
from dialcli.data.labels.labelling import labelled_exchanges
from dialcli.metrics.dialogues import divergence
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from models.training.labelled_turns import HELD_BACK

_PANEL = Path(__file__).parents[2] / "dialcli" / "tasks" / "court" / "panel.toml"
_NAMES = "Alder", "Birch", "Cedar", "Elm", "Hazel", "Linden", "Maple", "Rowan", "Willow"
_PRIOR_TURNS = 100
_FEWEST_TEST_TURNS = 200
_STATES = 400


def main(folder: str) -> None:
    workspace, task = Workspace(Path(folder)), InquiryTask.of(load_task("court"))
    train, test = (_exchanges(workspace, task, split) for split in ("train", "test"))
    counts = dict(sorted(_counts(train, task).items(), key=lambda pair: -pair[1].sum())[: len(_NAMES)])
    usual = np.sum(list(counts.values()), axis=0) / np.sum(list(counts.values()))
    leanings = {name: (row + _PRIOR_TURNS * usual) / (row.sum() + _PRIOR_TURNS) / usual for name, row in counts.items()}
    lines = ["# Written by `make weights`. The names are fictional; each mix of acts is a real justice's."]
    for name, real in zip(_NAMES, _most_unlike_first(counts), strict=True):
        acts = ", ".join(f"{act} = {odds:.2f}" for act, odds in zip(task.repertoire.acts, leanings[real], strict=True))
        about = f"# {real}, {counts[real].sum():,} turns"
        lines += ["", about, "[[panel]]", f'name = "{task.roles["agent"]} {name}"', f"leaning = {{ {acts} }}"]
    _PANEL.write_text("\n".join(lines) + "\n", encoding="utf-8")

    planner = Loader(workspace, None, None, workspace.corpora.get("oyez").sources).parts("bench").planner
    assert planner
    sample = test[:: len(test) // _STATES]
    probabilities = planner.probabilities(
        planner.planner_states([each.state for each in sample], [each.previous for each in sample])
    )
    later = {
        name: row for name, row in _counts(test, task).items() if name in counts and row.sum() > _FEWEST_TEST_TURNS
    }
    planned = {name: _mix(probabilities * leanings[name]) for name in later}
    for what, mixes in (("justices, in test cases", later), ("judges", planned)):
        apart = [divergence(mixes[one], mixes[other]) for one, other in combinations(later, 2)]
        print(f"mean divergence between {len(mixes)} {what}: {np.mean(apart):.3f}")
    for name, real_mix in later.items():
        own, plain = divergence(planned[name], real_mix), divergence(_mix(probabilities), real_mix)
        nearest = min(later, key=lambda other: divergence(planned[other], real_mix))
        print(f"{name}: {own:.3f} from own judge, {plain:.3f} from the plain bench; nearest is that of {nearest}")


def _exchanges(workspace: Workspace, task: InquiryTask, split: str) -> list[Exchange]:
    corpus = workspace.corpora.get("oyez")
    dialogues = list(workspace.corpora.read(corpus, [each for each in corpus.select(split) if each.case != HELD_BACK]))
    return labelled_exchanges(workspace, corpus.name, dialogues, task, whole=False, device=None)


def _counts(exchanges: list[Exchange], task: InquiryTask) -> dict[str, np.ndarray]:
    acts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for each in exchanges:
        acts[each.dialogue.turns[each.start].speaker][each.label.act] += 1
    return {name: np.array([counted[act] for act in task.repertoire.acts]) for name, counted in acts.items()}


def _most_unlike_first(counts: dict[str, np.ndarray]) -> list[str]:
    """So that even a small panel is a varied one."""
    order = list(max(combinations(counts, 2), key=lambda pair: divergence(*(counts[name] for name in pair))))
    while left := [name for name in counts if name not in order]:
        order.append(max(left, key=lambda name: min(divergence(counts[name], counts[other]) for other in order)))
    return order


def _mix(probabilities: np.ndarray) -> np.ndarray:
    by_act = probabilities.sum(axis=1)
    return (by_act / by_act.sum(axis=1, keepdims=True)).mean(axis=0)


if __name__ == "__main__":
    main(*sys.argv[1:])
