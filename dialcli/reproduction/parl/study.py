"""Three runs, and their replies to test conversations. What is there already is not made again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.kind import EvalOptions
from dialcli.evaluation.report import Report
from dialcli.methods.parl.user_simulator import TURNS
from dialcli.methods.request import TrainingRequest
from dialcli.reproduction.runs import trained
from dialcli.tasks.empathy.evaluate import BASELINES, EmpathyEvaluator
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.workspace.entries import Corpus
from dialcli.workspace.runs import Run

OURS, TUNED, UNTUNED = "parl", "parl-paper", "parl-paper-fixed"
RUNS: dict[str, tuple[str, dict[str, Any]]] = {
    OURS: ("default", {}),
    TUNED: ("paper", {}),
    UNTUNED: ("paper", {"tunes_temperature": False, "temperature": 0.2}),
}
"""Each with its preset, and what it changes."""
_MOST_SIMULATED = 32
_RANDOM_STEPS = 1000


@dataclass(frozen=True)
class ParlStudy:
    """A study holds the three runs, and the reports on their replies in real and in simulated conversations."""

    runs: dict[str, Run]
    real: Report
    published: Report
    """The same replies, with the leads of the paper's agent."""
    simulated: Report

    @classmethod
    def run(
        cls,
        loader: Loader,
        corpus: Corpus,
        open_llm: Callable[[], LanguageModel],
        steps: int | None,
        limit: int,
    ) -> "ParlStudy":
        """Train the runs that are not there yet, and compare the default and the published one with the baselines."""
        # A short run keeps the paper's share of random steps.
        settings = {"steps": steps, "random_steps": min(max(steps // 4, 1), _RANDOM_STEPS)} if steps else {}
        runs = {}
        for name, (preset, changed) in RUNS.items():
            asked = TrainingRequest(
                "parl", corpus.name, (), name, preset, overrides=changed | settings, device=loader.device
            )
            runs[name] = trained(loader.workspace, replace(asked, open_llm=open_llm), open_llm().name)
        ours, theirs = runs[OURS].reference, runs[TUNED].reference

        def compared(names: list[str], dialogues: int, rounds: int) -> Report:
            cases = HeldOutCases.select(loader.workspace, [ours, theirs], Selection(corpus.name), speaking=False)
            speaking, options = replace(loader, sources=cases.sources), EvalOptions(open_llm, dialogues, rounds=rounds)
            evaluator = EmpathyEvaluator(EmpathyTask.of(cases.task), cases, speaking, options)
            return evaluator.simulate(names) if rounds else evaluator.offline(names)

        return cls(
            runs,
            compared([ours, theirs, *BASELINES], limit, 0),
            compared([theirs, "vanilla", "random"], limit, 0),
            compared([ours, theirs, *BASELINES], min(limit, _MOST_SIMULATED), TURNS),
        )
