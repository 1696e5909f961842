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


class Writing(TomlTable, frozen=True):
    """This table holds the prompt by which a language model words a question about a passage."""

    role: str = ""
    opening: str = ""
    whose: dict[str, str] = {}  # noqa: RUF012
    """What the passage is, by its stance."""
    acts: tuple[str, ...] = ()


class Signs(TomlTable, frozen=True):
    """Signs are the regular expressions by which answers are read, all without regard to case."""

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
    """This table says how a task is rehearsed: its fixed words, its clock, its heats and its asks."""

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
    leads: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    """The words that introduce a quotation, by whose it is."""
    asks: dict[str, dict[str, tuple[str, ...]]] = msgspec.field(default_factory=dict)
    """What follows a quotation, by its kind and then by act."""
    follow_ups: dict[str, dict[str, tuple[str, ...]]] = msgspec.field(default_factory=dict)
    """Whole turns that stay on a point once it has been answered, by its kind and then by act."""
    writing: Writing = Writing()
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
