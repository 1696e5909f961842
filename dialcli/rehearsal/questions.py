"""A list of hard questions, without a rehearsal."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from dialcli.dialogue import Agent, Source, State, Turn
from dialcli.rehearsal.record import Issue, Point, Setup
from dialcli.rehearsal.wording import cue_for
from dialcli.tasks import Task

_OPPOSING_BONUS = 0.05
_REPEATED_ACT = 0.15


@dataclass(frozen=True)
class Question:
    text: str
    act: str | None
    issue: str | None
    sources: tuple[Source, ...]


def hardest(issues: Sequence[Issue], quoted: Collection[str] = ()) -> Iterator[tuple[Issue, Point]]:
    """Every issue once, the weightiest first; after that each by its share of the briefs, and its sides in turn."""
    used, taken = set(quoted), {issue.title: list[Point]() for issue in issues}
    while left := [issue for issue in issues if issue.unasked(used)]:
        issue = max(left, key=lambda each: (not taken[each.title], each.weight / (len(taken[each.title]) + 0.5)))
        lead = sum(1 if point.opposing else -1 for point in taken[issue.title])
        point = max(issue.unasked(used), key=lambda each: each.worth + each.opposing * _OPPOSING_BONUS * (1 - 2 * lead))
        used.add(point.source.quote)
        taken[issue.title].append(point)
        yield issue, point


def ask(setup: Setup, task: Task, agent: Agent) -> Iterator[Question]:
    """The agent sees its earlier questions, and no answers."""
    asked, chance = list[Question](), random.Random(setup.rules.seed)
    for issue, point in hardest(setup.matter.issues):
        said = [question.text for question in asked]
        cue = cue_for(point, point.stance, task, said, chance, setup.rules.improvises)
        leaning = task.moot.heats[setup.rules.heat].leaning
        counts = Counter(question.act for question in asked)
        leaning = {act: leaning.get(act, 1) * _REPEATED_ACT ** counts[act] for act in task.repertoire.acts}
        state = State(setup.matter.context, tuple(Turn("agent", text) for text in said))
        move = agent.respond(state, replace(cue, leaning=leaning))
        asked.append(Question(move.text, move.act, issue.title if move.sources else None, move.sources))
        yield asked[-1]


def by_issue(questions: Sequence[Question], issues: Sequence[Issue]) -> list[Question]:
    order = {issue.title: number for number, issue in enumerate(issues)}
    return sorted(questions, key=lambda question: order.get(question.issue or "", len(order)))
