"""Figures 3, 4 and 8."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from dialcli.reproduction.dual.study import OURS, DualStudy
from dialcli.reproduction.plotting import figure_at

Band = Sequence[Sequence[float | None]]
"""Each point with its place, its value and the ends of its interval."""


def draw(study: DualStudy, folder: Path) -> None:
    """Save the plots of the simulations' metrics by round, and of the learning curves if there are any."""
    for metric in ("coverage", "coverage_sum", "marginal_relevance"):
        _draw(dict(_by_round(study, metric)), "round", metric, folder / f"{metric}.png")
    curves = {
        name: [(step, each.value, each.low, each.high) for step, each in curve.items()]
        for name, curve in study.curves.items()
        if curve
    }
    if curves:
        _draw(curves, "training steps", "reward a turn, in standard deviations", folder / "learning.png")


def _by_round(study: DualStudy, metric: str) -> Iterator[tuple[str, Band]]:
    for agent, means in study.simulated.rounds[metric].items():
        points = enumerate(zip(means, study.simulated.bands[metric][agent], strict=True), start=1)
        yield study.rows.get(agent, agent), [(number, mean, *ends) for number, (mean, ends) in points]


def _draw(bands: Mapping[str, Band], across: str, up: str, path: Path) -> None:
    with figure_at(path) as figure:
        axes = figure.subplots()
        for name, band in bands.items():
            places, values, low, high = np.array(band, float).T
            [line] = axes.plot(places, values, label=name, marker=".", lw=2.4 if name == OURS else 1.2)
            axes.fill_between(places, low, high, color=line.get_color(), alpha=0.08, lw=0)
        axes.set(xlabel=across, ylabel=up)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
