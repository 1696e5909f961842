"""The agent, its four ablations and its baselines, trained and then measured on the same held-out cases."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from dialcli.agents.loading import Loader
from dialcli.backends import catalog
from dialcli.backends.llm import LanguageModel
from dialcli.evaluation.conversation import Setting, converse
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.judging import FEWEST_CASES, moments
from dialcli.evaluation.plans import ActValues, plan_values
from dialcli.evaluation.report import Report
from dialcli.methods import FEWSHOT, VOICES
from dialcli.methods.training import Request
from dialcli.metrics.intervals import Estimate
from dialcli.reproduction.runs import trained
from dialcli.tasks import load_task
from dialcli.workspace.entries import Corpus
from dialcli.workspace.runs import Run

OURS = "dual"
ABLATIONS: dict[str, dict[str, Any]] = {
    "dual-no-appraisal": {"appraises": False},
    "dual-no-succinctness": {"succinctness_weight": 0},
    "dual-no-novelty": {"novelty_weight": 0},
    "dual-no-relevance": {"relevance_weight": 0},
}
SAUL = "saullm-7b"
SPECIALIST = f"vanilla+{SAUL}"


@dataclass(frozen=True)
class Plan:
    dialogues: int | None
    """To train on."""
    steps: int | None
    """Of each tuning."""
    cases: int
    valued: int | None
    """The held-out dialogues that planners are valued on."""
    rounds: int = 10


FULL, QUICK = Plan(None, None, 40, None), Plan(100, 100, 12, 30)


@dataclass(frozen=True)
class Study:
    plan: Plan
    llm: str
    runs: dict[str, Run]
    rows: dict[str, str]
    """The name that each agent has in the report, by its name in the results."""
    simulated: Report
    judged: Report | None
    valued: Report
    curves: dict[str, dict[int, Estimate]]
    """For each planner, what its mix of acts at each step is worth."""

    @classmethod
    def run(
        cls,
        loader: Loader,
        corpus: Corpus,
        plan: Plan,
        asked: Request,
        open_judge: Callable[[], LanguageModel] | None,
    ) -> "Study":
        """`asked` brings the language model and the device."""
        if not (task := load_task(corpus.task)).own_acts:
            task.require_acts()
        workspace, common = loader.workspace, replace(asked, corpus=corpus.name, limit=plan.dialogues)
        tuning = {"steps": plan.steps} if plan.steps else {}
        runs = {name: trained(workspace, replace(common, method=name, overrides=tuning), asked.llm) for name in VOICES}
        for name in (OURS, *ABLATIONS):
            runs[name] = trained(workspace, replace(common, method=OURS, name=name, overrides=ABLATIONS.get(name, {})))
        named = {name: run.reference for name, run in runs.items()}
        planners = [named[name] for name in (OURS, *ABLATIONS)]
        speakers = [named[OURS], "vanilla", *(named[name] for name in VOICES), FEWSHOT]
        speakers += [SPECIALIST] * catalog.find(SAUL).path.exists()

        selection, setting = Selection(corpus.name, limit=plan.cases), Setting(asked.open_llm, device=asked.device)
        cases = HeldOutCases.select(workspace, [*planners, *speakers], selection, speaking=True)
        values = ActValues.fit(cases.dialogues(plan.valued), cases, loader)
        rows = plan_values({name: each for name in planners if (each := loader.parts(name).planner)}, values)
        valued = cases.report(planners[0]).with_rows(list(rows))
        simulated, judged = converse(workspace, speakers, selection, replace(setting, rounds=plan.rounds))[0], None
        if len({each.dialogue.case for each in moments(cases.to_argue(plan.cases), cases.task)}) >= FEWEST_CASES:
            judging = replace(setting, open_judge=open_judge or asked.open_llm, pairs=False)
            judged = converse(workspace, [*speakers, *planners], selection, judging)[0]
        curves = {name: _curve(runs[name].record.report, values) for name in (OURS, *ABLATIONS)}
        shown = {reference: name for name, reference in named.items()}
        return cls(plan, asked.open_llm().name, runs, shown, simulated, judged, valued, curves)


def _curve(report: Mapping[str, Any], values: ActValues) -> dict[int, Estimate]:
    return {step: values.of_mix(shares) for step, shares in report.get("mixes", ())}
