"""Compares agents by what they say: in simulated dialogues, and before a judge."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.backends.llm import LanguageModel
from dialcli.errors import DialError
from dialcli.evaluation import judging, simulation_scores
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.judge import Judge
from dialcli.evaluation.report import Report
from dialcli.evaluation.simulation import Simulation, Stage, StoredSpeaker
from dialcli.experience.labeller import SmallLabeller
from dialcli.experience.topics import topics
from dialcli.methods import BENCH, PLAIN_SPEAKERS
from dialcli.workspace import Workspace

_SIMULATED_CASES = 12
_JUDGED_CASES = 20


@dataclass(frozen=True)
class Setting:
    open_llm: Callable[[], LanguageModel]
    open_judge: Callable[[], LanguageModel] | None = None
    rounds: int = 0
    """Of each simulation; 0 for none."""
    partner_writes: bool = True
    seed: int = 0
    device: str | None = None


def converse(
    workspace: Workspace, agents: Sequence[str], asked: Selection, setting: Setting
) -> tuple[Report, list[Simulation]]:
    names = list(dict.fromkeys(agents or (BENCH, *PLAIN_SPEAKERS)))
    cases = HeldOutCases.select(workspace, names, asked, speaking=True)
    loader = Loader(workspace, cases.corpus.name, setting.device, keeps_embeddings=True)

    def speakers() -> list[StoredSpeaker]:
        return [StoredSpeaker(name, cases.task, setting.open_llm(), loader, setting.seed) for name in names]

    report, simulations = Report(cases.corpus.name, asked.split, names[0], cases.notes), list[Simulation]()
    if setting.rounds:
        report, simulations = _simulated(report, speakers(), cases, asked.limit or _SIMULATED_CASES, loader, setting)
    if setting.open_judge:
        judge = Judge(cases.task, setting.open_judge(), workspace.outputs)
        report = _judged(report, speakers, cases, asked.limit or _JUDGED_CASES, judge)
    return report, simulations


def _simulated(
    report: Report, agents: Sequence[StoredSpeaker], cases: HeldOutCases, limit: int, loader: Loader, setting: Setting
) -> tuple[Report, list[Simulation]]:
    dialogues = cases.to_argue(limit)
    found = {each.id: topics(each, cases.task, loader.embedder) for each in dialogues}
    stage = Stage(
        cases.task, loader, setting.open_llm() if setting.partner_writes else None, setting.rounds, setting.seed
    )
    played: dict[str, list[Simulation]] = {agent.name: [] for agent in agents}
    with progress.track(f"Arguing {len(dialogues)} cases", len(dialogues) * len(agents) * setting.rounds) as advance:
        for dialogue in dialogues:
            for agent in agents:
                played[agent.name].append(stage.argue(agent, dialogue, found[dialogue.id], advance))
    rows, rounds = simulation_scores.reach(played, found, loader.embedder)
    rows += simulation_scores.act_divergences(played, SmallLabeller.shipped(cases.task, loader.embedder))
    rows += simulation_scores.workings(played)
    rows += simulation_scores.ranker_leads(played, cases.task, loader.embedder)
    return replace(report.with_rows(rows), rounds=rounds), [
        each for simulations in played.values() for each in simulations
    ]


def _judged(
    report: Report, agents: Callable[[], Sequence[StoredSpeaker]], cases: HeldOutCases, limit: int, judge: Judge
) -> Report:
    at = judging.moments(cases.to_argue(limit), cases.task)
    if len({moment.dialogue.case for moment in at}) < judging.FEWEST_CASES:
        raise DialError(
            f"Checking a judge takes {judging.FEWEST_CASES} held-out cases. Raise --limit, or ingest more dialogues."
        )
    report = replace(report, judge=(check := judging.check(judge, at)))
    if not check.fit:
        return report
    said = {
        agent.name: [agent.respond(moment.state).text for moment in progress.each(f"Asking {agent.name}", at)]
        for agent in agents()
    }
    return replace(
        report.with_rows(list(judging.scores(judge, at, said))), pairwise=list(judging.tallies(judge, at, said))
    )
