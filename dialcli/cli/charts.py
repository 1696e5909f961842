"""Plots in the terminal."""

from collections.abc import Sequence

import plotext

from dialcli.cli import output
from dialcli.workspace.run_report import RunReport

Points = Sequence[Sequence[float]]
CURVES = ("curve", "curves", "mixes")
"""The keys of a run's report that hold values by step."""
_TITLES = {
    "curve": "Reward a turn on validation cases, as the reward model estimates it",
    "loss": "Loss a token on the training turns",
    "reward": "Reward a turn while playing, exploration included",
}
_WIDTH = 72


def plot(line: Points, points: Points, height: int, ticks: Sequence[int] = ()) -> None:
    """Print a chart of a line and of marked points, `height` rows high, with any `ticks` on the x-axis."""
    figure = plotext.figure
    figure.clear()
    figure.plot_size(min(_WIDTH, output.console().width), height)
    figure.draw(figure.signal(*map(list, zip(*line, strict=True)), marker="·").lines())
    figure.draw(figure.signal(*map(list, zip(*points, strict=True)), marker="o"))
    if ticks:
        figure.ruler("x").ticks(list(ticks), [f"{each:,}" for each in ticks])
    output.say(str(figure.build().string(colorless=True)).rstrip())


def learning_curve(report: RunReport) -> None:
    """Print a chart of each of a run's reward and loss curves that has more than one point."""
    curves = {"curve": report.curve or []} | (report.curves or {})
    for name, title in _TITLES.items():
        if len(curve := curves.get(name, [])) > 1:
            output.say(f"{title}, by step", "bold")
            plot(curve, curve, height=12, ticks=sorted({round(curve[-1][0] * quarter / 4) for quarter in range(1, 5)}))
