"""How far raters agree."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.stats import rankdata

from dialcli.metrics.intervals import Estimate, bootstrapped


def interval_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Return Krippendorff's alpha for interval data, from the scores of each unit.

    It is None if no unit has two scores, or if all of those are equal.
    """
    shared = [np.array(scores, float) for scores in units if len(scores) > 1]
    if not shared or not np.ptp(pooled := np.concatenate(shared)):
        return None
    # The mean squared difference of two different values is twice their variance.
    within = sum(len(scores) * scores.var(ddof=1) for scores in shared) / len(pooled)
    return float(1 - within / pooled.var(ddof=1))


def spearman(first: np.ndarray, second: np.ndarray, clusters: Sequence[str]) -> Estimate | None:
    """Return the rank correlation, with an interval from resampling clusters, or None if either side never varies."""
    if not (np.ptp(first) and np.ptp(second)):
        return None
    members = [np.flatnonzero(np.array(clusters) == cluster) for cluster in sorted(set(clusters))]

    def among(drawn: np.ndarray) -> float:
        rows = np.concatenate([members[each] for each in drawn])
        ranks = rankdata([first[rows], second[rows]], axis=1)
        return float(np.corrcoef(ranks)[0, 1]) if np.ptp(ranks, axis=1).all() else 0.0

    return bootstrapped(among, len(members), len(first), (-1, 1))
