"""Compares rankers and planners on real dialogues, with no language model."""

from collections.abc import Iterator, Mapping, Sequence

from dialcli.agents.loading import Loader
from dialcli.agents.names import Name
from dialcli.dialogue import Dialogue, Ranker
from dialcli.errors import DialError
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.report import METRICS, Report, Result
from dialcli.evaluation.trial import Trial
from dialcli.experience.rewards import pays_picks
from dialcli.methods import BASELINES, PROMPTED, RULES
from dialcli.workspace import Workspace


def compare(
    workspace: Workspace,
    agents: Sequence[str],
    asked: Selection,
    *,
    history: int | None = None,
    device: str | None = None,
) -> Report:
    names = list(dict.fromkeys(agents or newest_run(workspace, asked.corpus)))
    for name in names:
        if (read := Name.read(workspace, name)).voice or read.mind in (*PROMPTED, RULES):
            raise DialError(f"{name} only speaks, so it is measured in conversation. Add --simulate or --judge.")
    cases = HeldOutCases.select(workspace, names, asked, speaking=False)
    # Only the corpus's own text is encoded here, so its embeddings outlive the runs.
    loader = Loader(workspace, cases.corpus.name, device, cases.corpus.sources)
    parts = {name: loader.parts(name) for name in names}
    planners = {name: each.planner for name, each in parts.items() if each.planner}
    for name in [name for name, its in planners.items() if its.task.repertoire.labels != cases.task.repertoire.labels]:
        problem = f"{name} plans other acts than those that {cases.corpus.name} is measured with"
        if not parts[name].ranker:
            raise DialError(f"{problem}. Train it again on that, or fix the acts with `dialcli corpora task`.")
        cases.notes.append(f"{problem}, so only its ranker is measured.")
        del planners[name]
    if not agents and not planners:
        parts |= {name: loader.parts(name) for name in BASELINES}
    rankers = {name: each.ranker for name, each in parts.items() if each.ranker}
    dialogues, rows = cases.dialogues(asked.limit), list[Result]()
    if rankers:
        rows += _ranking(rankers, dialogues, cases, loader, history)
    if planners or not rankers:
        from dialcli.evaluation.plans import ActValues, plan_values

        rows += plan_values(planners, ActValues.fit(dialogues, cases, loader))
    return cases.report(next(iter(parts))).with_rows(rows)


def newest_run(workspace: Workspace, corpus: str | None) -> list[str]:
    return [run.name for run in workspace.runs.readable() if corpus in (None, run.record.corpus)][-1:]


def _ranking(
    rankers: Mapping[str, Ranker],
    dialogues: Sequence[Dialogue],
    cases: HeldOutCases,
    loader: Loader,
    history: int | None,
) -> Iterator[Result]:
    # Every agent's pick_reward is measured with the default encoder, whichever it ranks with.
    trial = Trial(
        dialogues, cases.workspace.candidates.by_state(cases.corpus.name), cases.task, loader.embedder, history
    )
    if not trial.pools:
        raise cases.nothing(f"with {'enough' if cases.task.short_dialogues else 'eight or more'} turns by the agent")
    picks = {name: trial.picks(ranker) for name, ranker in rankers.items()}
    for metric in (name for name in METRICS if name in trial.measures):
        pooled = [trial.pools[row].decision.dialogue for row in trial.measures[metric].rows]
        earned = {agent: trial.earned(metric, chosen) for agent, chosen in picks.items()}
        yield from estimates(metric, earned, pooled, cases.home)
    if pays_picks(cases.task) and "pick_reward" not in trial.measures:
        cases.notes.append("pick_reward is left out: none of these cases has a goal, such as a conclusion.")
    if "top_selection" not in trial.measures:
        cases.notes.append(
            f"top_selection and ROUGE need generated pools: run `dialcli generate-candidates --split {cases.split}`."
        )
