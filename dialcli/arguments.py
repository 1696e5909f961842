"""Checks the arguments of the Python API, as typer checks those of the commands."""

from collections.abc import Iterable
from typing import Any

from dialcli.errors import UsageError


def as_list(names: str | Iterable[str] | None) -> list[str]:
    """Return one name, or several, as a list."""
    return [names] if isinstance(names, str) else [] if names is None else list(map(str, names))


def require_at_least(least: int, **numbers: int | None) -> None:
    """Raise if any number that was given is smaller, or is not whole."""
    for name, number in numbers.items():
        if number is not None and (not isinstance(number, int) or number < least):
            raise UsageError(f"{name} is {number!r}. Give a whole number of {least} or more.")


def as_builtin(value: Any) -> Any:
    """Return a value of NumPy or pandas as one that JSON can hold. This is an `enc_hook` for msgspec."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "isoformat"):
        return value.isoformat()
    raise TypeError(f"it holds a {type(value).__name__}")
