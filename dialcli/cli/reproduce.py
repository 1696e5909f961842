from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from dialcli.cli.options import (
    CorpusOption,
    DeviceOption,
    JsonOption,
    WorkspaceOption,
    YesOption,
    choose_llm,
    inherited,
    open_llm,
    open_workspace,
)

app = typer.Typer()


@app.callback(no_args_is_help=True)
def reproduce(workspace: WorkspaceOption = None, as_json: JsonOption = False) -> None:
    """Rebuild a paper's tables and figures."""


@app.command()
def rol(
    context: typer.Context,
    quick: Annotated[bool, typer.Option("--quick", help="Three domains; fewer seeds, steps and dialogues.")] = False,
    folder: Annotated[
        Path | None,
        typer.Option("--output", metavar="FOLDER", file_okay=False, help="By default rol-CORPUS or rol-CORPUS-quick."),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="CORPUS", help="Also predict the hit rate on this corpus of the same task.")
    ] = None,
    domain: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Train only on this; repeatable.")] = None,
    seeds: Annotated[int | None, typer.Option(min=1, metavar="N", help="By default 3, or 2 with --quick.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="Of each round of training.")] = None,
    judge_llm: Annotated[str | None, typer.Option(metavar="MODEL", help="A judge for CS, PS and GS.")] = None,
    yes: YesOption = False,
    corpus: CorpusOption = None,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Test the claims of the Reward-on-the-Line paper, and write a report. It resumes after a kill."""
    from dialcli.agents.loading import Loader
    from dialcli.cli import output
    from dialcli.reproduction.rol import report, verdicts
    from dialcli.reproduction.rol.judged import judged
    from dialcli.reproduction.rol.plan import Plan
    from dialcli.reproduction.rol.scores import Scores
    from dialcli.reproduction.rol.study import Study
    from dialcli.tasks import load_task

    opened = open_workspace(context)
    source, far = opened.corpora.get(corpus), opened.corpora.get(target) if target else None
    task = load_task(source.task)
    plan = Plan.of(source, task, quick=quick, domains=domain or (), seeds=seeds, steps=steps)
    # A wrong judge or folder is refused now, not after the training.
    if judge_llm:
        choose_llm(judge_llm, device, yes=yes)
    study = Study.prepare(Loader(opened, source.name, device, keeps_embeddings=True), source, task, plan, far)
    folder = folder or Path(f"rol-{source.name}{'-quick' * quick}")
    folder.mkdir(parents=True, exist_ok=True)
    study.run()
    scores = Scores(study)
    opinions = judged(study, partial(open_llm, judge_llm, device, yes=True) if judge_llm else None)
    claims = list(verdicts.claims(scores, opinions))
    path = report.write(scores, opinions, claims, folder)
    if inherited(context, "as_json"):
        output.print_json({"report": str(path), "claims": claims, "judge": opinions} | report.summary(scores))
    else:
        output.table(["claim", "verdict"], [(each.claim, each.verdict) for each in claims])
        output.say(f"The report is {path}.")
