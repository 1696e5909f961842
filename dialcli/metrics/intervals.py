"""95% intervals that respect clusters: the turns of one case are not independent."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from dialcli.errors import DialError

_RESAMPLES = 2000
_NO_SPREAD = 1e-12
Interval = tuple[float, float | None, float | None]
"""A value, and its low and high ends."""


class Measured:
    """This is the base of whatever has a value and an interval. Every screen and report shows it through here."""

    value: float | None
    low: float | None
    high: float | None

    def shown(self, form: str = ".3f") -> str:
        """Return "value [low, high]" in this format, the value alone if it has no interval, or "undefined"."""
        if self.value is None:
            return "undefined"
        return format(self.value, form) + ("" if self.low is None else f" [{self.low:{form}}, {self.high:{form}}]")

    @property
    def sign(self) -> int:
        """Return 1 or -1 if the whole interval lies above or below zero, and otherwise 0."""
        return ((self.low or 0) > 0) - ((self.high or 0) < 0)


@dataclass(frozen=True)
class Estimate(Measured):
    """An estimate is a value with its 95% interval, and the numbers of observations and cases behind it."""

    value: float
    low: float | None
    high: float | None
    """The bounds are None with fewer than two cases, or if all agree on a scale without ends."""
    n: int
    cases: int


def clustered_mean(
    values: np.ndarray, clusters: Sequence[str] | np.ndarray, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    """Estimate the mean, with a cluster-robust standard error and Student's t on (clusters - 1) degrees of freedom."""
    values = np.asarray(values, dtype=np.float64)
    mean = float(values.mean())
    residuals = np.bincount(np.unique(clusters, return_inverse=True)[1], weights=values - mean)
    count = len(residuals)
    if count < 2:
        return Estimate(mean, None, None, len(values), count)
    error = np.sqrt(count / (count - 1) * (residuals**2).sum()) / len(values)
    margin = float(stdtrit(count - 1, 0.975) * error)
    if margin < _NO_SPREAD:
        # Cases that all agree prove little. The exact binomial bound gives the share of others that may lie anywhere.
        low, high = (mean + (1 - 0.025 ** (1 / count)) * (bound - mean) for bound in bounds)
        bounded = np.isfinite(bounds).all()
        return Estimate(mean, low if bounded else None, high if bounded else None, len(values), count)
    return Estimate(mean, max(mean - margin, bounds[0]), min(mean + margin, bounds[1]), len(values), count)


def bootstrapped(statistic: Callable[[np.ndarray], float], cases: int, n: int, bounds: tuple[float, float]) -> Estimate:
    """Estimate a statistic that is no mean, with a standard error from resampling whole cases.

    `statistic` is given the indices of the cases that were drawn.
    """
    value = statistic(np.arange(cases))
    if cases < 2:
        return Estimate(value, None, None, n, cases)
    draws = np.random.default_rng(0).integers(cases, size=(_RESAMPLES, cases))
    margin = float(stdtrit(cases - 1, 0.975) * np.std([statistic(draw) for draw in draws]))
    return Estimate(value, max(value - margin, bounds[0]), min(value + margin, bounds[1]), n, cases)


def across_seeds(found: Sequence[Interval], bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
    """Return the mean of one figure over the seeds of a training, with an interval that covers cases and seeds.

    Each margin is the root of the sum of two squares (MOVER; Zou and Donner, 2008): the seeds' mean margin over cases,
    and Student's margin for the mean of the seeds.
    """
    if len(set(found)) == 1:
        return found[0]
    values, lows, highs = np.array(found, float).T
    mean = float(values.mean())
    if np.isnan(lows).any():
        return mean, None, None
    seeds = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    below, above = (float(np.sqrt(((ends - values) ** 2).mean() + seeds**2)) for ends in (lows, highs))
    return mean, max(mean - below, bounds[0]), min(mean + above, bounds[1])


def require_finite(values: np.ndarray, what: str) -> None:
    """Raise if a value is NaN or infinite.

    Otherwise an argmax would pick the first, and a comparison would come out false, in silence.
    """
    if not np.isfinite(values).all():
        raise DialError(
            f"{what} are not all finite. A run or a model is damaged, or its training diverged: make it again."
        )
