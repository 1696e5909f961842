"""Compares policies that choose prompts: by DYME's reward, METEOR and FED, and by what they choose when."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from statistics import fmean

import numpy as np

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.agents.steered import Fixed, Policy, Steered
from dialcli.backends.llm import CannotScore, LanguageModel
from dialcli.dialogue import Dialogue, Move, State, Turn
from dialcli.errors import DialError
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.fed import REPORTED, Fed
from dialcli.evaluation.held_out import HeldOutCases
from dialcli.evaluation.prompting import Hearing, Reply
from dialcli.evaluation.report import Report, Result, Tendency
from dialcli.evaluation.simulation import Simulation
from dialcli.experience.affect import learnt_cases
from dialcli.methods import FIXED, RULES
from dialcli.methods.dyme import Dyme, Reward
from dialcli.metrics.intervals import clustered_mean
from dialcli.metrics.meteor import Meteor
from dialcli.partners.user import User, opening, real_replies
from dialcli.tasks.steering import NONE
from dialcli.workspace.entries import spread

BASELINES = ("vanilla", "random", FIXED, RULES)
REWARDS: dict[Reward, str] = {"default": "dyme_reward", "mended": "dyme_reward_mended", "paper": "dyme_reward_paper"}
NEWS = {"sad news": -1, "good news": 1}
"""By the valence of the emotion that the speaker chose."""
_DIALOGUES = 48
_TO_CHOOSE_ON = 32
"""Real dialogues, or half as many simulated ones, which have twice the replies."""
_TOGETHER = 16
Said = Mapping[str, Sequence[Reply]]


def compare_prompts(
    names: Sequence[str],
    cases: HeldOutCases,
    loader: Loader,
    open_llm: Callable[[], LanguageModel],
    *,
    limit: int | None,
    rounds: int,
    seed: int,
) -> tuple[Report, list[Simulation]]:
    """The first run among the names brings its DYME, and its prompts and its backbone for the baselines."""
    task, names = cases.task, [*names, *BASELINES] if len(names) == 1 else names
    leader = next((name for name in names if loader.parts(name).steerer), None)
    if leader is None or (judge := loader.parts(leader).steerer) is None:
        raise DialError(f"The reward comes from a run's DYME. Name a run of {task.usual_method}, or train one.")
    policies = {name: loader.policy(name, task, seed, judge.prompts) for name in names if name != FIXED}
    cases = _new_to_the_heads(cases)
    dialogues = _answered(cases.dialogues(None), limit or _DIALOGUES, cases)
    model = open_llm()
    hearing = Hearing(User(task, model.untuned, seed), loader.outputs, rounds)

    def steered(name: str, policy: Policy) -> Steered:
        shared = model if loader.parts(name).steerer else loader.voices.of(leader, model)
        return Steered(policy, loader.backbone(name, task, policy.prompts, shared, seed))

    agents = {name: steered(name, policy) for name, policy in policies.items()}
    if FIXED in names:
        tried = {act: steered(FIXED, Fixed(judge.prompts, act)) for act in judge.prompts.acts}
        most = min(len(dialogues), _TO_CHOOSE_ON // (2 if rounds else 1))
        agents[FIXED] = _best_fixed(tried, judge.observe.dyme, hearing, cases, most)
    said = _heard({name: agents[name] for name in names}, dialogues, hearing, f"Replying in {len(dialogues)} dialogues")
    rows = list(_rewards(said, judge.observe.dyme, cases))
    if not rounds:
        rows += _meteor(said, cases)
        try:
            rows += list(_fed(said, Fed(hearing.user, hearing.outputs), cases))
        except CannotScore as reason:
            cases.notes.append(f"FED is left out. {reason}")
    partner = f"in {rounds} turns with a simulated user" if rounds else "to the real conversations"
    cases.notes.append(f"{loader.voices.of(leader, model).name} replied {partner}.")
    report = cases.report(names[0]).with_rows(rows)
    tendencies = [each for name in said for each in _tendencies(name, agents[name].policy, said[name], cases)]
    return replace(report, tendencies=tendencies), list(_simulations(said)) if rounds else []


def _new_to_the_heads(cases: HeldOutCases) -> HeldOutCases:
    learnt = learnt_cases(cases.task)
    entries = [entry for entry in cases.entries if not learnt(entry.case)]
    if left_out := len(cases.entries) - len(entries):
        cases.notes.append(f"{left_out:,} dialogues are left out, because the shipped classifiers learnt from them.")
    return replace(cases, entries=entries)


def _answered(dialogues: Sequence[Dialogue], limit: int, cases: HeldOutCases) -> list[Dialogue]:
    """In no domain's favour: most are emotions, and the largest is another data set."""
    usable = {each.id: each for each in dialogues if opening(each) and real_replies([each])}
    if not usable:
        raise cases.nothing("that the partner begins and the agent answers")
    entries = [replace(entry, domain="") for entry in cases.corpus.entries if entry.id in usable]
    return [usable[entry.id] for entry in spread(entries, limit)]


