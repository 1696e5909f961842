"""What `chat` and `questions` both take: the papers of a case, and who asks about them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli import completing

if TYPE_CHECKING:
    from dialcli.backends.catalog import Model
    from dialcli.briefs.brief import Side
    from dialcli.rehearsal.matter import Papers
    from dialcli.rehearsal.record import Rules
    from dialcli.tasks import Task
    from dialcli.workspace import Workspace

AgentArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="AGENT",
        help="`bench` (the default), `vanilla`, a run, or PLANNER+RANKER.",
        autocompletion=completing.agents,
    ),
]
BriefsOption = Annotated[
    list[Path] | None, typer.Option("--brief", metavar="FILE", help="PDF, DOCX, Markdown or text; yours first.")
]
QuestionOption = Annotated[str | None, typer.Option("--question", metavar="TEXT", help="The question presented.")]
SideOption = Annotated[
    str | None,
    typer.Option(
        "--side",
        metavar="petitioner|respondent",
        help="Your side.",
        autocompletion=lambda: ["petitioner", "respondent"],
    ),
]
HeatOption = Annotated[
    str | None,
    typer.Option(
        "--bench",
        metavar="cold|normal|hot",
        help="How hard it pushes.",
        autocompletion=lambda: ["cold", "normal", "hot"],
    ),
]
ImproviseOption = Annotated[
    bool | None,
    typer.Option("--improvise/--no-improvise", help="Let the model word the questions itself. Only a large one can."),
]
_JUDGES = 3


def task_of(workspace: "Workspace", agent: str | None, corpus: str | None = None) -> "Task":
    """That of the agent's own run, or else of the corpus that was named."""
    from dialcli.agents.names import BENCH_TASK, runs_of
    from dialcli.games import match_of
    from dialcli.methods import BENCH, FIXED, PLANNERS, RULES
    from dialcli.tasks import load_task

    if agent and Path(agent).suffix and Path(agent).is_file():
        raise typer.BadParameter(f"that is a file. Write --brief {agent}", param_hint="AGENT")
    if runs := [run for run in runs_of(workspace, agent) if run.name != BENCH] if agent else []:
        # A planner's task has its acts.
        return load_task(max(reversed(runs), key=lambda run: run.record.method in PLANNERS).record.task)
    if corpus is None and agent and agent.partition(":")[0] in (RULES, FIXED):
        tasks = {name: load_task(task) for name, task in workspace.corpora.tasks().items()}
        playing = [name for name, task in tasks.items() if match_of(task) and agent == RULES]
        corpus = next(iter(playing or [name for name, task in tasks.items() if task.dimensions]), None)
    return load_task(workspace.corpora.get(corpus).task if corpus else BENCH_TASK)


def side_of(word: str | None) -> "Side | None":
    from dialcli.briefs.sides import side_named

    if word is not None and side_named(word) is None:
        raise typer.BadParameter("choose petitioner (or appellant) or respondent (or appellee).", param_hint="--side")
    return side_named(word) if word else None


def heat_of(task: "Task", name: str | None) -> str:
    if name is not None and name.lower() not in task.moot.heats:
        raise typer.BadParameter(f"choose from {', '.join(task.moot.heats)}.", param_hint="--bench")
    return (name or "normal").lower()


def rules_of(
    task: "Task", agent: str | None, model: "Model | None", seed: int, heat: str, improvise: bool | None
) -> "Rules":
    from dialcli.methods import BENCH, RULES
    from dialcli.rehearsal.record import Rules

    if model is None:
        return Rules(task.name, agent or RULES, "", seed, heat, 1, task.moot.minutes, False)
    if improvise is None:
        improvise = not task.repertoire.acts
    if not task.is_hearing:
        usual = "vanilla" if task.own_acts else RULES
        return Rules(task.name, agent or usual, model.label, seed, heat, 1, task.moot.minutes, improvise)
    return Rules(task.name, agent or BENCH, model.label, seed, heat, _JUDGES, task.moot.minutes, improvise)


def describe(papers: "Papers") -> None:
    """So that the user can see what was read, and correct it."""
    from dialcli.progress import note

    if papers.title:
        note(papers.title)
    for each in papers.filings:
        note(f"{each.file}: {'yours' if each.ours else 'the other side'}")
    if papers.briefs:
        note(f"Your side: {papers.side or 'not found'} (see --side)")
    if papers.question or papers.briefs:
        note(papers.question or "The question presented was not found (see --question).")
