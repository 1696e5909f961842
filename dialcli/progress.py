"""Progress and notes. All of it goes to stderr, so that stdout holds only results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_QUIET_SECONDS = 10

_console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def note(message: str) -> None:
    _console.print(message, soft_wrap=True)


@contextmanager
def track(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar; in a log, it writes a line now and then."""
    if not sys.stderr.isatty():
        yield _logged(label, total)
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    left = TimeRemainingColumn(), TextColumn("left" if total else "")
    with Progress(*columns, *left, console=_console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)


def _logged(label: str, total: float | None) -> Callable[[float], None]:
    started = written = time.monotonic()
    done = 0.0

    def advance(amount: float) -> None:
        nonlocal done, written
        done += amount
        now = time.monotonic()
        if now - written < _QUIET_SECONDS or not done:
            return
        written = now
        if total:
            minutes, seconds = divmod(round((now - started) * max(total - done, 0) / done), 60)
            note(f"{label}: {done / total:.0%}, {minutes}:{seconds:02} left")
        else:
            note(f"{label}: {done:,.0f} so far")

    return advance
