"""`dialcli questions`, which lists hard questions on a user's briefs."""

from itertools import groupby, islice
from pathlib import Path
from typing import Annotated

import typer

from dialcli.cli import case_options
from dialcli.cli.case_options import AgentArgument, HeatOption, ImproviseOption, QuestionOption, SideOption
from dialcli.cli.options import (
    DeviceOption,
    JsonOption,
    LlmOption,
    SeedOption,
    WorkspaceOption,
    YesOption,
    consent,
    open_workspace,
)


def questions(
    context: typer.Context,
    briefs: Annotated[
        list[Path], typer.Option("--brief", metavar="FILE", help="PDF, DOCX, Markdown or text; yours first.")
    ],
    agent: AgentArgument = None,
    count: Annotated[int, typer.Option("-n", "--count", min=1, metavar="N", help="How many.")] = 20,
    question: QuestionOption = None,
    side: SideOption = None,
    heat: HeatOption = None,
    improvise: ImproviseOption = None,
    llm: LlmOption = None,
    yes: YesOption = False,
    seed: SeedOption = 0,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """List hard questions on your briefs.

    They stand by issue, each with its page. Nothing is stored.
    """
    from dialcli import progress
    from dialcli.agents.choosing import llm_for_agent
    from dialcli.cli import output
    from dialcli.rehearsal.case import Papers
    from dialcli.rehearsal.moot.questions import ask, by_issue
    from dialcli.rehearsal.resources import Resources
    from dialcli.taskspec.inquiry import InquiryTask

    opened = open_workspace(context)
    task = case_options.task_of(opened, agent)
    if not task.moot.frames:
        raise typer.BadParameter(
            f"an agent of the task {task.name} asks no questions about briefs.", param_hint="AGENT"
        )
    heat = case_options.heat_of(task, heat)
    papers = Papers(question=question or "", side=case_options.side_of(side)).with_briefs(briefs)
    case_options.describe(papers)
    resources = Resources(opened, llm_for_agent(opened, agent, llm, device, consent(yes)), device=device)
    setup = resources.prepare(papers, case_options.rules_of(task, agent, resources.llm, seed, heat, improvise))
    written = islice(ask(setup, InquiryTask.of(task), resources.host(setup).agent), count)
    asked = [each for _, each in zip(progress.each("Writing questions", range(count)), written, strict=False)]
    if len(asked) < count:
        progress.note(f"These briefs gave only {len(asked)} points to ask about.")
    matter, asked = setup.matter, by_issue(asked, setup.matter.issues)
    if as_json:
        about = {"title": matter.title, "question": matter.question, "side": matter.side, "briefs": matter.filings}
        output.print_json({"questions": asked} | about)
        return
    for issue, group in groupby(enumerate(asked, start=1), key=lambda pair: pair[1].issue):
        output.say(f"\n{issue or 'Questions'}", "bold yellow")
        for number, each in group:
            output.say(f"\n{number}. {each.text}", indent=2)
            details = [source.citation for source in each.sources] + [(each.act or "").replace("_", " ")]
            output.say("; ".join(filter(None, details)), "dim", indent=2)
