"""Figs. 2-4, and ALine's predictions."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from dialcli.methods.registry import BASELINES
from dialcli.reproduction.plotting import figure_at
from dialcli.reproduction.rol.plan import AS_PUBLISHED, SHIFTS, UNCALIBRATED
from dialcli.reproduction.rol.scores import Scores, Values
from dialcli.reproduction.rol.study import OTHER_CORPUS, OTHER_DOMAINS
from dialcli.reproduction.rol.verdicts import AIM

_HIT_RATE = "hit_at_1, out of domain"


def draw(scores: Scores, folder: Path) -> Iterator[str]:
    """Save each figure that there is data for, and yield its name."""
    first = scores.cells(UNCALIBRATED)
    painters: dict[str, Callable[[Axes, Scores], None]] = {"learning": _learning, "shift": _shift}
    painters |= {"agreement": _agreement} if any(cell.line for cell in first) else {}
    painters |= {"aline": _aline} if any(cell.forecasts for cell in first) else {}
    for name, paint in painters.items():
        with figure_at(folder / f"{name}.png") as figure:
            paint(figure.subplots(), scores)
        yield name


def _learning(axes: Axes, scores: Scores) -> None:
    for row in (*scores.study.plan.methods, AS_PUBLISHED):
        curve = scores.curve(row)
        _band(axes, scores, row, list(curve), list(curve.values()))
    _untrained(axes, scores, BASELINES)
    axes.set(xscale="log", xlabel="training steps", ylabel=_HIT_RATE)


def _shift(axes: Axes, scores: Scores) -> None:
    for row in ("rol", "ddqn", AS_PUBLISHED):
        _band(axes, scores, row, SHIFTS, [scores.shifted(row, place) for place in range(len(SHIFTS))])
    _untrained(axes, scores, ["random"])
    axes.set_xscale("symlog", linthresh=SHIFTS[1], linscale=0.5)
    axes.set_xticks(SHIFTS, [f"{beta:g}" for beta in SHIFTS])
    axes.set(xlim=(0, SHIFTS[-1]), xlabel="β, the deviation of the noise", ylabel=_HIT_RATE)


def _agreement(axes: Axes, scores: Scores) -> None:
    for domain, cells in scores.study.cells[UNCALIBRATED].items():
        if line := next((cell.line for cell in cells if cell.line), None):
            source, target = ndtri(line.points).T
            ends, label = np.array([source.min(), source.max()]), f"{domain}, R² {line.r2:.3f}"
            [drawn] = axes.plot(ends, line.k * ends + line.b, lw=1, label=label.replace("$", r"\$"))
            axes.scatter(source, target, s=5, alpha=0.35, color=drawn.get_color(), lw=0)
    axes.axline((0, 0), slope=1, color="grey", ls=":", lw=1, label="no shift")
    axes.set(xlabel="agreement in domain (probit)", ylabel="agreement out of domain (probit)")


def _aline(axes: Axes, scores: Scores) -> None:
    rates = []
    for target, where, colour in ((OTHER_DOMAINS, "other domains", "C0"), (OTHER_CORPUS, "other corpus", "C3")):
        found = [each for *_, each in scores.forecasts(UNCALIBRATED, target)]
        for by, name, marker in (("aline_s", "ALine-S", "+"), ("aline_d", "ALine-D", "x")):
            if points := [(each.true.value, said) for each in found if (said := each.predicted[by]) is not None]:
                axes.scatter(*np.array(points).T, color=colour, marker=marker, label=f"{name}, {where}")
                rates += points
    ends = np.array([np.min(rates) - AIM, np.max(rates) + AIM])
    axes.plot(ends, ends, color="grey", ls=":", lw=1)
    axes.fill_between(ends, ends - AIM, ends + AIM, color="grey", alpha=0.15, lw=0, label=f"within {AIM}")
    axes.set(xlabel="true hit rate", ylabel="predicted hit rate")


def _band(axes: Axes, scores: Scores, row: str, places: Sequence[float], values: Sequence[Values]) -> None:
    # A row keeps its colour from figure to figure.
    colour = f"C{[*scores.study.plan.methods, AS_PUBLISHED].index(row)}"
    mean, low, high = np.array([(at.value, at.low, at.high) for each in values if (at := each.estimate)], float).T
    axes.plot(places, mean, marker="o", ms=3, color=colour, label=row)
    axes.fill_between(places, low, high, color=colour, alpha=0.15, lw=0)


def _untrained(axes: Axes, scores: Scores, rows: Sequence[str]) -> None:
    for row in rows:
        if found := scores.of(row, "hit_at_1").estimate:
            axes.axhline(found.value, color="grey", ls=":" if row == "random" else "--", lw=1, label=row)
