"""From each agent's values to results and paired differences."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np

from dialcli.dialogue import Dialogue
from dialcli.evaluation.report import METRICS, Difference, Result
from dialcli.metrics.intervals import clustered_mean, require_finite


def estimates(
    metric: str,
    earned: Mapping[str, np.ndarray],
    dialogues: Sequence[Dialogue],
    home: Collection[str] = (),
    bounds: tuple[float, float] | None = None,
) -> Iterator[Result]:
    """Every agent has a value for each of the same rows, and `dialogues` holds each row's.

    `bounds` are those of a metric that is not listed.
    """
    first, *others = earned
    for agent, values in earned.items():
        require_finite(values, f"The values of {metric} for {agent}")
    low, high = bounds or METRICS.get(metric, (-np.inf, np.inf))
    cases = np.array([dialogue.case for dialogue in dialogues])
    for subset, kept in subsets_of(dialogues, home).items():
        for agent, values in earned.items():
            yield Result(agent, subset, metric, **asdict(clustered_mean(values[kept], cases[kept], (low, high))))
        for other in others:
            gap = clustered_mean((earned[first] - earned[other])[kept], cases[kept], (low - high, high - low))
            yield Difference(first, subset, metric, **asdict(gap), against=other)


def subsets_of(dialogues: Sequence[Dialogue], home: Collection[str]) -> dict[str, np.ndarray]:
    """Which rows each subset holds. One with none is left out."""
    inside = np.array([dialogue.domain in home for dialogue in dialogues])
    subsets = ({"out_of_domain": ~inside, "in_domain": inside} if home else {}) | {"all": np.ones_like(inside)}
    return {subset: kept for subset, kept in subsets.items() if kept.any()}
