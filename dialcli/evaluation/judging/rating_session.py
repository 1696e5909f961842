"""One rater's way through the items: `eval --tui` without its screen."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dialcli.errors import DialError
from dialcli.evaluation.judging.items import RatingItem, Said
from dialcli.files import digest
from dialcli.taskspec.sections import Rubric
from dialcli.taskspec.task import Task
from dialcli.workspace.ratings import Rating, RatingStore


@dataclass(frozen=True, eq=False)
class Page:
    """A page holds turns that are seen together, in the order shown, under one rubric."""

    item: RatingItem
    item_number: int
    quality: str
    rubric: Rubric
    turns: tuple[Said, ...]

    @property
    def turn_ids(self) -> set[str]:
        """Return the ids of the turns on this page."""
        return {turn.id for turn in self.turns}

    @property
    def goal(self) -> str | None:
        """Return the dialogue's goal if the rubric needs it, and else None."""
        return self.item.moment.dialogue.goal if self.rubric.needs_goal else None


@dataclass(frozen=True, eq=False)
class RatingStep:
    """A step is what one key answers: the score of a turn, or how the page's first turn does against its second."""

    page: Page
    place: int = 0


class RatingSession:
    """A session leads one rater through the steps, saves each answer at once, and resumes at the first open step."""

    def __init__(self, store: RatingStore, task: Task, items: Sequence[RatingItem], rater: str, *, pairs: bool) -> None:
        self.task, self.rater, self.pairs, self.item_count = task, rater, pairs, len(items)
        self._store = store
        self._scores = store.by(rater)
        self.steps = [
            RatingStep(page, at) for page in self._pages(items) for at in range(1 if pairs else len(page.turns))
        ]
        if not self.steps:
            way = "without" if pairs else "with"
            raise DialError(f"The task {task.name} has no rubric for rating these cases so. Try {way} --pairs.")
        self.position = 0
        self.to_open()

    @property
    def step(self) -> RatingStep:
        """Return the step that the rater is at."""
        return self.steps[self.position]

    @property
    def answered(self) -> int:
        """Return the number of steps that have an answer which still counts."""
        return sum(self.answer_to(step) is not None for step in self.steps)

    @property
    def asked_again(self) -> int:
        """Return the number of steps that were answered, but are open again because a turn has joined their page."""
        return sum(self._rating(step, 1).ordered().key in self._scores for step in self.steps) - self.answered

    def answer_to(self, step: RatingStep) -> float | None:
        """Return the rater's answer to a step, or None if it is open.

        It is open again if a turn has joined the page since: as the only one without a score, that turn would stand
        out.
        """
        asked = self._rating(step, 1).ordered()
        score, shown_with = self._scores.get(asked.key, (None, set()))
        if score is None or (shown_with and not step.page.turn_ids <= shown_with):
            return None
        # `asked.score` is -1 if the pair is kept the other way round.
        return score * asked.score

    def answer(self, score: float) -> None:
        """Save the answer to this step, and go on: after a change to the very next step, else to the next open one."""
        changes = self.answer_to(self.step) is not None
        rating = self._rating(self.step, score).ordered()
        shown_with = self.step.page.turn_ids | self._scores.get(rating.key, (None, set()))[1]
        self._store.save(rating, shown_with)
        self._scores[rating.key] = rating.score, shown_with
        if changes:
            self.move(1)
        else:
            self.to_open()

    def move(self, steps: int) -> None:
        """Move forwards by this many steps, or back if it is negative, and stop at either end."""
        self.position = min(max(self.position + steps, 0), len(self.steps) - 1)

    def turn_page(self, direction: int) -> None:
        """Go to the first step of the next page (1) or of the previous one (-1), if there is such a page."""
        starts = [number for number, step in enumerate(self.steps) if not step.place]
        wanted = starts.index(self.position - self.step.place) + direction
        if 0 <= wanted < len(starts):
            self.position = starts[wanted]

    def to_open(self) -> None:
        """Go to the first open step from here on, wrapping round at the end. Stay if none is open."""
        onwards = itertools.chain(range(self.position, len(self.steps)), range(self.position))
        self.position = next((at for at in onwards if self.answer_to(self.steps[at]) is None), self.position)

    def _rating(self, step: RatingStep, score: float) -> Rating:
        turns = step.page.turns if self.pairs else [step.page.turns[step.place]]
        return step.page.item.rating(self.rater, step.page.quality, score, *turns)

    def _pages(self, items: Sequence[RatingItem]) -> Iterator[Page]:
        judging = self.task.judging
        # The goal comes last, so that knowing it does not colour the item's other scores.
        qualities = sorted(
            judging.pairwise if self.pairs else judging.scores, key=lambda q: judging.rubrics[q].needs_goal
        )
        # A later moment shows the real turn of an earlier one.
        for number, item in enumerate(sorted(items, key=lambda item: item.moment.key), start=1):
            groups = self._shuffled(item.pairs if self.pairs else [item.turns])
            for quality, turns in itertools.product(qualities, groups):
                if item.moment.dialogue.goal or not judging.rubrics[quality].needs_goal:
                    yield Page(item, number, quality, judging.rubrics[quality], turns)

    def _shuffled(self, groups: Sequence[Sequence[Said]]) -> list[tuple[Said, ...]]:
        """By digest, so that the order is the same on resuming, and differs by item and by rater."""
        by_lot = {digest(self.rater, sorted(turn.id for turn in group)): group for group in groups}
        return [tuple(sorted(by_lot[lot], key=lambda turn: digest(lot, turn.id))) for lot in sorted(by_lot)]
