"""What the paper reports."""

import tomllib
from importlib.resources import files

import msgspec

RIVALS = ("ddqn", "cql", "ppo", "gochat")
CORRELATION = 0.96
"""Of Fig. 4."""
HARMLESS_SHIFT = 0.003
"""In Fig. 3 the score falls sharply beyond this beta."""


class Published(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """This holds the paper's figures for one task, and the numbers of the tables that they come from."""

    corpus_table: int | None = None
    results_table: int | None = None
    domains: dict[str, list[float]] = {}
    results: dict[str, dict[str, float]] = {}


def published(task: str) -> Published:
    """Return what the paper reports for a task. It is empty for a task that the paper does not have."""
    tables = tomllib.loads((files(__package__) / "paper.toml").read_text(encoding="utf-8"))
    return msgspec.convert(tables.get(task, {}), Published)
