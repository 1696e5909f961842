"""The rules of a task that is played to an end, as a rehearsal needs them."""

from dataclasses import dataclass
from typing import Protocol

from dialcli.dialogue import State


@dataclass(frozen=True)
class Finding:
    """A debrief shows this note beside the turns that it is about."""

    part: str
    """The title of the debrief's part."""
    note: str
    turns: tuple[int, ...]


class Game(Protocol):
    """A game tells from a dialogue's text where it stands, and loads no model."""

    def is_over(self, state: State) -> bool:
        """Tell whether the game has ended."""

    def public(self, context: str) -> str:
        """Return the context without what only the agent knows."""

    def context(self, public: str, original: str, limit: str | None) -> str:
        """Return a context for a person to play against, with what the agent knew in `original` and its limit."""

    def fault(self, state: State, text: str) -> str | None:
        """Say why the partner cannot say this now, or return None."""

    def board(self, state: State) -> dict[str, str]:
        """Return where things stand, as named figures."""

    def review(self, state: State) -> tuple[dict[str, str], list[Finding]]:
        """Return the figures and findings for the partner's debrief."""
