"""The debrief of a rehearsal. It needs only what was stored, and no model."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter

from dialcli.dialogue import Source, citations
from dialcli.rehearsal.answers import Answer, Remark, answers
from dialcli.rehearsal.clock import minutes_and_seconds
from dialcli.rehearsal.moot.questions import hardest
from dialcli.rehearsal.moot.wording import about as turns_about
from dialcli.rehearsal.reasons import behaviour_of
from dialcli.rehearsal.record import Entry, Issue, quoted_in
from dialcli.rehearsal.session import Rehearsal
from dialcli.taskspec.game import Game

CAUTION = "These are things to look at, not verdicts: they come from a small classifier and from your wording."
_NOT_REACHED = 5
_REMARKS = {
    "concession": "Possible concessions",
    "dodge": "Questions possibly dodged",
    "contradiction": "Possible contradictions",
    "length": "Answers that ran long",
    "late_start": "Answers that did not come first",
}


@dataclass(frozen=True)
class Quote:
    """A quote holds words from a turn or a brief, and says where they come from."""

    origin: str
    text: str


@dataclass(frozen=True)
class Item:
    """An item is one finding of a debrief, with the quotes that it rests on."""

    note: str
    quotes: list[Quote]


@dataclass(frozen=True)
class Part:
    """A part lists the findings of one kind under a title."""

    name: str
    title: str
    items: list[Item]


@dataclass(frozen=True)
class Figure:
    """A figure is a named value of this rehearsal, beside that of the previous one if there is one."""

    name: str
    now: str
    last_time: str | None


@dataclass(frozen=True)
class Glance:
    """A glance sums up one answer for the overview: when it was given, its length and the parts that remark on it."""

    at: str
    words: int
    parts: list[str]
    """The names of those that it stands in."""


@dataclass(frozen=True)
class Debrief:
    """A debrief holds a rehearsal's figures, findings and transcript, ready for the screen or for export."""

    id: int | None
    title: str
    about: str
    question: str
    figures: list[Figure]
    answers: list[Glance]
    parts: list[Part]
    transcript: list[Quote]
    caution: str = CAUTION

    @property
    def is_compared(self) -> bool:
        """Tell whether the figures have those of an earlier rehearsal beside them."""
        return any(figure.last_time is not None for figure in self.figures)


def debrief(rehearsal: Rehearsal) -> Debrief:
    """Build the debrief that suits the rehearsal's task: a game, a hearing or an everyday conversation."""
    if rehearsal.game:
        return _of_game(rehearsal, rehearsal.game)
    return _of_hearing(rehearsal) if rehearsal.task.is_hearing else _of_conversation(rehearsal)


def _of_conversation(rehearsal: Rehearsal) -> Debrief:
    """The user is not being assessed here, so it tells only what the agent did."""
    chosen = Counter(filter(None, map(behaviour_of, rehearsal.turns)))
    figures = [Figure(f"Replies: {name}", str(count), None) for name, count in chosen.most_common()]
    acts = Counter(turn.move.act for turn in rehearsal.turns if turn.move and turn.move.act and not chosen)
    figures += [Figure(f"Asked: {name.replace('_', ' ')}", str(count), None) for name, count in acts.items()]
    about = f"{rehearsal.started.astimezone():%Y-%m-%d %H:%M}, with {rehearsal.rules.agent}"
    return Debrief(
        rehearsal.id, rehearsal.matter.title, about, "", figures, [], [], list(map(_said, rehearsal.turns)), ""
    )


def _of_game(rehearsal: Rehearsal, game: Game) -> Debrief:
    (now, findings), previous, turns = game.review(rehearsal.state), rehearsal.previous(), rehearsal.turns
    then = game.review(previous.state)[0] if previous else {}
    items = defaultdict(list)
    for each in findings:
        items[each.part].append(Item(each.note, [_said(turns[number]) for number in each.turns]))
    parts = [Part(title, title, found) for title, found in items.items()]
    figures, matter = [Figure(name, value, then.get(name)) for name, value in now.items()], rehearsal.matter
    about = f"{rehearsal.started.astimezone():%Y-%m-%d %H:%M}, against {rehearsal.rules.agent}"
    return Debrief(rehearsal.id, matter.title, about, matter.question, figures, [], parts, list(map(_said, turns)), "")


