"""What the bench takes up next: a new issue, the other side's reply to counsel, or counsel's own words."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dialcli import speech
from dialcli.backends.entailment import Entailment
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Cue, Source
from dialcli.rehearsal.answers import conceded_in
from dialcli.rehearsal.moot.claims import Usage, claim
from dialcli.rehearsal.moot.wording import cue_for
from dialcli.rehearsal.record import Entry, Point, Setup, quoted_in
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.moot import sign

_SPOKEN_OF = 0.6
_ANSWERS = 0.55
_REBUTTALS_WEIGHED = 4
_ON_THE_CASE = 0.35
_REBUTS = 0.6
_CONCEDED_WORDS = 50
_IN_PLAY = 3
_NEAR_BONUS = 0.4
_LATER_PENALTY = 0.02
"""A brief puts its main argument first."""
_SIDE_BONUS = 0.3
_SENTENCES_HEARD = 40


@dataclass(frozen=True)
class AgendaStep:
    """A step holds the cue for the next question, the number of its issue, and whether it is a follow-up."""

    cue: Cue
    issue: int | None
    follows_up: bool


@dataclass(frozen=True)
class Agenda:
    """An agenda chooses what the bench asks about next, from the briefs and the turns so far.

    It keeps no state of its own, so that a resumed or retried argument goes on as any other would.
    """

    setup: Setup
    task: InquiryTask
    embedder: Embedder
    entailment: Entailment

    def spoken_of(self, text: str) -> tuple[int, ...]:
        """Return the numbers of the issues of which a sentence of the text makes one of the points."""
        likeness = self._likeness(text)
        nearest = likeness.argmax(axis=1)[likeness.max(axis=1) > _SPOKEN_OF] if likeness.size else []
        return tuple(sorted({self._points[at][0] for at in nearest}))

    def next(self, turns: Sequence[Entry], rng: random.Random) -> AgendaStep:
        """Choose the subject of the next question: a concession, a new issue, a rebuttal or counsel's own words.

        Failing these, the cue only notes the point nearest to the last answer, or is empty if there are no briefs.
        """
        rules, asked = self.setup.rules, [turn for turn in turns if turn.move and not turn.move.pressing]
        heat, answer = self.task.moot.heats[rules.heat], turns[-1].text
        said, used, nearness = [turn.text for turn in asked], quoted_in(turns), self._likeness(answer).max(axis=0)
        current = next(iter(asked[-1].issues), None) if asked else None

        def about(point: Point, frames: str) -> Cue:
            return cue_for(point, frames, self.task, said, rng, rules.improvises)

        def new_issue() -> AgendaStep | None:
            found = self._new_point(asked, used, nearness, rng.random() < heat.opposing, rng)
            return found and AgendaStep(about(found[1], found[1].stance), found[0], follows_up=False)

        def rebuttal() -> AgendaStep | None:
            found = self._rebuttal(answer, nearness, used)
            return found and AgendaStep(about(found[1], "rebuttal"), found[0], follows_up=True)

        def own_words() -> AgendaStep | None:
            point = self._own_claim(answer)
            return AgendaStep(about(point, "said"), current, follows_up=True) if point else None

        if conceded := self._concession(answer, said):
            return AgendaStep(about(conceded, "conceded"), current, follows_up=True)
        due = len(asked) % heat.turns_an_issue == 0
        wishes = [new_issue] if due else []
        if rng.random() < _REBUTS * heat.opposing:
            wishes.append(rebuttal)
        # A small model's own follow-ups are mostly garbled, so it gets its turn only where there are no briefs.
        if not rules.improvises and (self._points or not due):
            wishes += [own_words, rebuttal, new_issue]
        if step := next(filter(None, (wish() for wish in wishes)), None):
            return step
        if not self._points:
            return AgendaStep(Cue(), None, follows_up=not due)
        source = self._points[int(nearness.argmax())][1].source
        return AgendaStep(Cue(note=source.quote, sources=(source,)), current, follows_up=True)

    def _new_point(
        self, asked: Sequence[Entry], used: Collection[str], nearness: np.ndarray, opposing: bool, rng: random.Random
    ) -> tuple[int, Point] | None:
        """A hard point of an issue that has been raised least, and not too far from what counsel last said."""
        visits = Counter(number for turn in asked for number in turn.issues)
        merits = {
            (number, point): point.worth
            + self.setup.matter.issues[number].weight
            - _LATER_PENALTY * number
            + _NEAR_BONUS * near
            + (_SIDE_BONUS if point.opposing == opposing else 0)
            for (number, point), near in zip(self._points, nearness, strict=True)
            if point.source.quote not in used
        }
        fewest = min((visits[number] for number, _ in merits), default=0)
        best = sorted((each for each in merits if visits[each[0]] == fewest), key=merits.__getitem__)[-_IN_PLAY:]
        return rng.choice(best) if best else None

    def _rebuttal(self, answer: str, nearness: np.ndarray, used: Collection[str]) -> tuple[int, Point] | None:
        """Of the opposing points on the subject of the answer, the one that most denies it."""
        near = [self._points[at] for at in np.argsort(-nearness) if nearness[at] > _ANSWERS]
        near = [each for each in near if each[1].stance == "theirs" and each[1].source.quote not in used]
        if not (near := near[:_REBUTTALS_WEIGHED]):
            return None
        sentences, quotes = self._sentences(answer), [point.source.quote for _, point in near]
        vectors = self.embedder.embed([*sentences, *quotes])
        met = (vectors.of(quotes) @ vectors.of(sentences).T).argmax(axis=1)
        denies, agrees, _ = self.entailment.logits(
            [(sentences[at], quote) for at, quote in zip(met, quotes, strict=True)]
        ).T
        return near[int((denies - agrees).argmax())] if (denies > agrees).any() else None

    def _own_claim(self, answer: str) -> Point | None:
        """The most forceful sentence of the answer that is about the case."""
        found = filter(None, (claim(each, self.task.moot.signs, just_said=True) for each in self._sentences(answer)))
        forces, aim = {each.quote: each.force for each in found}, self.setup.matter.context
        vectors = self.embedder.embed([aim, *forces])
        bearing = (vectors.of(forces) @ np.vstack([vectors.of([aim]), self._vectors]).T).max(axis=1)
        merits = {
            quote: forces[quote] + near for quote, near in zip(forces, bearing, strict=True) if near > _ON_THE_CASE
        }
        return self._spoken(max(merits, key=merits.__getitem__), answer) if merits else None

    def _concession(self, answer: str, said: Sequence[str]) -> Point | None:
        """Not twice running: counsel may well repeat it in answering."""
        frames = [form for forms in self.task.moot.frames["conceded"].acts.values() for form in forms]
        words = conceded_in(self._sentences(answer), self.task.moot.signs, outright=True)
        if not words or not said or said[-1].endswith(tuple(frames)):
            return None
        return self._spoken(speech.abridged(words, _CONCEDED_WORDS), answer)

    def _spoken(self, quote: str, answer: str) -> Point:
        usage = Usage([*self._sentences(answer), *(point.source.quote for _, point in self._points)])
        return Point(Source("", 0, None, quote, ""), "ours", usage.clause(quote), 0, usage.term(quote))

    def _sentences(self, text: str) -> list[str]:
        """As they were said, less any form of address that commas set off."""
        address = sign(rf"(?:^|(?=,))(?:{self.task.partner.address})(?:(?<=,)|(?=[.?!]))")
        said = speech.sentences(" ".join(text.split()))[-_SENTENCES_HEARD:]
        return [
            address.sub(lambda found: "," if found[0][0] == found[0][-1] == "," else "", each).strip() for each in said
        ]

    def _likeness(self, text: str) -> np.ndarray:
        """Return the cosine similarity of the text's sentences to the briefs' points, as [sentence, point]."""
        sentences = self._sentences(text)
        return self.embedder.embed(sentences).of(sentences) @ self._vectors.T

    @cached_property
    def _points(self) -> list[tuple[int, Point]]:
        return [(number, point) for number, issue in enumerate(self.setup.matter.issues) for point in issue.points]

    @cached_property
    def _vectors(self) -> np.ndarray:
        quotes = [point.source.quote for _, point in self._points]
        return self.embedder.embed(quotes).of(quotes)
