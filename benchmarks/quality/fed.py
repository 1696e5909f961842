"""Spearman's correlation of our FED scores with the mean of FED's human ratings.

python -m benchmarks.quality.fed FED_DATA.json MODEL WORKSPACE
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.stats import spearmanr

from dialcli import progress
from dialcli.backends import catalog
from dialcli.backends.llama import Llama
from dialcli.dialogue import State, Turn
from dialcli.methods.parl.user_simulator import UserSimulator
from dialcli.metrics.intervals import bootstrapped
from dialcli.reproduction import markdown
from dialcli.tasks.empathy.fed import Fed
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.origins import of_corpora


def main(source: str, model: str, folder: str) -> None:
    task = EmpathyTask.of(load_task("empathy"))
    fed = Fed(UserSimulator(task, Llama(catalog.find(model))), Workspace(Path(folder)).outputs(of_corpora("fed")))
    pairs: dict[tuple[str, str], list[tuple[float, float, str]]] = defaultdict(list)
    for item in progress.each("Scoring", json.loads(Path(source).read_bytes())):
        level = "turn" if "response" in item else "dialogue"
        state = _state(f"{item['context']}\n{item.get('response', '')}")
        scores = fed.scores(state, [name for name, each in task.follow_ups.items() if each.level == level])
        scores["overall"] = fmean(scores.values())
        for quality, ratings in item["annotations"].items():
            # A rater who found a question inapplicable wrote a sentence.
            if numbers := [each for each in ratings if not isinstance(each, str)]:
                name = quality.lower().replace(" ", "_")
                pairs[level, name].append((scores[name], fmean(numbers), item["context"][:120]))
    print(
        markdown.table(["level", "quality", "items", "correlation"], [[*key, *_row(its)] for key, its in pairs.items()])
    )


def _state(transcript: str) -> State:
    """Up to the system's last turn."""
    lines = [line.partition(": ") for line in transcript.strip().splitlines()]
    turns = [Turn("agent" if speaker == "System" else "partner", text) for speaker, _, text in lines]
    while turns[-1].role != "agent":
        turns.pop()
    return State("", tuple(turns))


def _row(rated: list[tuple[float, float, str]]) -> tuple[int, str]:
    """Turns whose conversations begin alike are drawn again together."""
    ours, theirs, beginnings = map(np.array, zip(*rated, strict=True))
    groups = [np.flatnonzero(beginnings == each) for each in np.unique(beginnings)]

    def correlation(drawn: np.ndarray) -> float:
        rows = np.concatenate([groups[number] for number in drawn])
        return float(spearmanr(ours[rows], theirs[rows]).statistic)

    return len(rated), markdown.interval(bootstrapped(correlation, len(groups), len(rated), (-1, 1)), "+.2f")


if __name__ == "__main__":
    main(*sys.argv[1:])
