"""Agreement on the line (Baek and others, 2022), and eqs. 1-4 of the Reward-on-the-Line paper."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

TRUSTED_R2 = 0.95
_USABLE_AGREEMENT = 0.05, 0.98


@dataclass(frozen=True)
class AgreementLine:
    """The line gives agreement on target states as k * agreement on source states + b, with the R² of its fit."""

    k: float
    b: float
    r2: float


@dataclass(frozen=True)
class Pairs:
    """These are pairs of models, by index, with their agreement on source and on target states."""

    first: np.ndarray
    second: np.ndarray
    source: np.ndarray
    target: np.ndarray


def agreement(picks: np.ndarray) -> np.ndarray:
    """Return the share of states on which each two models pick alike (eq. 1), from picks [model, state]."""
    return np.array([(picks == own).mean(axis=1) for own in picks])


def usable_pairs(source_picks: np.ndarray, target_picks: np.ndarray) -> Pairs:
    """Return all pairs but those that agree nearly never or nearly always, where the probit scale blows up."""
    first, second = np.triu_indices(len(source_picks), k=1)
    both = np.stack([agreement(source_picks)[first, second], agreement(target_picks)[first, second]])
    kept = ((both >= _USABLE_AGREEMENT[0]) & (both <= _USABLE_AGREEMENT[1])).all(axis=0)
    return Pairs(first[kept], second[kept], both[0, kept], both[1, kept])


def fit_line(source: np.ndarray, target: np.ndarray, *, probit: bool = True) -> AgreementLine | None:
    """Fit target = k * source + b by least squares (eqs. 2 and 3). Return None if the points fix no line."""
    x, y = (ndtri(source), ndtri(target)) if probit else (source, target)
    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    k, b = np.polyfit(x, y, 1)
    return AgreementLine(float(k), float(b), float(np.corrcoef(x, y)[0, 1] ** 2))


def calibrated(rewards: np.ndarray, is_last: np.ndarray, k: float, b: float) -> np.ndarray:
    """Return the rewards of eq. 4: k * r, plus b on a dialogue's last action."""
    return k * rewards + b * is_last


def aline_s(line: AgreementLine, accuracy: np.ndarray) -> np.ndarray:
    """Predict each model's target accuracy, assuming that accuracy lies on the probit line of agreement (ALine-S)."""
    return ndtr(line.k * _probit(accuracy) + line.b)


def aline_d(line: AgreementLine, accuracy: np.ndarray, pairs: Pairs) -> np.ndarray:
    """Predict each model's target accuracy from its own agreements (ALine-D). A model in no pair gets NaN."""
    z = _probit(accuracy)
    means = ndtri(pairs.target) + line.k * ((z[pairs.first] + z[pairs.second]) / 2 - ndtri(pairs.source))
    halves = np.eye(len(accuracy)) / 2
    design = halves[pairs.first] + halves[pairs.second]
    return np.where(design.any(axis=0), ndtr(np.linalg.lstsq(design, means)[0]), np.nan)


def _probit(accuracy: np.ndarray) -> np.ndarray:
    return ndtri(np.clip(accuracy, 0.001, 0.999))
