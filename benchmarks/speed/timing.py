"""Clocks and tables for the speed benchmarks."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    """Work on a GPU must end by bringing its result to the host."""
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def in_turns(*rivals: Callable[[], object], rounds: int = 3) -> list[float]:
    """The median seconds of each. They take turns, so that a change in the machine's speed meets them all."""
    seconds = [[timed(work)[0] for work in rivals] for _ in range(rounds)]
    return [median(column) for column in zip(*seconds, strict=True)]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown."""
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows])
