"""From cells to estimates. A state's value is its mean over seeds; intervals are clustered by case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dialcli.evaluation.metrics import RANKING
from dialcli.metrics.intervals import Estimate, clustered_mean
from dialcli.reproduction.rol.cells import Cell, HitRateForecast, probe
from dialcli.reproduction.rol.study import RolStudy


@dataclass(frozen=True)
class Values:
    """This holds a metric's value for each seed, training domain and test state.

    The values of two rows of the report line up, so their difference is paired.
    """

    by_seed: np.ndarray
    """[seed, state]"""
    cases: np.ndarray
    bounds: tuple[float, float]

    @property
    def estimate(self) -> Estimate | None:
        """Return the mean over seeds and states, with an interval clustered by case, or None if there is no state."""
        return clustered_mean(self.by_seed.mean(0), self.cases, self.bounds) if len(self.cases) else None

    @property
    def seed_deviation(self) -> float | None:
        """Return the sample standard deviation of the seeds' means, or None with one seed or no state."""
        return float(self.by_seed.mean(1).std(ddof=1)) if len(self.by_seed) > 1 and len(self.cases) else None

    def lead(self, other: "Values") -> Estimate | None:
        """Return the paired lead over another row's values, or None if there is no state."""
        width = self.bounds[1] - self.bounds[0]
        gaps = self.by_seed.mean(0, keepdims=True) - other.by_seed.mean(0)
        return Values(gaps, self.cases, (-width, width)).estimate


@dataclass(frozen=True)
class Scores:
    """This turns a study's cells into values by row, where a row is a method or a baseline of the report."""

    study: RolStudy

    @property
    def metrics(self) -> list[str]:
        """Return the ranking metrics that are defined on at least one out-of-domain test state."""
        return [metric for metric in RANKING if len(self.of("rol", metric).cases)]

    def of(self, row: str, metric: str, *, in_domain: bool = False, domains: Sequence[str] = ()) -> Values:
        """Return a row's values of a metric, by default out of domain and for every training domain."""
        test, parts, cases = self.study.test, [], []
        if metric not in test.ranking.measures:
            return Values(np.zeros((1, 0)), np.zeros(0), RANKING[metric].bounds)
        rows = test.rows(metric)
        for domain in domains or self.study.plan.domains:
            kept = (test.domains[rows] == domain) == in_domain
            picks = [np.frombuffer(cell.picks, np.uint8) for cell in self.study.cells[row][domain]]
            parts.append([test.ranking.earned(metric, chosen)[kept] for chosen in picks])
            cases.append(test.cases[rows[kept]])
        return Values(np.concatenate(parts, axis=1), np.concatenate(cases), RANKING[metric].bounds)

    def leads(self, row: str, rivals: Sequence[str], metric: str) -> dict[str, Estimate | None]:
        """Return a row's paired lead over each rival, out of domain."""
        own = self.of(row, metric)
        return {rival: own.lead(self.of(rival, metric)) for rival in rivals}

    def curve(self, row: str) -> dict[int, Values]:
        """Return a row's hits on the probe at each snapshot, by training step."""
        return {step: self.after(row, step) for step in self.cells(row)[0].curve}

    def after(self, row: str, step: int) -> Values:
        """Return a row's hits on the probe after this many training steps."""
        return self._probed(row, lambda cell: cell.curve[step])

    def shifted(self, row: str, place: int) -> Values:
        """Return a row's hits on the probe with noise of `SHIFTS[place]` on the candidates' inputs."""
        return self._probed(row, lambda cell: cell.shifted[place])

    def cells(self, row: str) -> list[Cell]:
        """Return a row's cells, of every training domain and seed."""
        return [cell for cells in self.study.cells[row].values() for cell in cells]

    def forecasts(self, row: str, target: str) -> list[tuple[str, int, HitRateForecast]]:
        """Return a row's forecasts of the hit rate on a target, with the training domain and the seed of each."""
        return [
            (domain, seed, cell.forecasts[target])
            for domain, cells in self.study.cells[row].items()
            for seed, cell in enumerate(cells)
            if target in cell.forecasts
        ]

    def _probed(self, row: str, hits: Callable[[Cell], bytes]) -> Values:
        test, by_domain = self.study.test, self.study.cells[row]
        parts = [[np.frombuffer(hits(cell), bool) for cell in cells] for cells in by_domain.values()]
        cases = [test.cases[probe(test, domain)] for domain in by_domain]
        return Values(np.concatenate(parts, axis=1), np.concatenate(cases), RANKING["hit_at_1"].bounds)


def mean_error(forecasts: Sequence[tuple[str, int, HitRateForecast]], by: str) -> float | None:
    """Return the mean absolute error of one way to predict the hit rate, or None if it predicted nothing."""
    errors = [abs(said - each.true.value) for *_, each in forecasts if (said := each.predicted[by]) is not None]
    return float(np.mean(errors)) if errors else None
