"""How far raters agree."""

from collections.abc import Iterable, Sequence

import krippendorff
import numpy as np
from scipy.stats import rankdata

from dialcli.metrics.intervals import Estimate, bootstrapped


def interval_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """Krippendorff's alpha, from the scores of each unit. None if no unit has two, or if all of those are equal."""
    shared = [scores for scores in units if len(scores) > 1]
    values = sorted({score for scores in shared for score in scores})
    if len(values) < 2:
        return None
    counts = np.array([[scores.count(value) for value in values] for scores in shared])
    return float(krippendorff.alpha(value_counts=counts, value_domain=values, level_of_measurement="interval"))


def spearman(first: np.ndarray, second: np.ndarray, clusters: Sequence[str]) -> Estimate | None:
    """The rank correlation. None if either side never varies."""
    if not (np.ptp(first) and np.ptp(second)):
        return None
    members = [np.flatnonzero(np.array(clusters) == cluster) for cluster in sorted(set(clusters))]

    def among(drawn: np.ndarray) -> float:
        rows = np.concatenate([members[each] for each in drawn])
        ranks = rankdata([first[rows], second[rows]], axis=1)
        return float(np.corrcoef(ranks)[0, 1]) if np.ptp(ranks, axis=1).all() else 0.0

    return bootstrapped(among, len(members), len(first), (-1, 1))
