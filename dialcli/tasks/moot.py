"""How a task is rehearsed: its clock, its judges, and the words for questioning someone on their own text."""

import re
from functools import cache

from dialcli.tasks.conduct import Table


class Judge(Table, frozen=True):
    name: str
    leaning: dict[str, float]
    """How much more often than the whole panel this judge takes each act."""


class Heat(Table, frozen=True):
    about: str
    turns_an_issue: int
    opposing: float
    """The chance that a new issue is opened with the other side's point."""
    stays: float
    """The chance that a follow-up comes from the same judge."""
    presses: int
    doubt: float
    """Divides the odds of naming a contradiction."""
    cuts_in_at: int
    """Words into an answer; 0 for never."""
    demands_yes_or_no: bool = False
    leaning: dict[str, float] = {}  # noqa: RUF012 (msgspec copies it)


class Frames(Table, frozen=True):
    """Turns about a quotation. One without {quote} or {clause} follows a lead."""

    leads: tuple[str, ...]
    acts: dict[str, tuple[str, ...]]
    of_rules: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """More of them, which suit only a general rule."""


class Lesson(Table, frozen=True):
    """Teaches even a small model to word these acts about a rule."""

    acts: tuple[str, ...]
    system: str
    examples: tuple[tuple[str, str], ...]
    openers: tuple[str, ...]


class Signs(Table, frozen=True):
    """Patterns, all without regard to case."""

    connective: str
    dependent: str
    reported: str
    bare: str
    general: str
    past: str
    contested: str
    attacking: str
    granting: str
    conceding: str
    agreeing: str
    retracting: str
    """<> stands for the words that concede."""
    courtesy: str
    yes_or_no: str
    seeks_concession: str
    affirming: str
    denying: str
    answering: str
    stalling: str


class Moot(Table, frozen=True):
    minutes: int
    opening_minutes: int
    warning_minutes: int
    long_answer: int
    invitation: str
    closing: str
    heats: dict[str, Heat]
    signs: Signs
    frames: dict[str, Frames]
    lessons: tuple[Lesson, ...]
    demands: tuple[str, ...]
    """Said when a yes or a no was not given."""


@cache
def sign(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)
