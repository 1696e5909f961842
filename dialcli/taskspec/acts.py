"""What an agent can do in a turn, what it can think of an answer, and what an answer can do."""

from functools import cached_property
from typing import Annotated

import msgspec

LEVELS = 3
NO_ACT = "none"
_OPENER_WORDS = 3
Path = tuple[str, ...]


class Act(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An act is one thing that an agent can do in a turn, with the words that help to say it."""

    does: str
    under: tuple[str, str] = ("any", "any")
    """Its first and second level."""
    openers: tuple[str, ...] = ()
    stock: str = ""
    examples: tuple[str, ...] = ()
    """Whole turns. They label a corpus, and the agent may say them."""
    sentences: int = 1
    states_facts: bool = False
    close: str = ""
    """Added to a turn that should have ended in a question, and did not."""

    @property
    def beginnings(self) -> tuple[str, ...]:
        """Return the words that a turn of this act may begin with: its openers, or else its examples' first words."""
        begun = (" ".join(each.split()[: min(_OPENER_WORDS, len(each.split()) - 1)]) for each in self.examples)
        return self.openers or tuple(dict.fromkeys(begun))


class Repertoire(msgspec.Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """A repertoire holds a task's tree of acts, its appraisals, and the classes of the partner's answers."""

    acts: dict[str, Act] = msgspec.field(default_factory=dict)
    no_acts: dict[str, str] = msgspec.field(default_factory=dict)
    appraisals: dict[str, str] = msgspec.field(default_factory=dict)
    answers: dict[str, str] = msgspec.field(default_factory=dict)
    won: tuple[str, ...] = ()
    """The answers that a question is meant to get."""
    unanswered: str = ""
    turning: tuple[str, ...] = ()
    """The appraisals after which an agent brings in something new."""
    asking: tuple[str, ...] = ()
    """The branches whose turns end in a question."""
    examples: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    """Of appraisals and answers."""
    repeats: Annotated[float, msgspec.Meta(ge=0)] = 1
    """Multiplies the odds of an act for each time that it was taken."""
    sharpness: Annotated[float, msgspec.Meta(ge=1, le=10)] = 1
    """The power to which an act's odds are raised when the agent speaks. More keeps it to the likeliest."""

    @property
    def labels(self) -> list[list[Path] | list[str]]:
        """Return the leaves' paths, appraisals and answers: all that a trained planner or labeller depends on."""
        return [list(map(self.path, self.leaves)), list(self.appraisals), list(self.answers)]

    @cached_property
    def leaves(self) -> list[str]:
        """Return every label that a turn can have: the acts, then the labels of turns that are no act."""
        return [*self.acts, *self.no_acts]

    @cached_property
    def nodes(self) -> list[Path]:
        """Return every node of the tree as its path from the root, level by level. The acts come last, in order."""
        return list(dict.fromkeys(self.path(act)[:depth] for depth in range(1, LEVELS + 1) for act in self.acts))

    def path(self, leaf: str) -> Path:
        """Return a leaf's three levels from the root. A label that is no act has `none` at both upper levels."""
        return (*self.acts[leaf].under, leaf) if leaf in self.acts else (NO_ACT, NO_ACT, leaf)

    def asks(self, act: str) -> bool:
        """Tell whether the act lies in a branch whose turns end in a question."""
        return not set(self.path(act)).isdisjoint(self.asking)
