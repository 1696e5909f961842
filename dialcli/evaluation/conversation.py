"""Compares agents by what they say: in simulated dialogues, and before a judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.errors import DialError, unknown
from dialcli.evaluation import items, judging, simulation_scores
from dialcli.evaluation.comparison import newest_run
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.judge import Judge
from dialcli.evaluation.matches import LLM, tournament
from dialcli.evaluation.report import Report
from dialcli.evaluation.simulation import Simulation, Stage, StoredSpeaker
from dialcli.experience.labelling import small_labeller
from dialcli.experience.topics import topics
from dialcli.games import match_of
from dialcli.methods import BENCH, PLAIN_SPEAKERS, RULES
from dialcli.partners.user import TURNS
from dialcli.tasks import Task
from dialcli.workspace import Workspace

_SIMULATED_CASES = 12
_JUDGED_CASES = 20
_ROUNDS = 10


@dataclass(frozen=True)
class Setting:
    open_llm: Callable[[], LanguageModel]
    open_judge: Callable[[], LanguageModel] | None = None
    rounds: int | None = 0
    """Of each simulation; 0 for none, and None for the task's usual number."""
    partner: str | None = None
    """By default the usual one of the task."""
    seed: int = 0
    device: str | None = None
    pairs: bool = True
    """Whether a judge also compares the first agent with each of the others."""


def converse(
    workspace: Workspace, agents: Sequence[str], asked: Selection, setting: Setting
) -> tuple[Report, list[Simulation]]:
    names, cases, loader = _cast(workspace, agents, asked, setting)

    def speakers() -> list[StoredSpeaker]:
        return [StoredSpeaker.named(name, cases.task, setting.open_llm(), loader, setting.seed) for name in names]

    report, simulations = cases.report(names[0]), list[Simulation]()
    if setting.rounds is None:
        setting = replace(setting, rounds=TURNS if cases.task.dimensions else _ROUNDS)
    if cases.task.dimensions and (setting.rounds or not setting.open_judge):
        from dialcli.evaluation.steering import compare_prompts

        if setting.partner not in (None, LLM):
            raise unknown("--partner for this task", setting.partner, (LLM,))
        report, simulations = compare_prompts(
            names, cases, loader, setting.open_llm, limit=asked.limit, rounds=setting.rounds or 0, seed=setting.seed
        )
    elif setting.rounds and (match := match_of(cases.task)):
        rows, simulations = tournament(
            match,
            names,
            cases,
            loader,
            partner=setting.partner,
            open_llm=setting.open_llm,
            limit=asked.limit,
            seed=setting.seed,
        )
        report = report.with_rows(rows)
    elif setting.rounds:
        if setting.partner not in (None, LLM, "real"):
            raise unknown("--partner for this task", setting.partner, (LLM, "real"))
        report, simulations = _simulated(report, speakers(), cases, asked.limit or _SIMULATED_CASES, loader, setting)
    if setting.open_judge:
        judge = Judge(cases.task, setting.open_judge(), loader.outputs)
        report = _judged(report, speakers, cases, asked.limit or _JUDGED_CASES, judge, setting.pairs)
    return report, simulations


def items_to_rate(
    workspace: Workspace, agents: Sequence[str], asked: Selection, setting: Setting
) -> tuple[Task, list[items.Item], list[str]]:
    """The moments and turns that a judge would see, and notes on them."""
    names, cases, loader = _cast(workspace, agents, asked, setting)
    at = judging.moments(cases.to_argue(asked.limit or _JUDGED_CASES), cases.task)
    if not at:
        raise cases.nothing("in which the agent answers the partner with a whole turn of ordinary length")
    speakers = [StoredSpeaker.named(name, cases.task, setting.open_llm(), loader, setting.seed) for name in names]
    named, notes = items.named_apart(items.gather(at, speakers, cases.task), workspace.ratings.all())
    return cases.task, named, [*cases.notes, *notes]


def _cast(
    workspace: Workspace, agents: Sequence[str], asked: Selection, setting: Setting
) -> tuple[list[str], HeldOutCases, Loader]:
    task = HeldOutCases.select(workspace, agents or [BENCH], asked, speaking=False).task
    newest = newest_run(workspace, asked.corpus)
    own = newest or [RULES] if task.dimensions else [*newest, RULES, "random"] if match_of(task) else []
    names = list(dict.fromkeys(agents or own or (*(newest if task.own_acts else [BENCH]), *PLAIN_SPEAKERS)))
    cases = HeldOutCases.select(workspace, names, asked, speaking=not own)
    return names, cases, Loader(workspace, cases.corpus.name, setting.device, cases.sources)


def _simulated(
    report: Report, agents: Sequence[StoredSpeaker], cases: HeldOutCases, limit: int, loader: Loader, setting: Setting
) -> tuple[Report, list[Simulation]]:
    dialogues = cases.to_argue(limit)
    found = {each.id: topics(each, cases.task, loader.embedder) for each in dialogues}
    model = setting.open_llm().untuned if setting.partner != "real" else None
    stage = Stage(cases.task, loader, model, setting.rounds or _ROUNDS, setting.seed)
    played: dict[str, list[Simulation]] = {agent.name: [] for agent in agents}
    with progress.track("Simulating", len(dialogues) * len(agents) * stage.rounds) as advance:
        for dialogue in dialogues:
            for agent in agents:
                played[agent.name].append(stage.argue(agent, dialogue, found[dialogue.id], advance))
    rows, rounds, bands = simulation_scores.reach(played, found, loader.embedder, cases.home)
    if cases.task.repertoire.acts:
        rows += simulation_scores.act_divergences(
            played, cases.task, small_labeller(cases.task, loader.embedder), cases.home
        )
    rows += simulation_scores.workings(played, cases.home)
    rows += simulation_scores.ranker_leads(played, cases.task, loader.embedder, cases.home)
    return replace(report.with_rows(rows), rounds=rounds, bands=bands), [
        each for simulations in played.values() for each in simulations
    ]


def _judged(
    report: Report,
    agents: Callable[[], Sequence[StoredSpeaker]],
    cases: HeldOutCases,
    limit: int,
    judge: Judge,
    pairs: bool,
) -> Report:
    at = judging.moments(cases.to_argue(limit), cases.task)
    if len({moment.dialogue.case for moment in at}) < judging.FEWEST_CASES:
        raise DialError(
            f"Checking a judge takes {judging.FEWEST_CASES} held-out cases. Raise --limit, or ingest more dialogues."
        )
    report = replace(report, judge=(check := judging.check(judge, at)))
    if not check.fit:
        return report
    asked = items.gather(at, agents(), cases.task)
    said = {turn.system: [item.turns[place].text for item in asked] for place, turn in enumerate(asked[0].turns[:-1])}
    report = report.with_rows(list(judging.scores(judge, at, said, cases.home)))
    if not pairs:
        return report
    cases.workspace.ratings.save_verdicts(items.verdicts(judge, asked), cases.sources)
    return replace(report, pairwise=list(judging.tallies(judge, at, said)))
