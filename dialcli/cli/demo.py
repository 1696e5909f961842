"""`dialcli demo`, which runs the whole pipeline on fictional arguments."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import typer

from dialcli.cli import calibrate, ingest
from dialcli.cli.options import (
    DeviceOption,
    JsonOption,
    LlmOption,
    WorkspaceOption,
    YesOption,
    inherited,
    llm_choice,
    open_workspace,
)

if TYPE_CHECKING:
    from dialcli.dialogue import Agent, Dialogue

_GENERATED_STATES = 6
_CANDIDATES = 5
_STEPS = 300
_REAL_COMMANDS = (
    "dialcli ingest oyez --terms 2010-2021",
    "dialcli train rol --domain criminal",
    "dialcli calibrate rol-criminal",
    "dialcli eval rol-criminal similarity random",
)


def demo(
    context: typer.Context,
    llm: LlmOption = None,
    yes: YesOption = False,
    device: DeviceOption = None,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run the whole pipeline on fictional arguments.

    It has a workspace of its own in the cache folder, unless --workspace names one.
    """
    from dialcli import progress, settings
    from dialcli.agents.loading import Loader
    from dialcli.cli import output
    from dialcli.cli import report as screen
    from dialcli.data.candidates import generate
    from dialcli.demo import FICTIONAL_ARGUMENTS
    from dialcli.evaluation.run import evaluate
    from dialcli.ingest.pipeline import ingest_corpus
    from dialcli.methods.rankers.calibration import calibrate_run
    from dialcli.methods.train import train
    from dialcli.tasks.inquiry.speaker import Speaker
    from dialcli.taskspec.inquiry import InquiryTask

    opened = open_workspace(context, None if inherited(context, "workspace") else settings.cache_folder() / "demo")

    def step(number: int, title: str) -> None:
        if as_json:
            progress.note(f"{number}/6 {title}")
        else:
            output.say(f"\n{number}/6 {title}", "bold cyan")

    step(1, "Ingest 24 fictional arguments. No case, person or law in them is real.")
    ingested = ingest_corpus(opened, FICTIONAL_ARGUMENTS, corpus="fictional")
    corpus = ingested.corpus
    if not as_json:
        ingest.show(ingested)

    step(2, "Have a small language model write candidate questions")
    model = llm_choice(opened, llm, device, yes=yes, default="smollm2-360m").open()
    generated = generate(opened, corpus, corpus.entries, model, limit=_GENERATED_STATES, count=_CANDIDATES, seed=0)
    progress.note(f"{model.name} wrote {generated.candidates} candidates for {generated.states} states.")

    step(3, "Train Reward-on-the-Line on the criminal cases")
    run = train(opened, "rol", corpus=corpus.name, domain="criminal", settings={"steps": _STEPS}, device=device)

    step(4, "Calibrate")
    calibration = calibrate_run(opened, run, (), device)
    if not as_json:
        calibrate.show(calibration)

    step(5, "Evaluate. So few made-up cases show the steps, and prove nothing.")
    report = evaluate(opened, run, "similarity", "random", device=device)
    if not as_json:
        headline = [each for each in report.results if each.metric in ("hit_at_1", "pick_reward")]
        screen.show(replace(report, results=headline))

    step(6, "Question counsel in fictional cases that the agent has not seen")
    loader = Loader(opened, corpus.name, device, run.sources)
    questions = []
    for exchange in _exchanges(
        Speaker(
            InquiryTask.of(loader.task(corpus.task)),
            model,
            loader.embedder,
            loader.ranker(run.name),
            candidates=_CANDIDATES,
        ),
        list(opened.corpora.read(corpus, corpus.select("test"))),
    ):
        questions.append(exchange)
        if not as_json:
            output.say(f"\n{exchange['case']}", "bold")
            output.say(f"Counsel: {exchange['counsel']}", indent=2)
            output.say(f"Agent: {exchange['question']}", "green", indent=2)

    if as_json:
        shown = {"results": report.results, "questions": questions, "next": _REAL_COMMANDS}
        output.print_json(
            {"workspace": str(opened.folder), "run": run.name, "calibration": calibrate.summary(calibration)} | shown
        )
        return
    output.say(f"\nThe demo's workspace is {opened.folder}")
    output.say("To train on real Supreme Court arguments:", "bold")
    for command in _REAL_COMMANDS:
        output.say(f"  {command}")


def _exchanges(agent: "Agent", dialogues: "list[Dialogue]") -> Iterator[dict[str, str]]:
    for dialogue in dialogues:
        answer = [number for number, turn in enumerate(dialogue.turns) if turn.role == "partner"][2]
        move = agent.respond(dialogue.state_before(answer + 1))
        yield {"case": dialogue.title, "counsel": dialogue.turns[answer].text, "question": move.text}
