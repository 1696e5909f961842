"""Agents play held-out cases to their end, each against the same simulated partners."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.agents.names import Name
from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Agent, Dialogue, Role, State, Turn
from dialcli.errors import unknown
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases
from dialcli.evaluation.report import Result
from dialcli.evaluation.simulation import Simulation, StoredSpeaker
from dialcli.files import digest
from dialcli.games.game import Match

LLM = "llm"
_FEWEST_EPISODES = 400
_LISTINGS_WITH_AN_LLM = 30


def play(
    match: Match, name: str, agent: Agent, partner: Agent, dialogue: Dialogue, *, partner_opens: bool
) -> Simulation:
    """Until it is over, or has gone on too long."""
    state, moves = State(dialogue.context, ()), []
    sides: list[tuple[Role, Agent]] = [("agent", agent), ("partner", partner)]
    while not match.is_over(state) and len(state.history) < match.most_turns:
        role, player = sides[(len(state.history) + partner_opens) % 2]
        move = player.respond(state)
        moves += [move] if role == "agent" else []
        state = State(state.context, (*state.history, Turn(role, move.text)))
    return Simulation(name, dialogue, state.history, moves)


def scored(match: Match, played: Mapping[str, Sequence[Simulation]], home: set[str]) -> Iterator[Result]:
    """Every episode counts, however it ended."""
    scores = {
        name: [match.scores(State(each.dialogue.context, each.turns)) for each in its] for name, its in played.items()
    }
    first = next(iter(played))
    for metric in scores[first][0]:
        earned = {name: np.array([each[metric] for each in rows], float) for name, rows in scores.items()}
        yield from estimates(metric, earned, [each.dialogue for each in played[first]], home)


def tournament(
    match: Match,
    names: Sequence[str],
    cases: HeldOutCases,
    loader: Loader,
    *,
    partner: str | None,
    open_llm: Callable[[], LanguageModel],
    limit: int | None,
    seed: int,
) -> tuple[list[Result], list[Simulation]]:
    partner = partner or match.partners[0]
    if partner not in (*match.partners, LLM):
        raise unknown("--partner for this task", partner, (*match.partners, LLM))
    task, outputs = cases.task, loader.outputs
    writing = [name for name in names if Name.read(cases.workspace, name).only_prompts]

    def writer(name: str) -> Agent:
        return StoredSpeaker.named(name, task, loader.voices.own(name) or open_llm(), loader, seed)

    agents = {name: writer(name) if name in writing else loader.player(name, task, seed) for name in names}
    model = open_llm().untuned if partner == LLM else None
    if not (dialogues := cases.dialogues(limit or (_LISTINGS_WITH_AN_LLM if model or writing else None))):
        raise cases.nothing("to play")
    episodes = dialogues * (1 if limit or model or writing else math.ceil(_FEWEST_EPISODES / len(dialogues)))
    played: dict[str, list[Simulation]] = {name: [] for name in names}
    for number, dialogue in enumerate(progress.each(f"Playing {len(episodes)} episodes", episodes)):
        seated = partial(match.partner, partner, key := digest(dialogue.id, number // len(dialogues), seed), model)
        opponent = StoredSpeaker(partner, (key, model.key, task.key), seated, outputs) if model else seated()
        with progress.quiet():
            for name, agent in agents.items():
                played[name].append(play(match, name, agent, opponent, dialogue, partner_opens=int(key, 16) % 2 == 1))
    cases.notes.append(
        f"Each agent played {len(episodes)} episodes against the {model.name if model else partner} partner."
    )
    for name in writing:
        moves = [move for each in played[name] for move in each.moves]
        ruled = sum(move.act is not None for move in moves)
        cases.notes.append(
            f"{name} wrote nothing legal in {ruled} of {len(moves)} turns, where the rules spoke for it."
        )
    return list(scored(match, played, cases.home)), [each for its in played.values() for each in its]
