"""Checks a judge on planted pairs, and only then lets it score agents at real moments."""

import random
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from dialcli import speech
from dialcli.data.decisions import Decision, decisions
from dialcli.dialogue import Dialogue
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.judging.llm_judge import LlmJudge
from dialcli.evaluation.metrics import Metric
from dialcli.evaluation.report import OVERALL, JudgeCheck, JudgeTrial, Result, Tally
from dialcli.files import digest
from dialcli.metrics.intervals import clustered_mean
from dialcli.taskspec.task import Task
from dialcli.workspace.ratings import SCALE

PASS_MARK = 0.75
FEWEST_CASES = 6
"""With fewer, even a perfect judge is not beyond doubt."""
_MOMENTS_A_DIALOGUE = 2
_WORDS, _SHORT_WORDS = range(10, 61), range(4, 61)


def moments(dialogues: Sequence[Dialogue], task: Task) -> list[Decision]:
    """Return up to two real turns of each dialogue that answer the partner, whole and of ordinary length."""
    chosen, words = [], _SHORT_WORDS if task.short_dialogues else _WORDS
    for dialogue in dialogues:
        usable = [
            each
            for each in decisions(dialogue, task)
            if each.turn and dialogue.turns[each.turn - 1].role == "partner"
            if not each.interrupted and len(task.plain(each.text).split()) in words
        ]
        chosen += sorted(usable, key=lambda each: digest(each.key))[:_MOMENTS_A_DIALOGUE]
    return chosen


def check(judge: LlmJudge, at: Sequence[Decision]) -> JudgeCheck:
    """Test whether the judge prefers real turns to planted ones: turns of another case, and scrambled ones.

    It must find the real turn, by pair and by score, at the pass mark and with its whole interval above chance. A tie
    counts half.
    """

    def tried(moment: Decision) -> dict[tuple[str, str], float]:
        real, signs = judge.task.plain(moment.text), dict[tuple[str, str], float]()
        for kind, planted in _planted(moment, at, judge.task).items():
            rubric = judge.task.judging.planted[kind]
            gap = judge.score(rubric, moment, real) - judge.score(rubric, moment, planted)
            signs |= {(kind, "pairs"): judge.compare(rubric, moment, real, planted), (kind, "scores"): np.sign(gap)}
        return signs

    by_moment = judge.each("Checking the judge", tried, at)
    rights = {trial: [(signs[trial] + 1) / 2 for signs in by_moment] for trial in by_moment[0]}
    trials = []
    for (kind, way), values in rights.items():
        found = clustered_mean(np.array(values), [moment.dialogue.case for moment in at], (0, 1))
        passed = found.value >= PASS_MARK and (found.low or 0) > 0.5
        trials.append(JudgeTrial(kind, way, found.value, found.low, found.high, found.n, passed))
    return JudgeCheck(judge.model.name, all(trial.passed for trial in trials), trials)


def scores(
    judge: LlmJudge, at: Sequence[Decision], said: Mapping[str, Sequence[str]], home: Collection[str]
) -> Iterator[Result]:
    """Yield the agents' mean scores and the first one's leads, on each rubric and overall.

    `said` holds each agent's turn at each moment. The overall score is the mean of those that a moment has.
    """
    every = np.full((len(judge.task.judging.scores), len(at), len(said)), np.nan)
    for place, rubric in enumerate(judge.task.judging.scores):
        if rows := [row for row, moment in enumerate(at) if judge.can_judge(rubric, moment)]:
            asked = [(rubric, at[row], texts[row]) for row in rows for texts in said.values()]
            given = np.reshape(judge.each(f"Scoring {rubric}", lambda each: judge.score(*each), asked), (len(rows), -1))
            every[place, rows] = given
            yield from estimates(
                rubric,
                dict(zip(said, given.T, strict=True)),
                [at[row].dialogue for row in rows],
                home,
                {rubric: Metric(SCALE)},
            )
    overall = dict(zip(said, np.nanmean(every, axis=0).T, strict=True))
    yield from estimates(OVERALL, overall, [moment.dialogue for moment in at], home)


def tallies(judge: LlmJudge, at: Sequence[Decision], said: Mapping[str, Sequence[str]]) -> Iterator[Tally]:
    """Yield the first agent's wins, ties and losses against each of the others, on each pairwise rubric."""
    first, *others = said
    for other in others:
        for rubric in judge.task.judging.pairwise:
            if rows := [row for row, moment in enumerate(at) if judge.can_judge(rubric, moment)]:
                asked = [(rubric, at[row], said[first][row], said[other][row]) for row in rows]
                signs = judge.each(f"Comparing {rubric}", lambda each: judge.compare(*each), asked)
                net = clustered_mean(np.array(signs), [at[row].dialogue.case for row in rows], (-1, 1))
                wins, ties, losses = map(signs.count, (1, 0, -1))
                yield Tally(first, other, rubric, wins, ties, losses, net.value, net.low, net.high)


def _planted(moment: Decision, at: Sequence[Decision], task: Task) -> dict[str, str]:
    rng = random.Random(digest(moment.key))
    foreign = rng.choice([other for other in at if other.dialogue.case != moment.dialogue.case])
    words = speech.fluent(task.plain(moment.text)).split()
    return {"other_case": task.plain(foreign.text), "scrambled": " ".join(rng.sample(words, len(words)))}
