"""What a rehearsal stores. These are a stored format: a new field needs a default, and none is renamed."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal

from dialcli.dialogue import Move, Role, Source, State, Turn

Stance = Literal["theirs", "record", "ours", "granted"]


@dataclass(frozen=True)
class Point:
    """A point is a sentence of a brief that can be put to counsel."""

    source: Source
    stance: Stance
    clause: str
    """The sentence, fit to follow "that"."""
    worth: float
    term: str = ""

    @property
    def opposing(self) -> bool:
        """Tell whether the point comes from the other side's argument or from its account of the facts."""
        return self.stance in ("theirs", "record")


@dataclass(frozen=True)
class Issue:
    """An issue gathers the points that the briefs make on one subject."""

    title: str
    points: tuple[Point, ...]
    """The hardest first, and each as unlike those before it as may be."""
    weight: float
    """Its share of the briefs."""

    def unasked(self, quoted: Collection[str]) -> list[Point]:
        """Return the points whose sentences are not among those quoted, the hardest first."""
        return [point for point in self.points if point.source.quote not in quoted]


@dataclass(frozen=True)
class Filing:
    """A filing records which brief was given and whose it is, without its text."""

    file: str
    pages: int
    ours: bool


@dataclass(frozen=True)
class Matter:
    """A matter is the case, with as much of its briefs as a rehearsal needs: it does not open their files again."""

    key: str
    """The same for every rehearsal of one side of one case."""
    title: str
    question: str
    context: str
    side: str | None = None
    filings: tuple[Filing, ...] = ()
    issues: tuple[Issue, ...] = ()
    facts: str = ""
    """As the user gave them. The context may also hold what only the agent knows."""


@dataclass(frozen=True)
class Rules:
    """The rules say how a rehearsal is run: its task, agent, language model, seed, bench and time limit."""

    task: str
    agent: str
    llm: str
    seed: int
    heat: str
    judges: int
    minutes: int
    """0 for no clock."""
    improvises: bool
    """Whether the language model words the questions about a quotation."""


@dataclass(frozen=True)
class Setup:
    """A setup holds all that is settled before a rehearsal's first turn."""

    matter: Matter
    rules: Rules
    sources: tuple[str, ...] = ()
    """The corpora and runs that it may quote, so that removing one can say so."""


@dataclass(frozen=True)
class Entry:
    """An entry is a stored turn of either side."""

    role: Role
    text: str
    seconds: float = 0
    """On the clock when it was said."""
    speaker: str = ""
    move: Move | None = None
    issues: tuple[int, ...] = ()
    """Those that it spoke of."""
    label: str | None = None
    """What the labeller made of an answer."""
    cut_off: bool = False
    withdrawn: bool = False
    """A retry keeps the old turns, out of the argument."""


def quoted_in(turns: Iterable[Entry]) -> set[str]:
    """Return the sentences of the briefs that were put to counsel in these turns."""
    return {source.quote for turn in turns if turn.move and not turn.move.focus for source in turn.move.sources}


def state_of(matter: Matter, turns: Iterable[Entry]) -> State:
    """Return the state that an agent sees: the matter's context, and the turns, each on one line."""
    return State(matter.context, tuple(Turn(turn.role, " ".join(turn.text.split())) for turn in turns))