def _of_hearing(rehearsal: Rehearsal) -> Debrief:
    given, previous = list(answers(rehearsal.turns, rehearsal.task)), rehearsal.previous()
    parts = [Part(name, title, list(_remarked(given, attrgetter(name)))) for name, title in _REMARKS.items()]
    if rehearsal.matter.issues:
        missed = [
            _issue_item(issue.title, issue) for issue in rehearsal.matter.issues if issue not in rehearsal.reached
        ]
        parts.append(Part("issues", "Issues that never came up", missed))
        parts.append(Part("not_reached", "The hardest questions that were not reached", list(_not_reached(rehearsal))))
    if previous:
        title = f"Since rehearsal {previous.id}, on {previous.started.astimezone():%Y-%m-%d}"
        parts.append(Part("change", title, list(_changes(rehearsal, previous))))
    then = _figures(previous) if previous else {}
    figures = [Figure(name, value, then.get(name)) for name, value in _figures(rehearsal).items()]
    matter, side = rehearsal.matter, rehearsal.matter.side and f"for the {rehearsal.matter.side}"
    about = filter(None, [f"{rehearsal.started.astimezone():%Y-%m-%d %H:%M}", side, f"{rehearsal.rules.heat} bench"])
    glances, transcript = list(map(_glance, given)), list(map(_said, rehearsal.turns))
    return Debrief(rehearsal.id, matter.title, ", ".join(about), matter.question, figures, glances, parts, transcript)


def _glance(answer: Answer) -> Glance:
    parts = [name for name in _REMARKS if getattr(answer, name)]
    return Glance(minutes_and_seconds(answer.entry.seconds), len(answer.entry.text.split()), parts)


def _figures(rehearsal: Rehearsal) -> dict[str, str]:
    given = list(answers(rehearsal.turns, rehearsal.task))
    figures = {"Time used": minutes_and_seconds(rehearsal.clock.used), "Questions answered": str(len(given))}
    for name, title in _REMARKS.items():
        figures[title] = str(sum(getattr(answer, name) is not None for answer in given))
    if rehearsal.matter.issues:
        figures["Issues that came up"] = f"{len(rehearsal.reached)} of {len(rehearsal.matter.issues)}"
    retried = sum(entry.withdrawn and entry.role == "agent" for entry in rehearsal.entries)
    return figures | {"Answers retried": str(retried)}


def _remarked(given: list[Answer], remark_on: Callable[[Answer], Remark | None]) -> Iterator[Item]:
    for answer in given:
        if remark := remark_on(answer):
            yield Item(
                remark.note,
                [_said(answer.question), _said(answer.entry, remark.words), *map(_said, filter(None, [remark.reply]))],
            )


def _not_reached(rehearsal: Rehearsal) -> Iterator[Item]:
    said, rng = list[str](), random.Random(0)
    for issue, point in islice(hardest(rehearsal.matter.issues, quoted_in(rehearsal.turns)), _NOT_REACHED):
        ready = turns_about(point, rehearsal.task.moot, said, rng)
        hot = max(rehearsal.task.moot.heats.values(), key=attrgetter("opposing")).leaning
        said.append(rng.choices(list(ready.values()), [hot.get(act, 1) ** 2 for act in ready])[0][0])
        yield Item(issue.title, [Quote(point.citation, said[-1])])


def _changes(now: Rehearsal, then: Rehearsal) -> Iterator[Item]:
    before = _first_answers(then)
    for subject, answer in _first_answers(now).items():
        old = before.pop(subject, None)
        if old and bool(old.dodge) != bool(answer.dodge):
            note = (
                "This may have been dodged last time, and was not now."
                if old.dodge
                else "This was answered last time, and may have been dodged now."
            )
            yield Item(note, [_said(answer.question), Quote("You, last time", old.entry.text), _said(answer.entry)])
    for old in (each for each in before.values() if each.dodge):
        quotes = [Quote(_cited(old.question.move.sources if old.question.move else ()), old.question.text)]
        yield Item("This may have been dodged last time, and did not come up now.", quotes)
    known, reached = {issue.title for issue in then.matter.issues}, {issue.title for issue in then.reached}
    for issue in (each for each in now.matter.issues if each.title in known - reached):
        news = "Came up for the first time" if issue in now.reached else "Missed both times"
        yield _issue_item(f"{news}: {issue.title}", issue)


def _first_answers(rehearsal: Rehearsal) -> dict[str, Answer]:
    """By the sentence of a brief that they were asked about."""
    found: dict[str, Answer] = {}
    for answer in answers(rehearsal.turns, rehearsal.task):
        for source in answer.question.move.sources[:1] if answer.question.move else ():
            found.setdefault(source.quote, answer)
    return found


def _issue_item(note: str, issue: Issue) -> Item:
    return Item(note, [Quote(issue.points[0].citation, issue.points[0].text)])


def _said(turn: Entry, words: str | None = None) -> Quote:
    origin = f"{turn.speaker or 'You'}, at {minutes_and_seconds(turn.seconds)}"
    cited = _cited(turn.move.sources) or behaviour_of(turn) if turn.move else ""
    return Quote(f"{origin} ({cited})" if cited else origin, words or turn.text)


def _cited(sources: tuple[Source, ...]) -> str:
    return "; ".join(citations(sources))
