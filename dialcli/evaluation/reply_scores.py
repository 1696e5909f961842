"""Written replies against their references, by word overlap."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from dialcli import progress
from dialcli.errors import DialError
from dialcli.evaluation.reply_files import read_replies
from dialcli.evaluation.report import Difference, Result
from dialcli.metrics.intervals import clustered_mean
from dialcli.metrics.overlap import overlap


@dataclass(frozen=True)
class Replies:
    """This holds each row's reference, every agent's reply to it, and the group that its intervals are clustered by."""

    references: list[str]
    by_agent: dict[str, list[str]]
    groups: list[str]
    left_out: int
    """Rows with no reference."""

    @classmethod
    def read(cls, path: Path, reference: str, agents: Sequence[str], group: str | None) -> "Replies":
        """Read the named columns of a file, less the rows with no reference. Without `group`, each row is its own."""
        rows = read_replies(path, [reference, *agents, *([group] if group else [])])
        kept = [(line, row) for line, row in rows if row[reference]]
        if not kept:
            raise DialError(f"{path} has no row with a text under {reference}. Give --reference another column.")
        if group and (ungrouped := [line for line, row in kept if not row[group]]):
            raise DialError(f"{path}, line {ungrouped[0]} has nothing under {group}. Fill it in, or drop --group.")
        return cls(
            [row[reference] for _, row in kept],
            {agent: [row[agent] for _, row in kept] for agent in agents},
            [row[group] if group else str(line) for line, row in kept],
            len(rows) - len(kept),
        )

    @property
    def empty(self) -> dict[str, int]:
        """Return the number of each agent's empty replies."""
        return {agent: replies.count("") for agent, replies in self.by_agent.items()}


def score_replies(
    replies: Replies, meteor: Callable[[str, str], float] | None
) -> tuple[list[Result], list[Difference]]:
    """Return each agent's mean overlap with the references, and the first one's paired lead over the others."""
    earned: dict[str, dict[str, list[float]]] = {}
    for agent, texts in replies.by_agent.items():
        for reference, reply in progress.each(f"Scoring {agent}", list(zip(replies.references, texts, strict=True))):
            rouge = asdict(overlap(reference, reply))
            for metric, value in (({"meteor": meteor(reference, reply)} if meteor else {}) | rouge).items():
                earned.setdefault(metric, {}).setdefault(agent, []).append(value)
    first, *others = replies.by_agent
    results, differences = [], []
    for metric, by_agent in earned.items():
        for agent, values in by_agent.items():
            mean = clustered_mean(np.array(values), replies.groups, (0, 1))
            results.append(Result(agent, "all", metric, **asdict(mean)))
        for other in others:
            gap = clustered_mean(np.subtract(by_agent[first], by_agent[other]), replies.groups, (-1, 1))
            differences.append(Difference(first, "all", metric, **asdict(gap), against=other))
    return results, differences