def _heard(agents: Mapping[str, Steered], dialogues: Sequence[Dialogue], hearing: Hearing, label: str) -> Said:
    said: dict[str, list[Reply]] = {name: [] for name in agents}
    # A real conversation has several states at once, and their beginnings must stay in the model's memory.
    size = _TOGETHER if hearing.rounds else _TOGETHER // 2
    rounds = [(name, dialogues[start : start + size]) for start in range(0, len(dialogues), size) for name in agents]
    for name, together in progress.each(label, rounds):
        with progress.quiet():
            said[name] += hearing.replies(agents[name], together)
    return said


def _best_fixed(
    by_act: Mapping[str, Steered], dyme: Dyme, hearing: Hearing, cases: HeldOutCases, limit: int
) -> Steered:
    corpus = cases.corpus
    validation = list(cases.workspace.corpora.read(corpus, corpus.select("validation")))
    dialogues = _answered(validation, limit, replace(cases, split="validation"))
    said = _heard(by_act, dialogues, hearing, f"Trying {len(by_act)} fixed prompts")
    best = max(said, key=lambda act: _earned(said[act], dyme)["default"].mean())
    cases.notes.append(f"{FIXED} is {FIXED}:{best}, the best prompt on {len(dialogues)} validation dialogues.")
    return by_act[best]


def _earned(replies: Sequence[Reply], dyme: Dyme) -> dict[Reward, np.ndarray]:
    return dyme.rewards([each.state for each in replies], [each.text for each in replies])


def _rewards(said: Said, dyme: Dyme, cases: HeldOutCases) -> Iterator[Result]:
    earned = {name: _earned(replies, dyme) for name, replies in said.items()}
    for kind, metric in REWARDS.items():
        yield from estimates(metric, {name: its[kind] for name, its in earned.items()}, _dialogues_of(said), cases.home)


def _meteor(said: Said, cases: HeldOutCases) -> Iterator[Result]:
    try:
        meteor = Meteor.open()
    except DialError as error:
        cases.notes.append(f"meteor is left out. {error}")
        return
    earned = {name: np.array([meteor(each.real or "", each.text) for each in its]) for name, its in said.items()}
    yield from estimates("meteor", earned, _dialogues_of(said), cases.home)


def _fed(said: Said, fed: Fed, cases: HeldOutCases) -> Iterator[Result]:
    """Of each dialogue's last reply."""
    last = {name: [replies[-1] for replies in _by_dialogue(its)] for name, its in said.items()}
    scores: dict[str, list[dict[str, float]]] = {name: [] for name in said}
    for together in progress.each("Scoring with FED", list(zip(*last.values(), strict=True))):
        for name, reply in zip(said, together, strict=True):
            scores[name].append(fed.scores(_after(reply)))
    for metric, qualities in {"fed": REPORTED, **{f"fed_{each}": (each,) for each in REPORTED}}.items():
        earned = {
            name: np.array([fmean(row[each] for each in qualities) for row in its]) for name, its in scores.items()
        }
        yield from estimates(metric, earned, _dialogues_of(last), cases.home)


def _tendencies(name: str, policy: Policy, replies: Sequence[Reply], cases: HeldOutCases) -> Iterator[Tendency]:
    """Planning writes nothing, so the news is that of every held-out dialogue, whatever the limit."""
    made = {"any turn": [(each.dialogue, each.plan) for each in replies]}
    for news, valence in NEWS.items():
        entries = [entry for entry in cases.entries if cases.task.emotions.get(entry.domain) == valence]
        if told := {
            each: state for each in cases.workspace.corpora.read(cases.corpus, entries) if (state := opening(each))
        }:
            made[news] = list(zip(told, policy.plans(list(told.values())), strict=True))
    for after, plans in made.items():
        for dimension, choices in policy.prompts.dimensions.items():
            for choice in (each for each in choices if each != NONE):
                chosen = np.array([policy.prompts.acts[plan.act][dimension] == choice for _, plan in plans])
                share = clustered_mean(chosen, [dialogue.case for dialogue, _ in plans], (0, 1))
                yield Tendency(name, after, choice, **asdict(share))


def _simulations(said: Said) -> Iterator[Simulation]:
    for name, its in said.items():
        for replies in _by_dialogue(its):
            moves = [Move(each.text, each.plan.act, each.plan.appraisal) for each in replies]
            yield Simulation(name, replies[-1].dialogue, _after(replies[-1]).history, moves)


def _by_dialogue(replies: Sequence[Reply]) -> list[list[Reply]]:
    return [list(run) for _, run in groupby(replies, lambda each: each.dialogue.id)]


def _dialogues_of(said: Said) -> list[Dialogue]:
    return [each.dialogue for each in next(iter(said.values()))]


def _after(reply: Reply) -> State:
    return State(reply.state.context, (*reply.state.history, Turn("agent", reply.text)))
