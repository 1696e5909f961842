"""The order in which points are asked, and a list of hard questions without a rehearsal."""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dialcli.dialogue import Source, State, Turn
from dialcli.rehearsal.moot.wording import about
from dialcli.rehearsal.record import Issue, Point

if TYPE_CHECKING:
    from dialcli.rehearsal.moot.host import Host

_REPEATED_ACT = 0.4
_REPEATED_ISSUE = 0.07
_OWN_QUESTION = 10


@dataclass(frozen=True)
class Question:
    """A question holds what the agent asked, its act, and the issue and sources that it quotes, if any."""

    text: str
    act: str | None
    issue: str | None
    sources: tuple[Source, ...]
    kind: str = ""
    unanswered: bool = False


def urgency(point: Point, asked: int, of_its_issue: int) -> float:
    """Return how soon to ask a point, after so many in all and of its issue. Every second is the user's own."""
    if point.stance == "asked":
        return point.worth + (_OWN_QUESTION if asked % 2 else -_OWN_QUESTION)
    return point.worth - _REPEATED_ISSUE * of_its_issue


def hardest(issues: Sequence[Issue], quoted: Collection[str] = ()) -> Iterator[tuple[Issue, Point]]:
    """Yield the points that were not yet quoted, each with its issue, the most urgent first."""
    left, taken = [(issue, point) for issue in issues for point in issue.unasked(quoted)], Counter[str]()
    while left:
        urgencies = [urgency(point, taken.total(), taken[issue.title]) for issue, point in left]
        issue, point = left.pop(urgencies.index(max(urgencies)))
        taken[issue.title] += 1
        yield issue, point


def ask(host: "Host") -> Iterator[Question]:
    """Yield a question on each point, in the order of `hardest`. The agent sees its earlier ones, and no answers."""
    setup, task = host.setup, host.task
    asked, rng, heat = list[Question](), random.Random(setup.rules.seed), task.moot.heats[setup.rules.heat]
    for issue, point in hardest(setup.matter.issues):
        said, counts = [question.text for question in asked], Counter(question.act for question in asked)
        leaning = {act: heat.leaning.get(act, 1) * _REPEATED_ACT ** counts[act] for act in task.repertoire.acts}
        state = State(setup.matter.context, tuple(Turn("agent", text) for text in said))
        move = host.written(state, point, leaning, follows_up=False)
        move = move if move.text else host.quoted(state, point, about(point, task.moot, said, rng), leaning)
        title = issue.title if host.speaker else None
        asked.append(Question(move.text, move.act, title, move.sources, point.kind, point.unanswered))
        yield asked[-1]


def by_issue(questions: Sequence[Question], issues: Sequence[Issue]) -> list[Question]:
    """Sort the questions into the order of their issues, with those that have none last."""
    order = {issue.title: number for number, issue in enumerate(issues)}
    return sorted(questions, key=lambda question: order.get(question.issue or "", len(order)))
