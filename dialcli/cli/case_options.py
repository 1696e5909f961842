"""What `chat` and `questions` both take: the papers of a case, and who asks about them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli import completing

if TYPE_CHECKING:
    from dialcli.backends.catalog import Model
    from dialcli.briefs.brief import Side
    from dialcli.rehearsal.case import Papers
    from dialcli.rehearsal.record import Rules
    from dialcli.taskspec.task import Task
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
    """Return the task that goes with the AGENT argument, which is easily given a brief by mistake."""
    from dialcli.agents import choosing

    if agent and Path(agent).suffix and Path(agent).is_file():
        raise typer.BadParameter(f"that is a file. Write --brief {agent}", param_hint="AGENT")
    return choosing.task_of(workspace, agent, corpus)


def side_of(word: str | None) -> "Side | None":
    """Return the side that `--side` names, or None if it was left out. Raise a usage error for any other word."""
    from dialcli.briefs.sides import side_named

    if word is not None and side_named(word) is None:
        raise typer.BadParameter("choose petitioner (or appellant) or respondent (or appellee).", param_hint="--side")
    return side_named(word) if word else None


def heat_of(task: "Task", name: str | None) -> str:
    """Return the heat that `--bench` names, by default `normal`. Raise a usage error if the task has no such heat."""
    if name is not None and name.lower() not in task.moot.heats:
        raise typer.BadParameter(f"choose from {', '.join(task.moot.heats)}.", param_hint="--bench")
    return (name or "normal").lower()


def rules_of(
    task: "Task", agent: str | None, model: "Model | None", seed: int, heat: str, improvise: bool | None
) -> "Rules":
    """Return a rehearsal's rules from the options, with the task's defaults for the agent, panel and clock."""
    from dialcli.agents.kind import agents_of
    from dialcli.rehearsal.record import Rules

    kind, judges = agents_of(task), _JUDGES if task.is_hearing else 1
    improvises = model is not None and (kind.improvises if improvise is None else improvise)
    return Rules(
        task.name, agent or kind.usual, model.label if model else "", seed, heat, judges, task.moot.minutes, improvises
    )


def describe(papers: "Papers") -> None:
    """Print on stderr what was read from the papers, so that the user can correct it."""
    from dialcli.progress import note

    if papers.title:
        note(papers.title)
    for each in papers.filings:
        note(f"{each.file}: {'yours' if each.ours else 'the other side'}")
    if papers.briefs:
        note(f"Your side: {papers.side or 'not found'} (see --side)")
    if papers.question or papers.briefs:
        note(papers.question or "The question presented was not found (see --question).")
