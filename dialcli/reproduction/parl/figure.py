"""Figure 3: the curves of training, with and without the tuned temperature."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from dialcli.methods.parl.sac import CURVES
from dialcli.methods.parl.user_simulator import TURNS
from dialcli.reproduction.parl.study import OURS, TUNED, UNTUNED
from dialcli.reproduction.plotting import figure_at
from dialcli.workspace.runs import Run

_ROWS = {UNTUNED: "as published,\nfixed temperature", TUNED: "as published,\ntuned temperature", OURS: "our default"}


def draw(runs: Mapping[str, Run], path: Path) -> None:
    """Save a grid of training curves, with a row for each of the three runs."""
    with figure_at(path, (12.5, 6.6)) as figure:
        _curves(figure, runs)


def _curves(figure: Figure, runs: Mapping[str, Run]) -> None:
    grid = figure.subplots(len(_ROWS), 1 + len(CURVES), sharex=True)
    for (name, title), row in zip(_ROWS.items(), grid, strict=True):
        record = runs[name].record
        for curve, axes in zip(("reward", *CURVES), row, strict=True):
            steps, values = np.array((record.report.curves or {})[curve]).T
            axes.plot(steps, TURNS * values if curve == "reward" else values, lw=1.2, marker=".", ms=2)
            axes.axvspan(0, min(record.config["random_steps"], steps[-1]), color="grey", alpha=0.15, lw=0)
            axes.set_title("return of an episode" if curve == "reward" else curve.replace("_", " "), fontsize="medium")
        row[0].set_ylabel(title)
    figure.supxlabel("steps; in the grey ones the actions are random", fontsize="medium")
