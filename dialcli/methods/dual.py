"""The Dual Hierarchical agent: one Q-network appraises the last answer, and another chooses the act."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

import msgspec
import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss, nll_loss

from dialcli.backends.encoder import DEFAULT_ENCODER
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.experience.embeddings import Embedder
from dialcli.experience.exchanges import Exchange
from dialcli.experience.labelling import labelled_exchanges
from dialcli.experience.reply_rewards import DEFAULT_WEIGHTS, PAPER_WEIGHTS, Weights, llm_similarity, reward_terms
from dialcli.experience.situations import View, situations
from dialcli.methods import loop
from dialcli.methods.logged import Logged
from dialcli.methods.loop import Count, Dropout, Positive, Schedule, Share, Weight
from dialcli.methods.method import Fitted, Job
from dialcli.methods.planner import Networks, Planner
from dialcli.methods.poincare import embed_tree
from dialcli.tasks import Task
from dialcli.workspace.runs import WEIGHTS

_OBSERVING_RATES = 3e-3, 1e-4
_OBSERVING_STEPS = 2000
_CURVE_POINTS = 12
_CURVE_DIALOGUES = 40


class DualHierarchical(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Eq. 13: Double DQN on appraisals and on each level of acts, with the conservative term and the hierarchy loss."""

    encoder: str = DEFAULT_ENCODER
    view: View = "cues"
    hidden: Count = 64
    poincare_dimensions: Count = 8
    steps: Count = 2000
    batch: Annotated[int, msgspec.Meta(ge=2)] = 256
    learning_rate: Positive = 3e-3
    final_learning_rate: Positive = 1e-4
    weight_decay: Weight = 0.1
    dropout: Dropout = 0.3
    target_rate: Share = 0.02
    discount: Share = 0.5
    conservative_weight: Weight = 0.05
    hierarchy_weight: Weight = 0.1
    temperature: Weight = 0.25
    appraises: bool = True
    whole_exchanges: bool = True
    standardise: bool = True
    labeller: Literal["small", "llm"] = "small"
    relevance: Literal["embedding", "llm"] = "embedding"
    relevance_weight: Weight = DEFAULT_WEIGHTS.relevance
    novelty_weight: Weight = DEFAULT_WEIGHTS.novelty
    succinctness_weight: Weight = DEFAULT_WEIGHTS.succinctness
    answer_weight: Weight = DEFAULT_WEIGHTS.answer

    paper: ClassVar[Mapping[str, Any]] = {
        "view": "embeddings",
        "steps": 10_000,
        "learning_rate": 1e-6,
        "final_learning_rate": 1e-8,
        "weight_decay": 0.0,
        "dropout": 0.0,
        "target_rate": 0.005,
        "discount": 0.9,
        "temperature": 0.0,
        "whole_exchanges": False,
        "standardise": False,
    } | {f"{term}_weight": weight for term, weight in PAPER_WEIGHTS._asdict().items()}
    calibrates: ClassVar[bool] = False

    def fit(self, job: Job) -> Fitted:
        found = self._exchanges(job, job.dialogues)
        if not found:
            raise DialError("The training dialogues hold no answered turn by the agent. Check `dialcli export`.")
        logged = self._logged(job, found)
        planner, snapshots = self.learn(logged, job.task, job.embedder, job.seed, job.checkpoints)
        return Fitted(planner, report={"transitions": len(found)} | self._curves(job, planner, snapshots))

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> Planner:
        weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
        points = torch.zeros(len(task.repertoire.nodes), self.poincare_dimensions)
        planner = self._planner(task, embedder, weights["dialogue.compress.1.weight"].shape[1], points, device)
        planner.networks.load_state_dict(weights)
        return planner

    def learn(
        self, logged: Logged, task: Task, embedder: Embedder, seed: int, checkpoints: Path
    ) -> tuple[Planner, dict[int, dict[str, loop.Weights]]]:
        """Algorithm 1. Also return both Q-networks as they were at each step of the learning curve."""
        points = embed_tree(task.repertoire.nodes, self.poincare_dimensions, seed)
        torch.manual_seed(seed)
        planner = self._planner(task, embedder, logged.states.shape[1], points, logged.states.device)
        steps = sorted({max(1, round(step)) for step in np.linspace(0, self.steps, _CURVE_POINTS)})
        content = logged.checksum

        def stage(part: str, label: str, loss: Callable[..., Tensor], schedule: Schedule) -> list[loop.Weights]:
            return loop.optimise(
                label,
                planner.networks.get_submodule(part),
                lambda online, target, rows: loss(planner, logged, online, target, rows),
                len(logged.acts),
                schedule,
                seed=seed,
                checkpoint=checkpoints / f"{part}-{content}.safetensors",
            )

        observing = self._schedule(*_OBSERVING_RATES, [min(self.steps, _OBSERVING_STEPS)])
        schedule = self._schedule(self.learning_rate, self.final_learning_rate, steps)
        stage("observed", "Modelling rewards and real choices", _observing_loss, observing)
        appraisal = stage("appraisal", "Training the appraisal agent", self._appraisal_loss, schedule)
        dialogue = stage("dialogue", "Training the dialogue agent", self._dialogue_loss, schedule)
        return planner, {
            step: {"appraisal": first, "dialogue": second}
            for step, first, second in zip(steps, appraisal, dialogue, strict=True)
        }

    def _appraisal_loss(self, _: Planner, logged: Logged, online: nn.Module, target: nn.Module, rows: Tensor) -> Tensor:
        """Eqs. 7, 8 and 12."""
        with torch.no_grad():
            after = logged.states[logged.following[rows]]
            future = target(after).gather(1, online.eval()(after).argmax(-1, keepdim=True))
        values = online.train()(logged.states[rows])
        taken = values.gather(1, logged.appraisals[rows, None])
        conservative = (values.amax(-1, keepdim=True) - taken).mean()
        return mse_loss(taken, logged.goals(rows, future, self.discount)) + self.conservative_weight * conservative

    def _dialogue_loss(
        self, planner: Planner, logged: Logged, online: nn.Module, target: nn.Module, rows: Tensor
    ) -> Tensor:
        """Eqs. 9, 11 and 12."""
        tree, acts, following = planner.networks.hierarchy, logged.acts[rows], logged.following[rows]
        with torch.no_grad():
            after = logged.states[following], planner.given(logged.appraisals[following])
            future = tree.along(target(*after), tree.greedy(online.eval()(*after)))
        values = online.train()(logged.states[rows], planner.given(logged.appraisals[rows]))
        return (
            (tree.along(values, acts) - logged.goals(rows, future, self.discount)).square().sum(-1).mean()
            + self.conservative_weight * tree.conservative_loss(values, acts)
            + self.hierarchy_weight * tree.consistency_loss(values, acts)
        )

    def _schedule(self, first: float, last: float, steps: Sequence[int]) -> Schedule:
        return Schedule(
            steps[-1],
            self.batch,
            lambda done: first * (last / first) ** done,
            self.weight_decay,
            self.target_rate,
            steps,
        )

    def _planner(
        self, task: Task, embedder: Embedder, state: int, points: Tensor, device: str | torch.device
    ) -> Planner:
        networks = Networks(task.repertoire, state, points, self.hidden, self.dropout).to(device)
        return Planner(task, networks, self.view, self.appraises, self.temperature, embedder)

    def _exchanges(self, job: Job, dialogues: Sequence[Dialogue]) -> list[Exchange]:
        return labelled_exchanges(
            job.workspace,
            job.corpus.name,
            dialogues,
            job.task,
            whole=self.whole_exchanges,
            device=job.device_flag,
            prefer_llm=self.labeller == "llm",
        )

    def _logged(self, job: Job, found: Sequence[Exchange]) -> Logged:
        judged = llm_similarity(job.open_llm(), job.workspace.outputs(job.sources)) if self.relevance == "llm" else None
        weights = Weights(self.relevance_weight, self.novelty_weight, self.succinctness_weight, self.answer_weight)
        rewards = reward_terms(found, job.task, job.embedder, judged).reward(weights, standardise=self.standardise)
        seen = [each.state for each in found], [each.previous for each in found]
        states = situations(*seen, job.task, job.embedder, self.view)
        return Logged.of(found, states, rewards, job.task.repertoire, job.device)

    def _curves(self, job: Job, planner: Planner, snapshots: dict[int, dict[str, loop.Weights]]) -> dict[str, Any]:
        """The reward model's estimate of each snapshot's policy on validation states, and its mix of acts there."""
        curve, mixes = [], []
        if found := self._exchanges(job, job.validation(_CURVE_DIALOGUES)):
            states = planner.situations([each.state for each in found], [each.previous for each in found])
            # The last snapshot is the final one, so the planner ends as it began.
            for step, parts in snapshots.items():
                for part, weights in parts.items():
                    planner.networks.get_submodule(part).load_state_dict(weights)
                curve.append((step, round(planner.estimated_reward(states), 4)))
                mixes.append((step, planner.chances(states).sum(axis=1).mean(axis=0, dtype=float).round(4).tolist()))
        return {"curve": curve, "mixes": mixes}


def _observing_loss(planner: Planner, logged: Logged, online: nn.ModuleDict, _: nn.Module, rows: Tensor) -> Tensor:
    """The reward model, and what real agents appraise and do."""
    states, appraisals, acts = logged.states[rows], logged.appraisals[rows], logged.acts[rows]
    given = planner.given(appraisals)
    return (
        mse_loss(online["reward"](states, given).gather(1, acts[:, None])[:, 0], logged.rewards[rows])
        + cross_entropy(online["appraisal"](states), appraisals)
        + nll_loss(planner.networks.hierarchy.log_chances(online["act"](states, given)), acts)
    )
