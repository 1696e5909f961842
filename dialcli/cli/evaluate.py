from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli.options import CorpusOption, DeviceOption, JsonOption, WorkspaceOption, open_workspace
from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.evaluation.report import Check, Report, Result

_REQUIREMENT_MISSED = 3


def evaluate(
    context: typer.Context,
    agents: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[AGENT]...", help="Runs, `similarity`, `random`. By default the newest run and those two."
        ),
    ] = None,
    require: Annotated[
        list[str] | None, typer.Option(metavar="'METRIC>=X'", help="Exit 3 if the first agent misses it; repeatable.")
    ] = None,
    split: Annotated[str, typer.Option(metavar="test|validation", help="Tune on validation only.")] = "test",
    domain: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What counts as in domain; by default the first run's.")
    ] = None,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="At most this many dialogues.")] = None,
    history: Annotated[int | None, typer.Option(min=1, metavar="N", help="Show agents only the last N turns.")] = None,
    corpus: CorpusOption = None,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare agents on held-out cases."""
    from dialcli.cli import output
    from dialcli.evaluation.comparison import compare
    from dialcli.evaluation.report import Requirement
    from dialcli.progress import note

    try:
        requirements = [Requirement.parse(text) for text in require or []]
    except DialError as error:
        raise typer.BadParameter(str(error), param_hint="--require") from error
    if split not in ("test", "validation"):
        raise typer.BadParameter("choose test or validation.", param_hint="--split")
    report = compare(
        open_workspace(context),
        agents or [],
        corpus_name=corpus,
        domains=domain or (),
        split=split,
        limit=limit,
        history=history,
        device=device,
    )
    checks = [report.check(requirement) for requirement in requirements]
    if as_json:
        output.print_json(vars(report) | {"verdict": report.verdict, "requirements": checks})
    else:
        show(report)
    for line in [*report.notes, *map(_describe, checks)]:
        note(line)
    if not all(check.met for check in checks):
        raise typer.Exit(_REQUIREMENT_MISSED)


def show(report: "Report") -> None:
    """Out of domain and in domain; their union is left to the JSON."""
    from dialcli.cli import output
    from dialcli.evaluation.report import SUBSETS

    gaps = {(each.subset, each.metric, each.against): each for each in report.differences}
    for subset in report.subsets[:-1] or report.subsets:
        output.say(f"{report.corpus}, {report.split} split, {SUBSETS[subset]}", "bold")
        rows = []
        for each in (result for result in report.results if result.subset == subset):
            gap = gaps.get((subset, each.metric, each.agent))
            if gap is None:
                rows.append([each.metric, f"{each.n:,} in {each.cases:,} cases", ""])
            rows.append([f"  {each.agent}", _interval(each, ""), _interval(gap, "+") if gap else ""])
        output.table(["", "value [95% interval]", f"lead of {report.first_agent}"], rows)
        output.say()
    output.say(report.verdict, "bold")


def _interval(result: "Result", sign: str) -> str:
    bounds = "" if result.low is None else f" [{result.low:{sign}.3f}, {result.high:{sign}.3f}]"
    return f"{result.value:{sign}.3f}{bounds}"


def _describe(check: "Check") -> str:
    from dialcli.evaluation.report import SUBSETS

    found = "could not be measured" if check.value is None else f"has {check.value:.4f}"
    return f"{'Met' if check.met else 'Missed'}: {check.requirement}; {check.agent} {found} {SUBSETS[check.subset]}."
