"""`dialcli chat`, which sets up a rehearsal and runs it full-screen or on stdin and stdout."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli import case_options
from dialcli.cli.case_options import (
    AgentArgument,
    AskOption,
    BriefsOption,
    DocumentsOption,
    HeatOption,
    ImproviseOption,
    MemoOption,
    QuestionOption,
    SideOption,
)
from dialcli.cli.options import (
    CorpusOption,
    DeviceOption,
    JsonOption,
    LlmOption,
    SeedOption,
    WorkspaceOption,
    YesOption,
    llm_choice,
    open_workspace,
)
from dialcli.errors import DialError

if TYPE_CHECKING:
    from dialcli.rehearsal.session import Rehearsal


def chat(
    context: typer.Context,
    agent: AgentArgument = None,
    briefs: BriefsOption = None,
    documents: DocumentsOption = None,
    memo: MemoOption = None,
    own: AskOption = None,
    case: Annotated[str | None, typer.Option(metavar="ID", help="Argue this case of the corpus.")] = None,
    question: QuestionOption = None,
    side: SideOption = None,
    heat: HeatOption = None,
    judges: Annotated[int | None, typer.Option(min=1, max=9, metavar="N", help="On the panel; 3 by default.")] = None,
    minutes: Annotated[
        int | None, typer.Option(min=0, max=999, metavar="N", help="30 by default; 0 for no limit.")
    ] = None,
    improvise: ImproviseOption = None,
    limit_price: Annotated[str | None, typer.Option(metavar="PRICE", help="The most that a buyer may pay.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the last rehearsal, or the one numbered.")] = False,
    no_save: Annotated[bool, typer.Option("--no-save", help="Store nothing.")] = False,
    plain: Annotated[bool, typer.Option("--plain", help="Talk on stdin and stdout.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show why each turn was chosen.")] = False,
    llm: LlmOption = None,
    yes: YesOption = False,
    seed: SeedOption = 0,
    corpus: CorpusOption = None,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rehearse with an agent, and get a debrief.

    To argue a case: `dialcli chat --brief ours.pdf --brief theirs.pdf`.

    To sell to a buyer: `dialcli chat rules --question 'Oak table, $120'`.

    To talk with a run of your own: `dialcli chat RUN`. To carry on: `dialcli chat --resume [NUMBER]`.
    """
    from dialcli.backends.choosing import require_named
    from dialcli.cli import plain_chat
    from dialcli.rehearsal.case import Papers
    from dialcli.rehearsal.resources import Resources
    from dialcli.rehearsal.session import Rehearsal
    from dialcli.taskspec.loading import load_task
    from dialcli.workspace.rehearsals import LATEST

    opened, piped = open_workspace(context), as_json or not _in_a_terminal()
    if not no_save and opened.database.read_only:
        raise DialError(f"The workspace {opened.folder} is read-only. Add --no-save, or name another --workspace.")
    store, rehearsal = None if no_save else opened, None
    papers = Papers(question=question or "", side=case_options.side_of(side), limit=limit_price)
    files, briefed = case_options.documents_of(documents), bool(briefs or documents or memo or own)
    if resume:
        if (
            no_save
            or briefed
            or any(each is not None for each in (case, question, side, heat, judges, minutes, improvise, limit_price))
        ):
            raise typer.BadParameter("a rehearsal goes on with its own case and rules.", param_hint="--resume")
        rehearsal = Rehearsal.open(opened, opened.rehearsals.find(agent or LATEST))
        rules = rehearsal.rules
        model = llm_choice(opened, llm or rules.llm, device, yes=yes).model if rules.llm else None
        if model:
            require_named(model, llm)
        task = rehearsal.task
    else:
        task = case_options.task_of(opened, agent, corpus)
        if case is not None:
            fitting = [
                name for name, its in opened.corpora.tasks().items() if load_task(its, opened).extends == task.extends
            ]
            papers = papers.with_case(opened, corpus or (fitting[0] if len(fitting) == 1 else None), case)
            task = task.for_case_of(load_task(papers.task, opened))
        if limit_price is not None and not task.game:
            raise typer.BadParameter(f"the task {task.name} has no prices.", param_hint="--limit-price")
        if (briefed or side) and not task.moot.asks:
            raise typer.BadParameter(f"the task {task.name} has no briefs and no sides.", param_hint="--brief")
        if (case or question) and not task.moot.has_case:
            raise typer.BadParameter(f"the task {task.name} has no case: just begin to talk.", param_hint="--case")
        heat = case_options.heat_of(task, heat)
        if (briefs or files) and (plain or piped):
            papers = papers.with_briefs(briefs or (), files)
        papers = case_options.with_own_words(papers, memo, own)
        choice = llm_choice(opened, llm, device, yes=yes)
        model = case_options.model_for(opened, task, agent, choice, improvise, briefed=briefed)
    resources = Resources(opened, model, corpus, device, stores=not no_save)
    resources.fetch(task, briefs=bool(briefs or files))
    if rehearsal is None:
        rules = case_options.rules_of(task, agent, resources, seed, heat or "", improvise)
        rules = replace(rules, judges=judges or rules.judges, minutes=rules.minutes if minutes is None else minutes)
    if plain or piped:
        if rehearsal is None:
            papers = papers if piped or not task.moot.has_case else plain_chat.asked_for(papers, task.moot.labels)
            case_options.describe(papers)
            rehearsal = Rehearsal(resources.prepare(papers, rules), task, store)
        plain_chat.Plain(rehearsal, resources.host(rehearsal.setup), piped, explain).run()
    else:
        from dialcli.tui.chat import ChatApp

        app = ChatApp(resources, papers, rules, store, rehearsal, explain=explain, briefs=briefs or (), documents=files)
        app.run()
        if app.failure or app.return_code:
            raise app.failure or typer.Exit(1)
        if rehearsal := app.rehearsal:
            rehearsal.leave()
    _say_where(rehearsal)


def _in_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _say_where(rehearsal: "Rehearsal | None") -> None:
    from dialcli.progress import note

    if rehearsal and (id := rehearsal.id):
        note(
            f"Saved as rehearsal {id}. Carry on with `dialcli chat --resume {id}`; see `dialcli rehearsals show {id}`."
        )
