"""A list of hard questions, without a rehearsal."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from dialcli.dialogue import Agent, Source, State, Turn
from dialcli.rehearsal.moot.wording import cue_for
from dialcli.rehearsal.record import Issue, Point, Setup
from dialcli.taskspec.inquiry import InquiryTask

_OPPOSING_BONUS = 0.05
_REPEATED_ACT = 0.15


@dataclass(frozen=True)
class Question:
    """A question holds what the agent asked, its act, and the issue and sources that it quotes, if any."""

    text: str
    act: str | None
    issue: str | None
    sources: tuple[Source, ...]


def hardest(issues: Sequence[Issue], quoted: Collection[str] = ()) -> Iterator[tuple[Issue, Point]]:
    """Yield the points that were not yet quoted, each with its issue, in the order in which to ask them.

    Every issue comes once, the weightiest first; after that each by its share of the briefs, and its sides in turn.
    """
    used, taken = set(quoted), {issue.title: list[Point]() for issue in issues}
    while left := [issue for issue in issues if issue.unasked(used)]:
        issue = max(left, key=lambda each: (not taken[each.title], each.weight / (len(taken[each.title]) + 0.5)))
        lead = sum(1 if point.opposing else -1 for point in taken[issue.title])
        bonus = _OPPOSING_BONUS * (1 - 2 * lead)
        point = max(issue.unasked(used), key=lambda each: each.worth + (bonus if each.opposing else 0))
        used.add(point.source.quote)
        taken[issue.title].append(point)
        yield issue, point


def ask(setup: Setup, task: InquiryTask, agent: Agent) -> Iterator[Question]:
    """Yield the agent's question on each point, in the order of `hardest`.

    The agent sees its earlier questions, and no answers.
    """
    asked, rng = list[Question](), random.Random(setup.rules.seed)
    for issue, point in hardest(setup.matter.issues):
        said = [question.text for question in asked]
        cue = cue_for(point, point.stance, task, said, rng, setup.rules.improvises)
        leaning = task.moot.heats[setup.rules.heat].leaning
        counts = Counter(question.act for question in asked)
        leaning = {act: leaning.get(act, 1) * _REPEATED_ACT ** counts[act] for act in task.repertoire.acts}
        state = State(setup.matter.context, tuple(Turn("agent", text) for text in said))
        move = agent.respond(state, replace(cue, leaning=leaning))
        asked.append(Question(move.text, move.act, issue.title if move.sources else None, move.sources))
        yield asked[-1]


def by_issue(questions: Sequence[Question], issues: Sequence[Issue]) -> list[Question]:
    """Sort the questions into the order of their issues, with those that have none last."""
    order = {issue.title: number for number, issue in enumerate(issues)}
    return sorted(questions, key=lambda question: order.get(question.issue or "", len(order)))
