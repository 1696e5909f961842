"""Two copies of one dialogue, of which one may lack the formal moves and the outcome."""

from dialcli.dialogue import Dialogue, Turn


def differ_only_in_moves(one: Dialogue, other: Dialogue) -> bool:
    """Tell whether the turns differ, but only in formal moves, which begin with a slash."""
    return one.turns != other.turns and _messages(one) == _messages(other)


def fullness(dialogue: Dialogue) -> tuple[bool, int]:
    """Return a key that ranks copies: first by whether they have a goal, then by their number of turns."""
    return dialogue.goal is not None, len(dialogue.turns)


def _messages(dialogue: Dialogue) -> list[Turn]:
    return [turn for turn in dialogue.turns if not turn.text.startswith("/")]
