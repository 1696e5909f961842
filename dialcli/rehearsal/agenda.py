"""What the bench takes up next: a new issue, the other side's reply to counsel, or counsel's own words."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dialcli import speech
from dialcli.backends.entailment import Entailment
from dialcli.dialogue import Cue, Source
from dialcli.experience.embeddings import Embedder
from dialcli.rehearsal.claims import Usage, claim
from dialcli.rehearsal.record import Entry, Point, Setup, quoted_in
from dialcli.rehearsal.wording import cue_for
from dialcli.tasks import Task

_SPOKEN_OF = 0.68
_ANSWERS = 0.55
_REBUTTALS_WEIGHED = 4
_IN_PLAY = 3
_NEAR_BONUS = 0.4
_LATER_PENALTY = 0.02
"""A brief puts its main argument first."""
_SIDE_BONUS = 0.3
_SENTENCES_HEARD = 40


@dataclass(frozen=True)
class Step:
    cue: Cue
    issue: int | None
    follows_up: bool


@dataclass(frozen=True)
class Agenda:
    """It keeps no state of its own, so that a resumed or retried argument goes on as any other would."""

    setup: Setup
    task: Task
    embedder: Embedder
    entailment: Entailment

    def spoken_of(self, text: str) -> tuple[int, ...]:
        """The issues of which a sentence of the text makes one of the points."""
        likeness = self._likeness(text)
        nearest = likeness.argmax(axis=1)[likeness.max(axis=1) > _SPOKEN_OF] if likeness.size else []
        return tuple(sorted({self._points[at][0] for at in nearest}))

    def next(self, turns: Sequence[Entry], chance: random.Random) -> Step:
        asked = [turn for turn in turns if turn.move and not turn.move.pressing]
        said, used = [turn.text for turn in asked], quoted_in(turns)
        heat, issues = self.task.moot.heats[self.setup.rules.heat], self.setup.matter.issues
        nearness = self._likeness(turns[-1].text).max(axis=0, initial=0)
        current = next(iter(asked[-1].issues), None) if asked else None
        spent = len(asked) % heat.turns_an_issue == 0
        open_issues = [number for number, issue in enumerate(issues) if issue.unasked(used)]
        if spent and open_issues:
            number, point = self._new_point(open_issues, asked, used, nearness, chance.random() < heat.opposing, chance)
            return Step(self._cue(point, point.stance, said, chance), number, follows_up=False)
        if chance.random() < 0.6 * heat.opposing and (found := self._rebuttal(turns[-1].text, nearness, used)):
            return Step(self._cue(found[1], "rebuttal", said, chance), found[0], follows_up=True)
        # A model that writes well needs no frame. Without briefs, a frame alone would never bring in the case.
        framed = not self.setup.rules.improvises and chance.random() < (0.75 if issues else 0.4)
        if framed and (own := self._own_claim(turns[-1].text)):
            return Step(self._cue(own, "said", said, chance), current, follows_up=True)
        if not issues:
            return Step(Cue(), None, follows_up=not spent)
        source = self._points[int(nearness.argmax())][1].source
        return Step(Cue(note=source.quote, sources=(source,)), current, follows_up=True)

    def _new_point(
        self,
        issues: Sequence[int],
        asked: Sequence[Entry],
        used: Collection[str],
        nearness: np.ndarray,
        opposing: bool,
        chance: random.Random,
    ) -> tuple[int, Point]:
        """A hard point of an issue that has been raised least, and not too far from what counsel last said."""
        visits = Counter(number for turn in asked for number in turn.issues)
        fewest = min(visits[number] for number in issues)
        merits = {
            (number, point): point.worth
            + self.setup.matter.issues[number].weight
            - _LATER_PENALTY * number
            + _NEAR_BONUS * near
            + _SIDE_BONUS * (point.opposing == opposing)
            for (number, point), near in zip(self._points, nearness, strict=True)
            if number in issues and visits[number] == fewest and point.source.quote not in used
        }
        return chance.choice(sorted(merits, key=merits.__getitem__)[-_IN_PLAY:])

    def _cue(self, point: Point, frames: str, said: Sequence[str], chance: random.Random) -> Cue:
        return cue_for(point, frames, self.task, said, chance, self.setup.rules.improvises)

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
        sentences = self._sentences(answer)
        claims = [found for each in sentences if (found := claim(each, self.task.moot.signs, just_said=True))]
        if not claims:
            return None
        quote = max(claims, key=lambda each: each.force).quote
        usage = Usage([*sentences, *(point.source.quote for _, point in self._points)])
        return Point(Source("", 0, None, quote, ""), "ours", usage.clause(quote), 0, usage.term(quote))

    def _sentences(self, text: str) -> list[str]:
        return speech.sentences(self.task.unaddressed(" ".join(text.split())))[-_SENTENCES_HEARD:]

    def _likeness(self, text: str) -> np.ndarray:
        """[sentence, point]"""
        sentences = self._sentences(text)
        return self.embedder.embed(sentences).of(sentences) @ self._vectors.T

    @cached_property
    def _points(self) -> list[tuple[int, Point]]:
        return [(number, point) for number, issue in enumerate(self.setup.matter.issues) for point in issue.points]

    @cached_property
    def _vectors(self) -> np.ndarray:
        quotes = [point.source.quote for _, point in self._points]
        return self.embedder.embed(quotes).of(quotes)
