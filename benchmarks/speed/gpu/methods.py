"""Every method that trains networks, through the real loop, on the card and on the CPU."""

import copy
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from benchmarks.speed.gpu import Finding
from benchmarks.speed.gpu.training import DEFAULT
from benchmarks.speed.timing import timed
from dialcli.data.features.base import Inputs
from dialcli.data.transitions import Transitions
from dialcli.methods.config import configure
from dialcli.methods.dual.dataset import ExchangeDataset
from dialcli.methods.dual.method import DualHierarchical
from dialcli.methods.loop import Weights
from dialcli.methods.parl import sac
from dialcli.methods.parl.method import Parl
from dialcli.methods.rankers.base import RankingMethod
from dialcli.methods.rankers.batches import InputTable, fit_scales
from dialcli.methods.registry import METHODS
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.loading import load_task

_ROWS = 4000
Learning = Callable[[str, Path], tuple[Weights, float]]
"""On a device, with a folder for checkpoints: the weights, and how well they find what was planted, on the CPU."""


def findings() -> Iterator[Finding]:
    methods = {name: configure(name, "default", {}) for name in METHODS}
    learnings = {name: partial(_ranker, each) for name, each in methods.items() if isinstance(each, RankingMethod)}
    for name, learn in (learnings | {"dual": _planner, "parl": _actor}).items():
        _, (first, _) = _run(learn, "cuda")
        (quick, (again, found)), (slow, (_, found_on_cpu)) = _run(learn, "cuda"), _run(learn, "cpu")
        repeats = all(torch.equal(first[key], again[key]) for key in first)
        result = f"{quick:.1f} s, and {slow:.1f} s on the CPU; right in {found:.0%} and {found_on_cpu:.0%}"
        yield Finding(f"`{name}`", f"{result}; {'repeats' if repeats else 'varies'}", abs(found - found_on_cpu) < 0.1)


def _run(learn: Learning, device: str) -> tuple[float, tuple[Weights, float]]:
    with TemporaryDirectory() as folder:
        return timed(partial(learn, device, Path(folder)))


def _ranker(method: RankingMethod, device: str, folder: Path) -> tuple[Weights, float]:
    """The logged candidate has the higher first feature, and earns it."""
    rng, (state_width, action_width, pool) = np.random.default_rng(0), DEFAULT
    relations = rng.normal(size=(_ROWS, pool, action_width - 1)).astype(np.float16)
    relations[:, 0, 0] += 3
    states, actions = rng.normal(size=(_ROWS, state_width)), rng.normal(size=(_ROWS, 1))
    pools, topics = rng.integers(_ROWS, size=(_ROWS, pool)), rng.dirichlet(np.ones(14), _ROWS).astype(np.float32)
    inputs = Inputs(states.astype(np.float16), actions.astype(np.float16), relations, pools, topics=topics)
    transitions, scales = Transitions(inputs, relations[:, 0, 0] - 3.0, np.r_[1:_ROWS, -1]), fit_scales(inputs)
    weights = method.learn_from(transitions, scales, 0, device, folder / "checkpoint")[-1]
    with torch.no_grad():
        scores = method.scorer(weights, "cpu")(InputTable(inputs, "cpu", scales).batch(slice(1000)))
        on_device = method.scorer(weights, device)(InputTable(inputs, device, scales).batch(slice(1000)))
    torch.testing.assert_close(on_device.cpu(), scores, atol=1e-3, rtol=1e-3)
    return weights, float((scores.mean(0).argmax(-1) == 0).float().mean())


def _planner(device: str, folder: Path) -> tuple[Weights, float]:
    """Each of two kinds of state has its own best act."""
    rng, task = np.random.default_rng(0), InquiryTask.of(load_task("court"))
    kinds, appraisals, acts = (rng.integers(count, size=_ROWS) for count in (2, 9, 19))
    columns = np.eye(2, dtype=np.float32)[kinds], appraisals, acts, np.float32(4) * (acts == kinds), np.full(_ROWS, -1)
    logged = ExchangeDataset(*(torch.as_tensor(column, device=device) for column in columns))
    no_embedder: Any = None
    planner, _ = DualHierarchical().learn(logged, task, no_embedder, 0, folder)
    best = planner.probabilities(torch.eye(2, device=device)).sum(axis=1).argmax(axis=1)
    return copy.deepcopy(planner.networks).cpu().state_dict(), float(np.mean(best == [0, 1]))


def _actor(device: str, folder: Path) -> tuple[Weights, float]:
    """A cue says which action pays."""

    def wave(number: int, act: sac.Acting, _at_random: bool) -> sac.Steps:
        cues = np.random.default_rng(number).integers(2, size=(80, 1))
        actions = act(cues)
        return sac.Steps(cues, actions, 1.0 * (sac.intervals(actions, [4]) == 3 * cues)[:, 0], np.ones(80))

    method = sac.SoftActorCritic(Parl(steps=800, random_steps=400, updates_a_step=1))
    networks, _ = method.learn(sac.Environment([4], 80, wave), 0, device, folder / "checkpoint")
    chosen = sac.intervals(networks.act(np.array([[0], [1]])), [4])[:, 0]
    return networks.cpu().state_dict(), float(np.mean(chosen == [0, 3]))
