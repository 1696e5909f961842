"""From each agent's values to results and paired differences."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from dialcli.dialogue import Dialogue
from dialcli.evaluation.metrics import METRICS, Metric
from dialcli.evaluation.report import Difference, Result
from dialcli.metrics.intervals import clustered_mean, require_finite


def estimates(
    metric: str,
    earned: Mapping[str, np.ndarray],
    dialogues: Sequence[Dialogue],
    home: Collection[str] = (),
    metrics: Mapping[str, Metric] = METRICS,
) -> Iterator[Result]:
    """Yield each agent's mean and the first one's paired leads, in each subset, with intervals clustered by case.

    Every agent has a value for each of the same rows, and `dialogues` holds each row's. A metric that is not among
    `metrics` has no bounds.
    """
    first, *others = earned
    for agent, values in earned.items():
        require_finite(values, f"The values of {metric} for {agent}")
    low, high = metrics.get(metric, Metric()).bounds
    cases = np.array([dialogue.case for dialogue in dialogues])
    for subset, kept in subsets_of(dialogues, home).items():
        for agent, values in earned.items():
            yield Result(agent, subset, metric, **asdict(clustered_mean(values[kept], cases[kept], (low, high))))
        for other in others:
            gap = clustered_mean((earned[first] - earned[other])[kept], cases[kept], (low - high, high - low))
            yield Difference(first, subset, metric, **asdict(gap), against=other)


def subsets_of(dialogues: Sequence[Dialogue], home: Collection[str]) -> dict[str, np.ndarray]:
    """Return a mask of the rows in each subset: out of domain, in domain and all. An empty subset is left out."""
    inside = np.array([dialogue.domain in home for dialogue in dialogues])
    subsets = ({"out_of_domain": ~inside, "in_domain": inside} if home else {}) | {"all": np.ones_like(inside)}
    return {subset: kept for subset, kept in subsets.items() if kept.any()}
