"""One training, and all that is measured on it. Each cell is stored as soon as it is done; no run is saved."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np

from dialcli import progress
from dialcli.agents.loading import Loader
from dialcli.backends import device
from dialcli.dialogue import Dialogue
from dialcli.files import code_digest, digest
from dialcli.methods.base import Calibration, Job
from dialcli.methods.rankers.base import RankerDataset, RankingMethod
from dialcli.methods.rankers.calibration import CannotCalibrate, from_picks
from dialcli.methods.rankers.model import RankingModel
from dialcli.methods.rankers.policy_gradient import PolicyGradient
from dialcli.methods.request import no_llm
from dialcli.metrics.intervals import Estimate, clustered_mean
from dialcli.reproduction.eval_sets import EvalSet, Predictions
from dialcli.reproduction.rol.plan import SHIFTS
from dialcli.taskspec.task import Task
from dialcli.workspace.entries import Corpus, CorpusEntry

_PROBED_STATES = 1500
_Source = tuple[np.ndarray, np.ndarray]
"""Every network's picks in the training domain, and the answers."""


class HitRateForecast(msgspec.Struct, frozen=True):
    """A forecast holds a hit rate on a target: as predicted without its answers, and as it is."""

    predicted: dict[str, float | None]
    true: Estimate
    r2: float


class Cell(msgspec.Struct):
    """A cell holds all that was measured on one training. Picks and hits are a byte each."""

    picks: bytes
    """On every test pool."""
    validation: float | None = None
    """The hit rate in the training domain: all that the grid search reads."""
    curve: dict[int, bytes] = {}
    """Hits on the probe, by step."""
    shifted: list[bytes] = []
    """Hits on the probe, for each of `SHIFTS`."""
    line: Calibration | None = None
    forecasts: dict[str, HitRateForecast] = {}
    seconds: float = 0


def probe(test: EvalSet, domain: str) -> np.ndarray:
    """Return the out-of-domain rows on which curves are drawn, thinned evenly if there are many."""
    rows = test.rows(outside=domain)
    return rows[:: -(-len(rows) // _PROBED_STATES)]


@dataclass
class CellTrainer:
    """This trains the cells of one domain and seed, which share their transitions."""

    loader: Loader
    corpus: Corpus
    task: Task
    domain: str
    entries: Sequence[CorpusEntry]
    seed: int
    validation: EvalSet
    test: EvalSet
    _datasets: dict[str, RankerDataset] = field(default_factory=dict)

    def cell(self, method: RankingMethod, *, line: bool = False, targets: Mapping[str, EvalSet] | None = None) -> Cell:
        """Return the method's cell from the cache, or else train the method and measure it.

        With `line`, also measure agreement, and predict the hit rate on each of `targets`.
        """
        asked = line, {name: eval_set.key for name, eval_set in (targets or {}).items()}, SHIFTS, _PROBED_STATES
        key = digest(self._key, type(method).__name__, msgspec.to_builtins(method), asked)
        return self.loader.outputs.remembered(
            "rol cell", key, Cell, lambda: self._cell(method, key, line, targets or {})
        )

    @cached_property
    def _dialogues(self) -> list[Dialogue]:
        return list(self.loader.workspace.corpora.read(self.corpus, self.entries))

    @cached_property
    def _key(self) -> str:
        ids, stored = {entry.id for entry in self.entries}, self.loader.workspace.candidates.by_state(self.corpus.name)
        generated = sorted(item for item in stored.items() if item[0][0] in ids)
        shared = code_digest(), self.task.key, self.loader.embedder.encoder.key, self.validation.key, self.test.key
        return digest(shared, self.domain, self._dialogues, generated, self.seed)

    def _cell(self, method: RankingMethod, key: str, line: bool, targets: Mapping[str, EvalSet]) -> Cell:
        started, model = time.monotonic(), self._train(method, key)
        test, rows = self.test.predictions(model), probe(self.test, self.domain)
        cell = Cell(
            picks=test.picks(np.arange(len(test.answers))).astype(np.uint8).tobytes(),
            curve={step: test.hits(rows, snapshot=at).tobytes() for at, step in enumerate(_snapshot_steps(method))},
            shifted=[test.hits(rows, noise=beta).tobytes() for beta in SHIFTS],
        )
        if len(home := self.validation.rows(inside=self.domain)):
            validation = self.validation.predictions(model)
            cell.validation = float(validation.hits(home).mean())
            if line:
                source = validation.member_picks(home), validation.answers[home]
                cell.line = _line(source, validation, self.validation.rows(outside=self.domain))
                found = {name: self._forecast(source, eval_set, model) for name, eval_set in targets.items()}
                cell.forecasts = {name: forecast for name, forecast in found.items() if forecast}
        cell.seconds = round(time.monotonic() - started, 1)
        return cell

    def _forecast(self, source: _Source, eval_set: EvalSet, model: RankingModel) -> HitRateForecast | None:
        rows, target = (
            eval_set.rows(outside=self.domain if eval_set is self.test else None),
            eval_set.predictions(model),
        )
        if not (found := _line(source, target, rows)):
            return None
        true = clustered_mean(target.hits(rows), eval_set.cases[rows], (0, 1))
        return HitRateForecast(found.predicted | {"in_domain": found.in_domain_hit_rate}, true, found.r2)

    def _train(self, method: RankingMethod, key: str) -> RankingModel:
        workspace, flag = self.loader.workspace, self.loader.device
        with workspace.runs.checkpoints(key, self.corpus.sources) as folder:
            job = Job(
                name=key,
                workspace=workspace,
                corpus=self.corpus,
                sources=self.corpus.sources,
                inputs=self._key,
                domains=[self.domain],
                dialogues=self._dialogues,
                trained_on={entry.id: entry.digest for entry in self.entries},
                task=self.task,
                embedder=self.loader.embedder,
                seed=self.seed,
                device=device.torch_device(flag),
                device_flag=flag,
                checkpoints=folder,
                open_llm=no_llm,
                calibration=None,
            )
            shape = digest(method.transition_settings, method.features)
            if shape not in self._datasets:
                self._datasets[shape] = method.dataset(job)
            model = method.fit_to(job, self._datasets[shape]).model
        assert isinstance(model, RankingModel)
        return model


def _line(source: _Source, target: Predictions, rows: np.ndarray) -> Calibration | None:
    try:
        return from_picks(*source, target.member_picks(rows)) if len(rows) else None
    except CannotCalibrate as reason:
        progress.note(f"No line: {reason}")
        return None


def _snapshot_steps(method: RankingMethod) -> list[int]:
    """A policy-gradient method keeps those of its last stage, which follows the imitation."""
    before, stage = (method.steps, method.last_stage) if isinstance(method, PolicyGradient) else (0, method)
    return sorted(before + step for step in stage.snapshot_steps)
