"""Failures that the user can mend."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 40
_LONGEST_NAME = 100


class DialError(Exception):
    """This error is shown as one message, without a traceback. It names the cause and the remedy."""


class UsageError(DialError):
    """The arguments do not go together. A command exits with 2 on it."""


def unknown(kind: str, name: str, known: Iterable[str]) -> DialError:
    """Return the error for a wrong name, which lists the right ones and suggests the closest."""
    names = sorted(known)
    hint = "".join(f" Did you mean '{close}'?" for close in get_close_matches(name, names, n=1))
    choice = f"Choose from: {listed(names)}." if names else "There is none at all."
    return DialError(f"There is no {kind} named '{name}'.{hint} {choice}")


def listed(names: Iterable[object]) -> str:
    """Join names with commas for a message, which must stay short however many and long they are."""
    every = list(names)
    shown = ", ".join(str(name)[:_LONGEST_NAME] for name in every[:_MOST_LISTED])
    return f"{shown} and {len(every) - _MOST_LISTED:,} more" if len(every) > _MOST_LISTED else shown
