"""95% intervals that respect clusters: the turns of one case are not independent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

_RESAMPLES = 2000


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


def bootstrapped(statistic: Callable[[np.ndarray], float], cases: int, n: int, bounds: tuple[float, float]) -> Estimate:
    """For a statistic that is no mean: its standard error comes from drawing whole cases again."""
    value = statistic(np.arange(cases))
    if cases < 2:
        return Estimate(value, None, None, n, cases)
    draws = np.random.default_rng(0).integers(cases, size=(_RESAMPLES, cases))
    margin = float(stdtrit(cases - 1, 0.975) * np.std([statistic(draw) for draw in draws]))
    return Estimate(value, max(value - margin, bounds[0]), min(value + margin, bounds[1]), n, cases)
