"""Checks and times every CUDA path. Each part gives rows of what was tried and what came of it."""

from typing import NamedTuple


class Finding(NamedTuple):
    what: str
    result: str
    passed: bool = True
