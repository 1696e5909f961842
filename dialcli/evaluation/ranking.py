"""The held-out pools, and what a ranker's picks on them are worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dialcli.data.decisions import decisions
from dialcli.data.env import env_of
from dialcli.data.features.embeddings import Embedder
from dialcli.data.pools import Pool, generated_pools
from dialcli.dialogue import Choice, Dialogue, Ranker, State
from dialcli.metrics.overlap import overlap
from dialcli.taskspec.task import Task


@dataclass(frozen=True)
class PoolMetric:
    """This holds a metric's value for every candidate of every pool that it is defined on."""

    rows: list[int]
    values: list[np.ndarray]


class RankingEval:
    """This holds the same pools for every ranker, so that differences are paired, and each candidate's metrics."""

    def __init__(
        self,
        dialogues: Sequence[Dialogue],
        generated: dict[tuple[str, int], list[str]],
        task: Task,
        embedder: Embedder,
        history: int | None = None,
        *,
        hits_only: bool = False,
    ) -> None:
        self.pools: list[Pool] = []
        self.measures: dict[str, PoolMetric] = {}
        self.lacks_pick_reward = False
        self._history = history
        env = env_of(task)
        for metric, pools in env.pools(dialogues).items():
            for pool in pools if metric == "hit_at_1" or not hits_only else ():
                self._add(pool, **{metric: np.eye(len(pool.candidates))[pool.answer]})
        if hits_only:
            return
        for dialogue in filter(env.is_reference, dialogues):
            for pool in generated_pools(decisions(dialogue, task), generated):
                overlaps = [overlap(pool.decision.text, text) for text in pool.candidates]
                names = "top_selection", "rouge_2", "rouge_l"
                self._add(pool, **{name: np.array([getattr(each, name) for each in overlaps]) for name in names})
        ranked = self.measures.get("hit_at_1", PoolMetric([], [])).rows
        earned = env.pick_rewards({row: self.pools[row] for row in ranked}, embedder)
        self.lacks_pick_reward = earned == {}
        if earned:
            self.measures["pick_reward"] = PoolMetric(list(earned), list(earned.values()))

    def picks(self, ranker: Ranker) -> np.ndarray:
        """Return the index of the candidate that the ranker scores highest in each pool."""
        return np.array([np.argmax(scores) for scores in ranker.score([self._choice(pool) for pool in self.pools])])

    def earned(self, metric: str, picks: np.ndarray) -> np.ndarray:
        """Return the metric's value for the picked candidate, in each pool that the metric is defined on."""
        measure = self.measures[metric]
        return np.array([values[picks[row]] for row, values in zip(measure.rows, measure.values, strict=True)])

    def _choice(self, pool: Pool) -> Choice:
        state = pool.decision.state
        return replace(pool.choice, state=State(state.context, state.history[-(self._history or 0) :]))

    def _add(self, pool: Pool, **values: np.ndarray) -> None:
        for metric, by_candidate in values.items():
            measure = self.measures.setdefault(metric, PoolMetric([], []))
            measure.rows.append(len(self.pools))
            measure.values.append(by_candidate)
        self.pools.append(pool)
