"""Progress and notes. All of it goes to stderr, so that stdout holds only results."""

import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

_QUIET_SECONDS = 10
_BLINK_SECONDS = 0.2
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_Item = TypeVar("_Item")
Callback = Callable[[str, float | None], None]
"""Takes what is being done, and the share of it that is over."""

_callback: ContextVar[Callback | None] = ContextVar("callback", default=None)
_console = Console(stderr=True, markup=False, highlight=False, emoji=False)


def printable(text: str) -> str:
    """Return the text with nothing that a terminal would obey: control characters and surrogates become U+FFFD."""
    return _UNPRINTABLE.sub("\ufffd", text)


@contextmanager
def shown_by(callback: Callback) -> Iterator[None]:
    """Send this thread's notes and progress to the callback within the block, as when an app holds the terminal."""
    token = _callback.set(callback)
    try:
        yield
    finally:
        _callback.reset(token)


def quiet() -> AbstractContextManager[None]:
    """Return a context within which this thread's notes and progress are dropped."""
    return shown_by(lambda *_: None)


def note(message: str) -> None:
    """Print a message on stderr, or give it to the app that holds the terminal."""
    if callback := _callback.get():
        callback(message, None)
    else:
        _console.print(printable(message), soft_wrap=not sys.stderr.isatty())


def doing(label: str, share: float | None = None) -> None:
    """Report a step that only an app needs to show, with the share of it that is over."""
    if callback := _callback.get():
        callback(label, share)


@contextmanager
def track(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar; in a log, it writes a line now and then."""
    if callback := _callback.get():
        yield _told(callback, label, total)
        return
    if total == 0 or not sys.stderr.isatty():
        yield _logged(label, total)
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    left = TimeRemainingColumn(), TextColumn("left" if total else "")
    bar = Progress(*columns, *left, console=_console, transient=True, redirect_stdout=False)
    task, shown_from = bar.add_task(printable(label), total=total), time.monotonic() + _BLINK_SECONDS

    def advance(amount: float) -> None:
        bar.advance(task, amount)
        if total is None or time.monotonic() > shown_from:
            bar.start()

    try:
        advance(0)
        yield advance
    finally:
        if bar.live.is_started:
            bar.stop()


def each(label: str, items: Sequence[_Item]) -> Iterator[_Item]:
    """Yield the items, and advance a progress bar after each."""
    with track(label, len(items)) as advance:
        for item in items:
            yield item
            advance(1)


def _told(callback: Callback, label: str, total: float | None) -> Callable[[float], None]:
    done, shown_from = 0.0, time.monotonic() + _BLINK_SECONDS

    def advance(amount: float) -> None:
        nonlocal done
        done += amount
        if time.monotonic() > shown_from:
            callback(label, done / total if total else None)

    return advance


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
