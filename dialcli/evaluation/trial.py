"""The held-out pools, and what a ranker's picks on them are worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dialcli.dialogue import Choice, Dialogue, Ranker, State
from dialcli.experience import rewards
from dialcli.experience.decisions import decisions
from dialcli.experience.embeddings import Embedder
from dialcli.experience.pools import Pool, generated_pools
from dialcli.games import game_of
from dialcli.metrics.overlap import overlap
from dialcli.tasks import Task


@dataclass(frozen=True)
class Measure:
    """A metric's value for every candidate of every pool that it is defined on."""

    rows: list[int]
    values: list[np.ndarray]


class Trial:
    """The same pools for every agent, so that differences are paired."""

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
        self.measures: dict[str, Measure] = {}
        self._history = history
        game = game_of(task)
        for metric, pools in game.pools(dialogues).items():
            for pool in pools if metric == "hit_at_1" or not hits_only else ():
                self._add(pool, **{metric: np.eye(len(pool.candidates))[pool.answer]})
        if hits_only:
            return
        for dialogue in filter(game.is_reference, dialogues):
            for pool in generated_pools(decisions(dialogue, task), generated):
                overlaps = [overlap(pool.decision.text, text) for text in pool.candidates]
                names = "top_selection", "rouge_2", "rouge_l"
                self._add(pool, **{name: np.array([getattr(each, name) for each in overlaps]) for name in names})
        if rewards.pays_picks(task):
            self._add_pick_reward(dialogues, task, embedder)

    def picks(self, ranker: Ranker) -> np.ndarray:
        return np.array([np.argmax(scores) for scores in ranker.score([self._choice(pool) for pool in self.pools])])

    def earned(self, metric: str, picks: np.ndarray) -> np.ndarray:
        measure = self.measures[metric]
        return np.array([values[picks[row]] for row, values in zip(measure.rows, measure.values, strict=True)])

    def _choice(self, pool: Pool) -> Choice:
        state = pool.decision.state
        return replace(pool.choice, state=State(state.context, state.history[-(self._history or 0) :]))

    def _add(self, pool: Pool, **values: np.ndarray) -> None:
        for metric, by_candidate in values.items():
            measure = self.measures.setdefault(metric, Measure([], []))
            measure.rows.append(len(self.pools))
            measure.values.append(by_candidate)
        self.pools.append(pool)

    def _add_pick_reward(self, dialogues: Sequence[Dialogue], task: Task, embedder: Embedder) -> None:
        anchors = {dialogue.id: rewards.anchors(dialogue, task) for dialogue in dialogues if dialogue.goal}
        ranked = self.measures.get("hit_at_1", Measure([], [])).rows
        pools = {row: self.pools[row] for row in ranked if self.pools[row].decision.dialogue.id in anchors}
        if not pools:
            return
        offered = (task.plain(text) for pool in pools.values() for text in pool.candidates)
        vectors = embedder.embed([*offered, *(text for texts in anchors.values() for text in texts)])
        terms = [
            rewards.pick_terms(pool.candidates, anchors[pool.decision.dialogue.id], task, vectors)
            for pool in pools.values()
        ]
        self.measures["pick_reward"] = Measure(
            list(pools), np.split(rewards.weighted(np.concatenate(terms), task), len(pools))
        )
