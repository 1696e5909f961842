"""Compares policies that choose prompts: by DYME's reward, METEOR and FED, and by what they choose when."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from math import inf
from statistics import fmean

import numpy as np

from dialcli import progress
from dialcli.backends.llm import CannotScore
from dialcli.dialogue import Dialogue, Move, State, Turn
from dialcli.errors import DialError
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases
from dialcli.evaluation.kind import LLM, Evaluator
from dialcli.evaluation.meteor import Meteor
from dialcli.evaluation.metrics import SHARE, Metric
from dialcli.evaluation.report import Report, Result, Simulation, Tendency
from dialcli.methods.parl.affect import learnt_cases
from dialcli.methods.parl.dyme import Dyme
from dialcli.methods.parl.reward import Reward, rewards
from dialcli.methods.parl.user_simulator import TURNS, UserSimulator, opening, real_replies
from dialcli.methods.registry import FIXED, RULES
from dialcli.metrics.intervals import clustered_mean
from dialcli.tasks.empathy.agent import EmpathyAgents
from dialcli.tasks.empathy.fed import REPORTED, Fed
from dialcli.tasks.empathy.listener import Fixed, Listener, Policy
from dialcli.tasks.empathy.replies import Reply, Rollouts
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.prompt_actions import NONE
from dialcli.workspace.entries import spread

METRICS = {
    "dyme_reward": Metric((-inf, 0), "At replying as DYME expects"),
    "dyme_reward_mended": Metric((-inf, 0)),
    "dyme_reward_paper": Metric((-inf, 0)),
    "meteor": Metric(SHARE, "At matching the real reply"),
    "fed": Metric(has_parts=True),
}
BASELINES = ("vanilla", "random", FIXED, RULES)
REWARDS: dict[Reward, str] = {"default": "dyme_reward", "mended": "dyme_reward_mended", "paper": "dyme_reward_paper"}
NEWS = {"sad news": -1, "good news": 1}
"""By the valence of the emotion that the speaker chose."""
_DIALOGUES = 48
_TO_CHOOSE_ON = 32
"""Real dialogues, or half as many simulated ones, which have twice the replies."""
_TOGETHER = 16
Said = Mapping[str, Sequence[Reply]]


class EmpathyEvaluator(Evaluator[EmpathyTask]):
    """The first run among the agents brings its DYME, and its prompts and its backbone for the baselines."""

    metrics = METRICS
    writes_offline = True

    @classmethod
    def usual_speakers(cls, task: EmpathyTask, newest: Sequence[str]) -> list[str]:
        """Return the newest run, or else the prompts that the mood calls for."""
        return list(newest) or [RULES]

    def offline(self, names: Sequence[str]) -> Report:
        """Have each listener reply to real conversations."""
        return self._compare(names, 0)

    def simulate(self, names: Sequence[str]) -> Report:
        """Have each listener talk with the simulated user."""
        return self._compare(names, self.options.rounds or TURNS)

    def _compare(self, names: Sequence[str], rounds: int) -> Report:
        self.partner_among(LLM)
        task, loader, seed, kind = self.task, self.loader, self.options.seed, EmpathyAgents(self.task)
        names = [*names, *BASELINES] if len(names) == 1 else names
        leader = next((name for name in names if loader.parts(name).policy), None)
        if leader is None or (judge := loader.parts(leader).policy) is None:
            raise DialError(f"The reward comes from a run's DYME. Name a run of {task.usual_method}, or train one.")
        policies = {name: kind.policy(name, loader, seed, judge.prompts) for name in names if name != FIXED}
        cases = _new_to_the_heads(self.cases, task)
        dialogues = _answered(cases.dialogues(None), self.options.limit or _DIALOGUES, cases)
        model = self.options.open_llm()
        rollouts = Rollouts(UserSimulator(task, model.untuned, seed), loader.outputs, rounds)

        def listener(name: str, policy: Policy) -> Listener:
            shared = model if loader.parts(name).policy else loader.llms.of(leader, model)
            return kind.listener(name, policy, loader, shared, seed)

        agents = {name: listener(name, policy) for name, policy in policies.items()}
        if FIXED in names:
            tried = {act: listener(FIXED, Fixed(judge.prompts, act)) for act in judge.prompts.acts}
            most = min(len(dialogues), _TO_CHOOSE_ON // (2 if rounds else 1))
            agents[FIXED] = _best_fixed(tried, judge.observe.dyme, rollouts, cases, most)
        agents = {name: agents[name] for name in names}
        said = _heard(agents, dialogues, rollouts, f"Replying in {len(dialogues)} dialogues")
        rows = list(_rewards(said, judge.observe.dyme, cases))
        if not rounds:
            rows += _meteor(said, cases)
            try:
                rows += list(_fed(said, Fed(rollouts.user, rollouts.outputs), cases))
            except CannotScore as reason:
                cases.notes.append(f"FED is left out. {reason}")
        partner = f"in {rounds} turns with a simulated user" if rounds else "to the real conversations"
        cases.notes.append(f"{loader.llms.of(leader, model).name} replied {partner}.")
        return replace(
            self.report(names[0]).with_rows(rows),
            tendencies=[each for name in said for each in _tendencies(name, agents[name], said[name], cases)],
            simulations=list(_simulations(said)) if rounds else [],
        )


def _new_to_the_heads(cases: HeldOutCases, task: EmpathyTask) -> HeldOutCases:
    learnt = learnt_cases(task)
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


def _heard(agents: Mapping[str, Listener], dialogues: Sequence[Dialogue], rollouts: Rollouts, label: str) -> Said:
    said: dict[str, list[Reply]] = {name: [] for name in agents}
    # A real conversation has several states at once, and their beginnings must stay in the model's memory.
    size = _TOGETHER if rollouts.rounds else _TOGETHER // 2
    rounds = [(name, dialogues[start : start + size]) for start in range(0, len(dialogues), size) for name in agents]
    for name, together in progress.each(label, rounds):
        with progress.quiet():
            said[name] += rollouts.replies(agents[name], together)
    return said


def _best_fixed(
    by_act: Mapping[str, Listener], dyme: Dyme, rollouts: Rollouts, cases: HeldOutCases, limit: int
) -> Listener:
    corpus = cases.corpus
    validation = list(cases.workspace.corpora.read(corpus, corpus.select("validation")))
    dialogues = _answered(validation, limit, replace(cases, split="validation"))
    said = _heard(by_act, dialogues, rollouts, f"Trying {len(by_act)} fixed prompts")
    best = max(said, key=lambda act: _earned(said[act], dyme)["default"].mean())
    cases.notes.append(f"{FIXED} is {FIXED}:{best}, the best prompt on {len(dialogues)} validation dialogues.")
    return by_act[best]


def _earned(replies: Sequence[Reply], dyme: Dyme) -> dict[Reward, np.ndarray]:
    return rewards(dyme, [each.state for each in replies], [each.text for each in replies])


def _rewards(said: Said, dyme: Dyme, cases: HeldOutCases) -> Iterator[Result]:
    earned = {name: _earned(replies, dyme) for name, replies in said.items()}
    for kind, metric in REWARDS.items():
        yield from estimates(
            metric, {name: its[kind] for name, its in earned.items()}, _dialogues_of(said), cases.home, METRICS
        )


def _meteor(said: Said, cases: HeldOutCases) -> Iterator[Result]:
    try:
        meteor = Meteor.open()
    except DialError as error:
        cases.notes.append(f"meteor is left out. {error}")
        return
    earned = {name: np.array([meteor(each.real or "", each.text) for each in its]) for name, its in said.items()}
    yield from estimates("meteor", earned, _dialogues_of(said), cases.home, METRICS)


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
        yield from estimates(metric, earned, _dialogues_of(last), cases.home, METRICS)


def _tendencies(name: str, agent: Listener, replies: Sequence[Reply], cases: HeldOutCases) -> Iterator[Tendency]:
    """Planning writes nothing, so the news is that of every held-out dialogue, whatever the limit."""
    policy = agent.policy
    made = {"any turn": [(each.dialogue, each.plan) for each in replies]}
    for news, valence in NEWS.items():
        entries = [entry for entry in cases.entries if agent.task.emotions.get(entry.domain) == valence]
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
