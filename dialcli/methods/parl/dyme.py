"""DYME: predicts the metrics of a real next turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from dialcli import progress
from dialcli.dialogue import Dialogue, State, Turn
from dialcli.methods import loop
from dialcli.methods.parl.dyme_metrics import METRICS, PUBLISHED, DymeMetrics
from dialcli.methods.parl.user_simulator import real_replies
from dialcli.metrics.intervals import Estimate, clustered_mean

WINDOW = 7
_HIDDEN = 256
_DROPOUT = 0.3
_BATCH = 128
_EPOCHS = 8
_RATE = 1e-3
_STATES_AT_ONCE = 2048
_QUANTILES = 200


class DymeNetwork(nn.Module):
    """This network predicts the metrics of the next turn, and stores their range and quantiles in training."""

    low: Tensor
    span: Tensor
    ranked: Tensor
    """[(predicted, real), quantile, metric], over the training replies."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("low", torch.zeros(len(METRICS)))
        self.register_buffer("span", torch.ones(len(METRICS)))
        self.register_buffer("ranked", torch.zeros(2, _QUANTILES, len(METRICS)))
        self.layers = nn.Sequential(
            nn.Linear(WINDOW * len(METRICS) + 1 + 2 * width, _HIDDEN),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_HIDDEN, len(METRICS)),
        )

    def scaled(self, metrics: Tensor) -> Tensor:
        """Scale each metric so that its range in training runs from 0 to 1."""
        return (metrics - self.low) / self.span

    def matched(self, predicted: Tensor) -> Tensor:
        """Return the real values that rank among real ones as these do among predictions (quantile matching)."""
        ranks = torch.searchsorted(self.ranked[0].T.contiguous(), predicted.T.contiguous()).T
        return self.ranked[1].gather(0, ranks.clamp(max=_QUANTILES - 1))

    def forward(self, earlier: Tensor, meaning: Tensor) -> Tensor:
        """Predict scaled metrics from the last turns' metrics (newest first, NaN where there is none) and text."""
        count = (~earlier[..., :1].isnan()).float().mean(dim=1)
        return self.layers(torch.cat([self.scaled(earlier).nan_to_num(-1).flatten(1), count, meaning], dim=1))


@dataclass(frozen=True)
class MetricForecast:
    """A forecast holds DYME's prediction of the next turn's metrics, and the history's last and mean values.

    Each is [state, metric], with every metric scaled to the range that it had in training.
    """

    predicted: np.ndarray
    matched: np.ndarray
    last: np.ndarray
    mean: np.ndarray
    """The last two are the history's own."""


@dataclass(frozen=True)
class Dyme:
    """DYME measures replies, and predicts the metrics that a real reply would have in a state."""

    metrics: DymeMetrics
    network: DymeNetwork

    @classmethod
    def fit(
        cls, dialogues: Sequence[Dialogue], metrics: DymeMetrics, seed: int, device: str, checkpoint: Path
    ) -> "Dyme":
        """Train the network on the agent's real replies, and record the quantiles of predicted and real metrics."""
        real = real_replies(dialogues)
        states, replies = [each.state for each in real], [each.text for each in real]
        torch.manual_seed(seed)
        dyme = cls(metrics, DymeNetwork(metrics.affect.embedder.encoder.width).to(device))
        metrics.paraphrases.embed(turn.text for dialogue in dialogues for turn in dialogue.turns)
        parts = [slice(start, start + _STATES_AT_ONCE) for start in range(0, len(states), _STATES_AT_ONCE)]
        read = [
            (*dyme._inputs(states[part]), dyme._measure(states[part], replies[part]))
            for part in progress.each(f"Measuring {len(states):,} replies", parts)
        ]
        earlier, meaning, wanted = map(torch.cat, zip(*read, strict=True))
        dyme.network.low.copy_(wanted.amin(0))
        span = wanted.amax(0) - wanted.amin(0)
        dyme.network.span.copy_(span.where(span > 0, 1))
        wanted, steps = dyme.network.scaled(wanted), max(200, _EPOCHS * len(states) // _BATCH)
        loop.optimise(
            "Training DYME",
            dyme.network,
            lambda online, _, rows: mse_loss(online(earlier[rows], meaning[rows]), wanted[rows]),
            len(states),
            loop.Schedule(steps, _BATCH, lambda done: _RATE * (1 - done), 0.1, 0, [steps]),
            seed=seed,
            checkpoint=checkpoint,
        )
        with torch.no_grad():
            both = torch.stack([dyme.network.eval()(earlier, meaning), wanted]).sort(dim=1).values
        dyme.network.ranked.copy_(both[:, ((torch.arange(_QUANTILES) + 0.5) * len(wanted) / _QUANTILES).long()])
        return dyme

    @torch.no_grad()
    def forecast(self, states: Sequence[State]) -> MetricForecast:
        """Predict the scaled metrics of a real reply in each state."""
        earlier, meaning = self._inputs(states)
        scaled = self.network.scaled(earlier)
        predicted = self.network.eval()(earlier, meaning)
        found = predicted, self.network.matched(predicted), scaled[:, 0], scaled.nanmean(dim=1)
        return MetricForecast(*(each.nan_to_num(0).cpu().numpy() for each in found))

    def measured(self, states: Sequence[State], replies: Sequence[str]) -> np.ndarray:
        """Return the scaled metrics of each reply in its state: [state, metric]."""
        return self.network.scaled(self._measure(states, replies)).cpu().numpy()

    def errors(self, dialogues: Sequence[Dialogue]) -> dict[str, Estimate]:
        """Return the mean squared error of the published metrics on real replies, for DYME and trivial predictors."""
        if not (real := real_replies(dialogues)):
            return {}
        states, cases = [each.state for each in real], [each.dialogue.case for each in real]
        measured, forecast = self.measured(states, [each.text for each in real]), self.forecast(states)
        guesses = {
            "dyme": forecast.predicted,
            "history_mean": forecast.mean,
            "last_value": forecast.last,
            "training_mean": self.network.ranked[1].mean(0).cpu().numpy(),
        }
        published = np.isin(METRICS, PUBLISHED)
        errors = {name: np.average((each - measured) ** 2, axis=1, weights=published) for name, each in guesses.items()}
        return {name: clustered_mean(each, cases) for name, each in errors.items()}

    def _measure(self, states: Sequence[State], replies: Sequence[str]) -> Tensor:
        ended = [(*state.history, Turn("agent", reply)) for state, reply in zip(states, replies, strict=True)]
        return torch.from_numpy(self.metrics.measure(ended)).to(self.network.low.device)

    def _inputs(self, states: Sequence[State]) -> tuple[Tensor, Tensor]:
        histories = [state.history or (Turn("partner", ""),) for state in states]
        windows = [[turns[:end] for end in range(len(turns), 0, -1)[:WINDOW]] for turns in histories]
        distinct = list(dict.fromkeys(turns for window in windows for turns in window))
        metrics = dict(zip(distinct, self.metrics.measure(distinct), strict=True))
        vectors = self.metrics.affect.embedder.embed(turns[-1].text for turns in distinct)
        earlier, meaning = np.full((len(states), WINDOW, len(METRICS)), np.nan, np.float32), []
        for row, window in enumerate(windows):
            earlier[row, : len(window)] = [metrics[turns] for turns in window]
            said = vectors.of(turns[-1].text for turns in window)
            meaning.append(np.concatenate([said[0], said.mean(axis=0)]))
        device = self.network.low.device
        return torch.from_numpy(earlier).to(device), torch.from_numpy(np.array(meaning)).to(device)
