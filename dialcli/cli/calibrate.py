"""`dialcli calibrate`, and how a calibration is shown."""

from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli import completing
from dialcli.cli.options import DeviceOption, JsonOption, WorkspaceOption, open_workspace

if TYPE_CHECKING:
    from dialcli.methods.base import Calibration


def calibrate(
    context: typer.Context,
    run: Annotated[str, typer.Argument(metavar="RUN", help="A trained ranker.", autocompletion=completing.runs)],
    # `--target a b` leaves `b` here.
    more_targets: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="DOMAIN")] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="DOMAIN...", help="By default all other domains.", autocompletion=completing.domains),
    ] = None,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Predict a ranker's hit rate in other domains."""
    from dialcli.cli import output
    from dialcli.methods.rankers.calibration import calibrate_run
    from dialcli.progress import note

    if more_targets and not target:
        raise typer.BadParameter("name one run, and domains after --target.")
    opened = open_workspace(context)
    found = opened.runs.get(run)
    calibration = calibrate_run(opened, found, [*(target or []), *(more_targets or [])], device)
    if as_json:
        note(calibration.verdict)
        output.print_json(summary(calibration))
    else:
        show(calibration)
        output.say(f"To reuse the line, give `dialcli train rol` --calibration {run}", "dim")


def summary(calibration: "Calibration") -> dict[str, object]:
    """Return the calibration's figures that `--json` prints."""
    names = "k", "b", "r2", "pairs", "predicted", "trusted", "in_domain_hit_rate", "targets", "states"
    return {name: getattr(calibration, name) for name in names}


def show(calibration: "Calibration") -> None:
    """Print the plot of agreement, the fitted line, the predicted hit rates and the verdict."""
    from dialcli.cli import output

    scale = "probit scale" if calibration.probit else "raw scale"
    output.say(f"Agreement on the targets (up) against in domain (across), {scale}", "bold")
    _plot(calibration)
    line = f"k = {calibration.k:.3f}, b = {calibration.b:.3f}, R² = {calibration.r2:.3f}"
    output.say(f"{line}, from {calibration.pairs} pairs of networks", "bold")
    states = calibration.states
    output.say(f"Targets: {', '.join(calibration.targets)} ({states['target']:,} states)")
    output.say(f"hit_at_1 in domain: {calibration.in_domain_hit_rate:.3f} ({states['in_domain']:,} held-out states)")
    by_s, by_d = ("none" if rate is None else f"{rate:.3f}" for rate in calibration.predicted.values())
    output.say(f"Predicted on the targets, without their labels: {by_s} (ALine-S), {by_d} (ALine-D)")
    output.say(calibration.verdict, "green" if calibration.trusted else "yellow")


def _plot(calibration: "Calibration") -> None:
    import numpy as np
    from scipy.special import ndtri

    from dialcli.cli import charts

    points = ndtri(calibration.points) if calibration.probit else np.array(calibration.points)
    ends = float(points[:, 0].min()), float(points[:, 0].max())
    charts.plot([(across, calibration.k * across + calibration.b) for across in ends], points.tolist(), height=18)
