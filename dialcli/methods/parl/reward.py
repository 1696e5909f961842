"""PARL's reward: how near a reply's metrics come to those that DYME predicts of a real one."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from dialcli.dialogue import State
from dialcli.methods.parl.dyme import Dyme
from dialcli.methods.parl.dyme_metrics import DISCRETE, METRICS, PUBLISHED

Reward = Literal["default", "mended", "paper"]
_LENGTH = METRICS.index("utterance_length")
_LENGTH_FACTOR = 2


def rewards(dyme: Dyme, states: Sequence[State], replies: Sequence[str]) -> dict[Reward, np.ndarray]:
    """Return each form of the reward for each reply. Each is a negative mean squared error.

    `paper` is as published. `mended` aims at a whole number where a metric is one, and lets length be.
    `default` also sees advice, and weighs sentiment so that it matters whether the news was good or bad.
    """
    measured, forecast = dyme.measured(states, replies), dyme.forecast(states)
    low, span = (float(each[_LENGTH]) for each in (dyme.network.low, dyme.network.span))
    mended = np.where(np.isin(METRICS, DISCRETE), forecast.matched, forecast.predicted)
    length, usual = measured[:, _LENGTH] + low / span, (forecast.predicted[:, _LENGTH] + low / span).clip(0)
    mended[:, _LENGTH] = length.clip(usual / _LENGTH_FACTOR, usual * _LENGTH_FACTOR) - low / span
    default = np.where(np.isin(METRICS, "sentiment"), forecast.matched, mended)
    published, weights = (
        np.isin(METRICS, PUBLISHED),
        [dyme.metrics.affect.task.reward.get(name, 1) for name in METRICS],
    )
    return {
        "default": -np.average((measured - default) ** 2, axis=1, weights=weights),
        "mended": -np.average((measured - mended) ** 2, axis=1, weights=published),
        "paper": -np.average((measured - forecast.predicted) ** 2, axis=1, weights=published),
    }
