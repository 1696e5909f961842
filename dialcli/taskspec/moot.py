"""How a task is rehearsed: its clock, its judges, and the words for questioning someone on their own text."""

import re
from functools import cache

import msgspec

from dialcli.taskspec.sections import TomlTable

_NEVER = "(?!)"


class Judge(TomlTable, frozen=True):
    """A judge is one member of a rehearsal's panel, with acts that they favour."""

    name: str
    leaning: dict[str, float]
    """How much more often than the whole panel this judge takes each act."""


class Heat(TomlTable, frozen=True):
    """A heat sets how hard the panel pushes, and is chosen with `--bench`."""

    about: str = ""
    turns_an_issue: int = 0
    opposing: float = 0
    """The chance that a new issue is opened with the other side's point."""
    stays: float = 0
    """The chance that a follow-up comes from the same judge."""
    presses: int = 0
    doubt: float = 0
    """Divides the odds of naming a contradiction."""
    cuts_in_at: int = 0
    """Words into an answer; 0 for never."""
    demands_yes_or_no: bool = False
    leaning: dict[str, float] = {}  # noqa: RUF012 (msgspec copies it)


class Frames(TomlTable, frozen=True):
    """Frames are templates of turns about a quotation. One without {quote} or {clause} follows a lead."""

    leads: tuple[str, ...]
    acts: dict[str, tuple[str, ...]]
    of_rules: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """More of them, which suit only a general rule."""


class Signs(TomlTable, frozen=True):
    """Signs are the regular expressions by which briefs and answers are read, all without regard to case."""

    connective: str = _NEVER
    dependent: str = _NEVER
    reported: str = _NEVER
    bare: str = _NEVER
    general: str = _NEVER
    past: str = _NEVER
    contested: str = _NEVER
    attacking: str = _NEVER
    granting: str = _NEVER
    conceding: str = _NEVER
    agreeing: str = _NEVER
    retracting: str = _NEVER
    """<> stands for the words that concede."""
    courtesy: str = _NEVER
    yes_or_no: str = _NEVER
    seeks_concession: str = _NEVER
    affirming: str = _NEVER
    denying: str = _NEVER
    answering: str = _NEVER
    stalling: str = _NEVER


class Labels(TomlTable, frozen=True):
    """Labels say what the screens call things."""

    opening: str
    answer: str
    choose: str = ""
    describe: str = ""
    question: str = ""
    question_hint: str = ""
    facts: str = ""
    facts_hint: str = ""
    untitled: str = "Untitled"


class Moot(TomlTable, frozen=True):
    """This table says how a task is rehearsed: its fixed words, its clock, its heats and its frames."""

    labels: Labels
    invitation: str
    closing: str
    asked: tuple[str, ...] = ()
    """What the invitation has asked, in other words."""
    minutes: int = 0
    opening_minutes: int = 0
    warning_minutes: int = 0
    long_answer: int = 100
    heats: dict[str, Heat] = msgspec.field(default_factory=lambda: {"normal": Heat()})
    signs: Signs = Signs()
    frames: dict[str, Frames] = msgspec.field(default_factory=dict)
    demands: tuple[str, ...] = ()
    """Said when a yes or a no was not given."""

    @property
    def has_case(self) -> bool:
        """Tell whether anything, such as a question presented, is settled before the first turn."""
        return bool(self.labels.question)


@cache
def sign(pattern: str) -> re.Pattern[str]:
    """Return the pattern compiled without regard to case. Each is compiled only once."""
    return re.compile(pattern, re.IGNORECASE)
