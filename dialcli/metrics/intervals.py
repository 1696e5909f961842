"""95% intervals that respect clusters: the turns of one case are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float | None
    high: float | None
    """The bounds are None with fewer than two cases."""
    n: int
    cases: int


def clustered_mean(
    values: np.ndarray, clusters: Sequence[str] | np.ndarray, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    """The mean, with a cluster-robust standard error and Student's t on (clusters - 1) degrees of freedom."""
    values = np.asarray(values, dtype=np.float64)
    mean = float(values.mean())
    residuals = np.bincount(np.unique(clusters, return_inverse=True)[1], weights=values - mean)
    count = len(residuals)
    if count < 2:
        return Estimate(mean, None, None, len(values), count)
    error = np.sqrt(count / (count - 1) * (residuals**2).sum()) / len(values)
    margin = float(stdtrit(count - 1, 0.975) * error)
    if mean in bounds:
        # All misses or all hits show no spread, yet prove little: take the exact binomial bound over cases.
        margin = (1 - 0.025 ** (1 / count)) * (bounds[1] - bounds[0])
    return Estimate(mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1]), len(values), count)
