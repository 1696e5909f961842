"""Compares rankers on real dialogues, with no language model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dialcli.agents.loading import Loader
from dialcli.evaluation.estimates import estimates
from dialcli.evaluation.held_out import HeldOutCases
from dialcli.evaluation.metrics import RANKING
from dialcli.evaluation.ranking import RankingEval
from dialcli.evaluation.report import Result


@dataclass
class RankerComparison:
    """This builds the pools once, and asks each ranker for its picks once, however many comparisons it is in."""

    cases: HeldOutCases
    loader: Loader
    limit: int | None
    history: int | None
    _picks: dict[str, np.ndarray] = field(default_factory=dict, init=False)

    def rows(self, names: Sequence[str]) -> Iterator[Result]:
        """Yield each ranker's results, and the first one's leads."""
        rankers = {name: self.loader.ranker(name) for name in names}
        ranking = self._ranking
        self._picks |= {name: ranking.picks(ranker) for name, ranker in rankers.items() if name not in self._picks}
        for metric in (name for name in RANKING if name in ranking.measures):
            pooled = [ranking.pools[row].decision.dialogue for row in ranking.measures[metric].rows]
            earned = {name: ranking.earned(metric, self._picks[name]) for name in names}
            yield from estimates(metric, earned, pooled, self.cases.home)

    @cached_property
    def _ranking(self) -> RankingEval:
        cases, task = self.cases, self.cases.task
        generated = cases.workspace.candidates.by_state(cases.corpus.name)
        # Every agent's pick_reward is measured with the default encoder, whichever it ranks with.
        ranking = RankingEval(cases.dialogues(self.limit), generated, task, self.loader.embedder, self.history)
        if not ranking.pools:
            raise cases.nothing(f"with {'enough' if task.short_dialogues else 'eight or more'} turns by the agent")
        if ranking.lacks_pick_reward:
            cases.notes.append("pick_reward is left out: none of these cases has a goal, such as a conclusion.")
        if "top_selection" not in ranking.measures:
            cases.notes.append(
                "top_selection and ROUGE need generated pools: "
                f"run `dialcli generate-candidates --split {cases.split}`."
            )
        return ranking
