"""Runs that `train --seeds` made are measured seed by seed on the same cases, and reported together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from dialcli.agents.names import name_of
from dialcli.errors import DialError
from dialcli.evaluation.metrics import SHARE, Metric
from dialcli.evaluation.report import Bands, Difference, Report, Result, Rounds, Tally, Tendency
from dialcli.metrics.intervals import across_seeds
from dialcli.workspace import Workspace
from dialcli.workspace.runs import Run

_Row = TypeVar("_Row", Result, Difference, Tally, Tendency)
_COUNTS = ("wins", "ties", "losses")
_NAMING = ("agent", "against", "subset", "metric", "rubric", "after", "behaviour")


@dataclass(frozen=True)
class SeedRounds:
    """In each round, every agent that has several seeds is represented by the next of them."""

    names: list[str]
    rounds: list[list[str]]
    notes: list[str]

    @classmethod
    def of(cls, workspace: Workspace, names: Sequence[str], given: Sequence[Run]) -> "SeedRounds":
        """Find the seeds of these agents, some of which were `given` as runs. Seeds that they share come first."""
        parts = (part for name in names for part in name.split("+") if workspace.runs.versions(part))
        groups = {part: workspace.runs.seeds_of(part) for part in parts}
        groups |= {name_of(workspace, run): workspace.runs.group_of(run) for run in given}
        notes = [
            f"{part} has {len(runs)} of the {len(asked)} seeds that its training was asked for."
            for part, runs in groups.items()
            if len(runs) < len(asked := runs[0].record.seeds)
        ]
        several = {part: runs for part, runs in groups.items() if len(runs) > 1}
        holders = Counter(run.record.seed for runs in several.values() for run in runs)
        seeds = {
            part: [run.reference for run in sorted(runs, key=lambda run: -holders[run.record.seed])]
            for part, runs in several.items()
        }
        count = min(map(len, seeds.values()), default=1)
        for part, its in seeds.items():
            which = f"{count} seeds" if len(its) == count else f"{count} of its {len(its)} seeds"
            notes.append(f"The figures of {part} are means over {which}, and their intervals cover the seeds too.")
        rounds = [
            ["+".join(seeds[part][at] if part in seeds else part for part in name.split("+")) for name in names]
            for at in range(count)
        ]
        if any(len(set(each)) < len(each) for each in rounds):
            raise DialError("A run is named both with all its seeds and as one of them. Name either, or each version.")
        return cls(list(names), rounds, notes)

    @property
    def agents(self) -> list[str]:
        """Return every agent of every round."""
        return list(dict.fromkeys(name for each in self.rounds for name in each))

    def pooled(self, reports: Sequence[Report]) -> Report:
        """Join the reports of the rounds into one, under the names that were asked for."""
        first = reports[0]
        if len(reports) == 1:
            return replace(first, notes=[*first.notes, *self.notes])
        asked = {own: name for each in self.rounds for own, name in zip(each, self.names, strict=True)}

        def bounds(row: Result) -> tuple[float, float]:
            low, high = first.metrics.get(row.metric, Metric()).bounds
            return (low - high, high - low) if isinstance(row, Difference) else (low, high)

        tallies = [row for each in reports for row in each.pairwise]
        rounds, bands = _pooled_curves(reports, asked)
        return replace(
            first,
            first_agent=asked[first.first_agent],
            notes=list(dict.fromkeys([*(note for each in reports for note in each.notes), *self.notes])),
            results=list(_pooled([row for each in reports for row in each.results], asked, bounds)),
            differences=list(_pooled([row for each in reports for row in each.differences], asked, bounds)),
            pairwise=list(_pooled(tallies, asked, lambda _: (-1, 1))),
            tendencies=list(_pooled([row for each in reports for row in each.tendencies], asked, lambda _: SHARE)),
            rounds=rounds,
            bands=bands,
            seeds={
                name: len(reports) for name, *own in zip(self.names, *self.rounds, strict=True) if len(set(own)) > 1
            },
            simulations=[
                played
                for at, each in enumerate(reports)
                for played in each.simulations
                if at == 0 or played.agent in set(self.rounds[at]) - set(self.rounds[0])
            ],
        )


def _pooled(
    rows: Sequence[_Row], asked: Mapping[str, str], bounds: Callable[[_Row], tuple[float, float]]
) -> Iterator[_Row]:
    groups: defaultdict[tuple[str, ...], list[_Row]] = defaultdict(list)
    for row in rows:
        names: dict[str, Any] = {
            key: asked.get(name, name) for key, name in vars(row).items() if key in ("agent", "against")
        }
        row = replace(row, **names)
        groups[tuple(getattr(row, key, "") for key in _NAMING)].append(row)
    for group in groups.values():
        value, low, high = across_seeds([(row.value, row.low, row.high) for row in group], bounds(group[0]))
        first = group[0]
        counts: dict[str, Any] = {key: sum(vars(row)[key] for row in group) for key in _COUNTS if key in vars(first)}
        yield replace(first, value=value, low=low, high=high, **counts)


def _pooled_curves(reports: Sequence[Report], asked: Mapping[str, str]) -> tuple[Rounds, Bands]:
    rounds: Rounds = {}
    bands: Bands = {}
    for metric in reports[0].rounds:
        by_agent, bounds = defaultdict(list), reports[0].metrics[metric].bounds
        for each in reports:
            for agent, values in each.rounds[metric].items():
                ends = each.bands[metric][agent]
                by_agent[asked[agent]].append([(value, *its) for value, its in zip(values, ends, strict=True)])
        found = {
            name: [across_seeds(after, bounds) for after in zip(*its, strict=True)] for name, its in by_agent.items()
        }
        rounds[metric] = {name: [value for value, _, _ in its] for name, its in found.items()}
        bands[metric] = {name: [(low, high) for _, low, high in its] for name, its in found.items()}
    return rounds, bands
