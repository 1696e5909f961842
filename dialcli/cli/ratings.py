"""`dialcli ratings`, which imports, exports and summarises people's ratings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli.options import JsonOption, WorkspaceOption, open_workspace
from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.evaluation.judging.rating_summary import Summary

_NO_VERDICTS = (
    "No agreement with a judge: none has judged these turns. Run `dialcli eval --judge` with the agents, --llm and "
    "--seed that `eval --tui` had, and a --judge-llm that passes its check."
)
_FILE_ALONE = "No agreement with a judge: its verdicts are in a workspace. Add --import to set the ratings beside them."


def ratings(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="A CSV of rater,item,system,quality,score; by default the workspace's."),
    ] = None,
    store: Annotated[bool, typer.Option("--import", help="Add FILE to the workspace's ratings.")] = False,
    export: Annotated[Path | None, typer.Option(metavar="CSV", help="Write the ratings to this file.")] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Let --import change stored scores, or --export write over a file.")
    ] = False,
    remove: Annotated[str | None, typer.Option(metavar="RATER", help="Remove that rater's stored ratings.")] = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Unblind and analyse people's ratings."""
    if (store and not file) or (replace and not (store or export)):
        raise typer.BadParameter("--import needs a FILE, and --replace goes with --import or --export.")
    if remove is not None and (file or export):
        raise typer.BadParameter("it stands alone.", param_hint="--remove")
    if export and export.exists() and not replace:
        raise DialError(f"{export} exists. Name another file, or add --replace.")
    from dialcli.cli import output
    from dialcli.evaluation.judging.rating_files import read_ratings, write_ratings
    from dialcli.evaluation.judging.rating_summary import summarise
    from dialcli.progress import note
    from dialcli.workspace.removal import remove_ratings

    given, notes = read_ratings(file) if file else ([], [])
    verdicts = []
    if store or not file:
        opened = open_workspace(context)
        stored = opened.ratings
        if store:
            new, changed = stored.add(given, str(file), replacing=replace)
            notes.append(f"Imported {file}: {new} new, {changed} replaced, {len(given) - new - changed} already there.")
        if remove is not None:
            notes.append(f"Removed {remove_ratings(opened, remove)} ratings by {remove}.")
        given, verdicts = stored.all(), stored.verdicts()
    if export and not given:
        raise DialError("There are no ratings to export. Make some with `dialcli eval --tui`.")
    if export:
        write_ratings(export, given)
        notes.append(f"Wrote {len(given)} ratings to {export}.")
    summary = summarise(given, verdicts)
    if not given:
        notes.append("There are no ratings yet. Run `dialcli eval --tui`, or `dialcli ratings --import FILE`.")
    elif not summary.judge:
        notes.insert(0, _FILE_ALONE if file and not store else _NO_VERDICTS)
    if as_json:
        output.print_json(vars(summary) | {"notes": notes})
    elif given:
        _show(summary)
    for line in notes:
        note(line)


def _show(summary: "Summary") -> None:
    from dialcli.cli import output

    def section(title: str, headers: list[str], rows: list[list[object]]) -> None:
        if rows:
            output.say(title, "bold")
            output.table(headers, rows)
            output.say()

    output.say(f"Ratings: {summary.ratings:,}. Raters: {summary.raters:,}. Items: {summary.items:,}.\n")
    by_quality = sorted(summary.intervals, key=lambda each: (list(summary.alpha).index(each.quality), -each.value))
    section(
        "Mean scores",
        ["quality", "system", "mean [95% interval]", "n"],
        [[each.quality, each.system, each.shown(), each.n] for each in by_quality],
    )
    section(
        "Differences, for the same rater and item",
        ["system", "less", "quality", "lead [95% interval]", "n"],
        [[each.system, each.against, each.quality, each.shown("+.3f"), each.n] for each in summary.differences],
    )
    section(
        "Pairs; a tie counts half",
        ["system", "against", "quality", "won-tied-lost", "win rate"],
        [[p.system, p.against, p.quality, f"{p.wins}-{p.ties}-{p.losses}", p.shown()] for p in summary.pairs],
    )
    alphas = list(summary.alpha.items())
    if summary.alpha:
        alphas.append(("general (all scores)", summary.general_alpha))
    alphas += [(f"{quality}, in pairs", alpha) for quality, alpha in summary.pair_alpha.items()]
    if any(alpha is not None for _, alpha in alphas):
        rows: list[list[object]] = [[name, "undefined" if alpha is None else f"{alpha:.3f}"] for name, alpha in alphas]
        section("Agreement among raters", ["quality", "Krippendorff's alpha (interval)"], rows)
    else:
        output.say("Krippendorff's alpha is undefined: it takes two raters of the same turns, and scores that vary.\n")
    section(
        "Agreement with the judge",
        ["judge", "quality", "measure", "value [95% interval]", "n"],
        [[each.judge, each.quality, each.measure, each.shown(), each.n] for each in summary.judge],
    )
