"""What the data sets of the empathy task share: two people take turns, and the second listens."""

from collections.abc import Iterable
from itertools import cycle

from dialcli.dialogue import Role, Turn

TASK = "empathy"
_SIDES: tuple[tuple[Role, str], ...] = (("partner", "Speaker"), ("agent", "Listener"))


def turns_of(texts: Iterable[str]) -> tuple[Turn, ...]:
    """Return turns that alternate, the partner's first. An empty text makes no turn, but the speaker changes."""
    return tuple(Turn(role, text, speaker) for text, (role, speaker) in zip(texts, cycle(_SIDES)) if text)
