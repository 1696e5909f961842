"""Checks the arguments of the Python API, as typer checks those of the commands."""

from collections.abc import Iterable

from dialcli.errors import UsageError


def as_list(names: str | Iterable[str] | None) -> list[str]:
    """Return one name, or several, as a list."""
    return [names] if isinstance(names, str) else list(names or ())


def require_at_least(least: int, **numbers: int | None) -> None:
    """Raise if any number that was given is smaller, or is not whole."""
    for name, number in numbers.items():
        if number is not None and (not isinstance(number, int) or number < least):
            raise UsageError(f"{name} is {number!r}. Give a whole number of {least} or more.")
