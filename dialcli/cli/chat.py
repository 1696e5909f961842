import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from dialcli.cli.options import (
    CorpusOption,
    DeviceOption,
    JsonOption,
    LlmOption,
    SeedOption,
    WorkspaceOption,
    YesOption,
    open_llm,
    open_workspace,
)
from dialcli.methods import BENCH

if TYPE_CHECKING:
    from dialcli.dialogue import Move
    from dialcli.tasks import Task


def chat(
    context: typer.Context,
    agent: Annotated[str, typer.Argument(help="`bench`, `vanilla`, a run, or PLANNER+RANKER.")] = BENCH,
    case: Annotated[str | None, typer.Option(metavar="ID", help="Argue this case of the corpus.")] = None,
    question: Annotated[str | None, typer.Option(metavar="TEXT", help="The question presented.")] = None,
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
    """Talk to an agent: a line is a turn. Nothing that you type is stored."""
    from dialcli import progress
    from dialcli.agents.loading import BENCH_TASK, Loader, runs_of
    from dialcli.cli import output
    from dialcli.dialogue import State, Turn
    from dialcli.experience.prompts import with_question
    from dialcli.tasks import load_task

    opened = open_workspace(context)
    runs = runs_of(opened, agent, speaking=True)
    task, background = load_task(runs[-1].record.task if runs else BENCH_TASK), ""
    if case is not None:
        found = opened.corpora.get(corpus)
        [dialogue] = opened.corpora.read(found, [found.find(case)])
        task, background = load_task(found.task), dialogue.context
        progress.note(f"{dialogue.title or dialogue.id}\n{dialogue.question}")
    state = State(with_question(background, question) if question else background, ())
    speaker = Loader(opened, corpus, device, keeps_embeddings=False).speaker(
        agent, task, open_llm(llm, device, yes=yes), seed
    )
    for line in _lines(task):
        state = State(state.context, (*state.history, Turn("partner", line)))
        move = speaker.respond(state)
        state = State(state.context, (*state.history, Turn("agent", move.text)))
        if as_json or not (sys.stdin.isatty() and sys.stdout.isatty()):
            output.print_json(move)
        else:
            output.say(f"{task.roles['agent']}: {move.text}", "bold")
            for reason in _reasons(move) if explain else ():
                output.say(reason, "dim", indent=2)


def _lines(task: "Task") -> Iterator[str]:
    from dialcli import progress

    if not sys.stdin.isatty():
        yield from (line.decode("utf-8-sig", errors="replace").strip() for line in sys.stdin.buffer)
        return
    progress.note("Begin with your opening. Enter sends a turn, and Ctrl-D ends the argument.")
    while True:
        print(f"\n{task.roles['partner']}: ", end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()


def _reasons(move: "Move") -> Iterator[str]:
    facts = {"heard": move.heard, "appraisal": move.appraisal, "act": move.act, "drew on": move.focus}
    yield from (f"{name}: {value}" for name, value in facts.items() if value)
    if move.q_values:
        yield "Q: " + ", ".join(f"{node.rpartition('/')[2]} {value:+.2f}" for node, value in move.q_values.items())
    for text, score in move.scores.items():
        yield f"rank {score:+.1f}, variety {move.variety.get(text, 0):+.1f}: {text}"
    yield from (f"dropped ({fault}): {text}" for text, fault in move.rejected.items())
