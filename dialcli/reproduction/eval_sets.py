"""Held-out pools whose features are computed once, for every model that shares them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from dialcli import progress
from dialcli.data.choice_batches import choice_batches
from dialcli.data.features.base import Features, Inputs, inputs_of, joined, vectors_for
from dialcli.dialogue import Dialogue
from dialcli.evaluation.ranking import RankingEval
from dialcli.files import digest
from dialcli.methods.loop import Weights
from dialcli.methods.rankers.batches import InputTable
from dialcli.methods.rankers.gochat_topics import TopicalFeatures
from dialcli.methods.rankers.model import RankingModel
from dialcli_kernels.ensemble import masked_argmax

_STATES_AT_ONCE = 256


class EvalSet:
    """An evaluation set wraps a `RankingEval`, with an array for each fact about its pools. A row is a pool."""

    def __init__(self, dialogues: Sequence[Dialogue], ranking: RankingEval) -> None:
        self.dialogues, self.ranking = dialogues, ranking
        self.domains = np.array([pool.decision.dialogue.domain for pool in ranking.pools], str)
        self.cases = np.array([pool.decision.dialogue.case for pool in ranking.pools], str)
        self.answers = np.array([pool.answer for pool in ranking.pools], int)
        self.key = digest(dialogues, [(pool.decision.key, pool.candidates) for pool in ranking.pools])
        self._inputs: dict[str, Inputs] = {}

    def rows(self, metric: str = "hit_at_1", *, inside: str | None = None, outside: str | None = None) -> np.ndarray:
        """Return the rows that the metric is defined on, if asked only those in one domain or out of it."""
        rows = np.array(self.ranking.measures[metric].rows if metric in self.ranking.measures else [], int)
        domains = self.domains[rows]
        return rows[(domains != outside) & ((domains == inside) | (inside is None))]

    def forget(self) -> None:
        """Free the features, when no further model will share them."""
        self._inputs.clear()

    def predictions(self, model: RankingModel) -> "Predictions":
        """Return the model's predictions on these pools, reusing the features of any model that has the same ones."""
        features = model.features
        if isinstance(features, TopicalFeatures):
            plain = self._computed(features.plain, model)
            inputs = replace(plain, topics=features.model.shares(plain.texts))
        else:
            inputs = self._computed(features, model)
        return Predictions(model, InputTable(inputs, model.device, model.scales), self.answers)

    def _computed(self, features: Features, model: RankingModel) -> Inputs:
        fitted = [(name, hash(array.tobytes())) for name, array in features.arrays().items()]
        if (key := digest(type(features), fitted, model.embedder.encoder.key)) not in self._inputs:
            prepared = list(choice_batches((pool.choice for pool in self.ranking.pools), model.task))
            vectors = vectors_for(prepared, features, model.embedder)
            reading = progress.each("Reading held-out pools", prepared)
            self._inputs[key] = joined([inputs_of(batch, features, vectors) for batch in reading])
        return self._inputs[key]


@dataclass(frozen=True)
class Predictions:
    """This computes one model's picks on the pools of an evaluation set."""

    model: RankingModel
    table: InputTable
    answers: np.ndarray

    def picks(self, rows: np.ndarray) -> np.ndarray:
        """Return the index of the candidate that the final ensemble picks in each of these rows."""
        return self._picks(self.model.snapshots[-1], rows)[-1]

    def hits(self, rows: np.ndarray, *, snapshot: int = -1, noise: float = 0) -> np.ndarray:
        """Return, for each row, whether the ensemble at a snapshot picks the real turn.

        `noise` is the standard deviation of Gaussian noise on each candidate's inputs.
        """
        return self._picks(self.model.snapshots[snapshot], rows, noise)[-1] == self.answers[rows]

    def member_picks(self, rows: np.ndarray) -> np.ndarray:
        """Return [model, row] as `RankingModel.picks` does: each member at each snapshot, and last the ensemble."""
        *earlier, final = (self._picks(weights, rows) for weights in self.model.snapshots)
        return np.concatenate([*(picks[:-1] for picks in earlier), final])

    @torch.no_grad()
    def _picks(self, weights: Weights, rows: np.ndarray, noise: float = 0) -> np.ndarray:
        """[model, row]: each member, and then their mean."""
        device, rng, picks = self.model.device, torch.Generator().manual_seed(0), []
        scorer = self.model.scorer(weights, device)
        for part in torch.from_numpy(rows).to(device).split(_STATES_AT_ONCE):
            batch = self.table.batch(part)
            if noise:
                shift = noise * torch.randn(batch.actions.shape, generator=rng).to(device)
                batch = replace(batch, actions=batch.actions + shift)
            scores = scorer(batch)
            picks.append(masked_argmax(torch.cat([scores, scores.mean(0, keepdim=True)]), batch.mask))
        return torch.cat(picks, dim=1).cpu().numpy()
