"""VaRMI (Shea and Yu, 2023): the offline policy gradient, with rewards of 1 and -1."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from dialcli.data.decisions import Decision
from dialcli.methods.base import Job
from dialcli.methods.finetune.base import FineTuning
from dialcli.methods.finetune.episodes import rewarded_episodes


class Varmi(FineTuning, frozen=True, kw_only=True):
    """VaRMI (Shea and Yu, 2023) follows the offline policy gradient, with rewards of 1 and -1.

    ```text
    w = 1 for the better half of the turns by the task's reward, and -p(token) for each token of the others
    ```
    """

    paper: ClassVar[Mapping[str, Any]] = {"batch": 8, "steps": 250, "epochs": 1, "learning_rate": 1e-6}

    def weights(self, job: Job, turns: Sequence[Decision]) -> dict[tuple[str, int], float]:
        """Give 1 to the better half of the rewarded turns, and -1 to the others.

        Those at the median go with the side of the mean that it lies on.
        """
        earned = {turn.key: reward for episode in rewarded_episodes(job, turns) for turn, reward in episode}
        if not (keys := [each.key for each in turns if each.key in earned]):
            return {}
        rewards = np.array([earned[key] for key in keys])
        median = np.median(rewards)
        better = rewards >= median if median >= rewards.mean() or median == rewards.max() else rewards > median
        return dict(zip(keys, np.where(better, 1.0, -1.0).tolist(), strict=True))
