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
from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.planner_state import View, planner_states
from dialcli.data.labels.exchanges import Exchange
from dialcli.data.labels.labelling import labelled_exchanges
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.methods import loop
from dialcli.methods.base import Fitted, Job
from dialcli.methods.dual.dataset import ExchangeDataset
from dialcli.methods.dual.planner import Planner, PlannerNetworks
from dialcli.methods.dual.poincare import embed_tree
from dialcli.methods.dual.reward import DEFAULT_WEIGHTS, PAPER_WEIGHTS, RewardWeights, llm_similarity, reward_terms
from dialcli.methods.loop import Count, Dropout, Positive, Schedule, Share, Weight
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.taskspec.task import Task
from dialcli.workspace.run_report import RunReport
from dialcli.workspace.runs import WEIGHTS

_OBSERVING_RATES = 3e-3, 1e-4
_OBSERVING_STEPS = 2000
_CURVE_POINTS = 12
_CURVE_DIALOGUES = 40


class DualHierarchical(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The Dual Hierarchical method (Lin and others) learns to appraise the last answer, and then to choose an act.

    ```text
    r = the weighted sum of relevance, novelty, succinctness and answer             (eqs. 2 to 4)
    loss = Double DQN's, on appraisals and on each level of the tree of acts        (eqs. 7 to 9)
         + conservative_weight * (the best sibling's Q - the logged one's)          (eq. 12)
         + hierarchy_weight * (a parent's Q - its best child's)^2                   (eqs. 11 and 13)
    ```
    """

    encoder: str = DEFAULT_ENCODER
    """The sentence encoder."""
    view: View = "cues"
    """The state. `cues` is the last answer, its likeness to what came before, and the last labels.
    `story` adds what the partner told first, and all that it has told. `embeddings` is the context and history.
    """
    hidden: Count = 64
    """The width of the hidden layers."""
    poincare_dimensions: Count = 8
    """The size of the embedding of the tree of acts."""
    steps: Count = 2000
    """Steps for each Q-network."""
    batch: Annotated[int, msgspec.Meta(ge=2)] = 256
    """Exchanges in each step."""
    learning_rate: Positive = 3e-3
    """The first learning rate. It falls exponentially."""
    final_learning_rate: Positive = 1e-4
    """The last learning rate."""
    weight_decay: Weight = 0.1
    """AdamW's weight decay."""
    dropout: Dropout = 0.3
    """The rate of dropout in training."""
    target_rate: Share = 0.02
    """How far the target network moves towards the online one at each step."""
    discount: Share = 0.5
    """The discount of later rewards."""
    conservative_weight: Weight = 0.05
    """Eq. 13's alpha and beta."""
    hierarchy_weight: Weight = 0.1
    """Eq. 13's lambda."""
    temperature: Weight = 0.25
    """An act is drawn in proportion to p * exp(Q / temperature). At 0 the choice is greedy."""
    appraises: bool = True
    """False gives the ablation without the appraisal agent."""
    whole_exchanges: bool = True
    """Join an exchange that was interrupted."""
    standardise: bool = True
    """Take the trend out of novelty, and put the terms of the reward on one scale."""
    labeller: Literal["small", "llm"] = "small"
    """`llm` takes the labels that `dialcli label --labeller llm` stored."""
    relevance: Literal["embedding", "llm"] = "embedding"
    """Measure relevance by a cosine, or by a language model's score."""
    relevance_weight: Weight = DEFAULT_WEIGHTS.relevance
    """The weight of eq. 2. Any of these four at 0 gives an ablation."""
    novelty_weight: Weight = DEFAULT_WEIGHTS.novelty
    """The weight of eq. 3."""
    succinctness_weight: Weight = DEFAULT_WEIGHTS.succinctness
    """The weight of eq. 4."""
    answer_weight: Weight = DEFAULT_WEIGHTS.answer
    """The weight of a direct answer or a concession."""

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
        """Label and reward the exchanges, train a planner on them, and report its learning curve."""
        found = self._exchanges(job, job.dialogues)
        if not found:
            raise DialError("The training dialogues hold no answered turn by the agent. Check `dialcli export`.")
        logged = self._logged(job, found)
        planner, snapshots = self.learn(logged, InquiryTask.of(job.task), job.embedder, job.seed, job.checkpoints)
        return Fitted(planner, report=self._report(job, planner, snapshots, len(found)))

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> Planner:
        """Rebuild the planner from a run's weights, which include the Poincaré embedding."""
        task = InquiryTask.of(task)
        weights = safetensors.torch.load((folder / WEIGHTS).read_bytes())
        points = torch.zeros(len(task.repertoire.nodes), self.poincare_dimensions)
        planner = self._planner(task, embedder, weights["dialogue.compress.1.weight"].shape[1], points, device)
        planner.networks.load_state_dict(weights)
        return planner

    def learn(
        self, logged: ExchangeDataset, task: InquiryTask, embedder: Embedder, seed: int, checkpoints: Path
    ) -> tuple[Planner, dict[int, dict[str, loop.Weights]]]:
        """Train a planner by Algorithm 1. Also return both Q-networks at each step of the learning curve."""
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

    def _appraisal_loss(
        self, _: Planner, logged: ExchangeDataset, online: nn.Module, target: nn.Module, rows: Tensor
    ) -> Tensor:
        """Eqs. 7, 8 and 12."""
        with torch.no_grad():
            after = logged.states[logged.following[rows]]
            future = target(after).gather(1, online.eval()(after).argmax(-1, keepdim=True))
        values = online.train()(logged.states[rows])
        taken = values.gather(1, logged.appraisals[rows, None])
        conservative = (values.amax(-1, keepdim=True) - taken).mean()
        return mse_loss(taken, logged.goals(rows, future, self.discount)) + self.conservative_weight * conservative

    def _dialogue_loss(
        self, planner: Planner, logged: ExchangeDataset, online: nn.Module, target: nn.Module, rows: Tensor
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
        self, task: InquiryTask, embedder: Embedder, state: int, points: Tensor, device: str | torch.device
    ) -> Planner:
        networks = PlannerNetworks(task.repertoire, state, points, self.hidden, self.dropout).to(device)
        return Planner(task, networks, self.view, self.appraises, self.temperature, embedder)

    def _exchanges(self, job: Job, dialogues: Sequence[Dialogue]) -> list[Exchange]:
        return labelled_exchanges(
            job.workspace,
            job.corpus.name,
            dialogues,
            InquiryTask.of(job.task),
            whole=self.whole_exchanges,
            device=job.device_flag,
            prefer_llm=self.labeller == "llm",
        )

    def _logged(self, job: Job, found: Sequence[Exchange]) -> ExchangeDataset:
        judged = llm_similarity(job.open_llm(), job.workspace.outputs(job.sources)) if self.relevance == "llm" else None
        weights = RewardWeights(
            self.relevance_weight, self.novelty_weight, self.succinctness_weight, self.answer_weight
        )
        rewards = reward_terms(found, InquiryTask.of(job.task), job.embedder, judged).reward(
            weights, standardise=self.standardise
        )
        seen = [each.state for each in found], [each.previous for each in found]
        states = planner_states(*seen, InquiryTask.of(job.task), job.embedder, self.view)
        return ExchangeDataset.of(found, states, rewards, InquiryTask.of(job.task).repertoire, job.device)

    def _report(
        self, job: Job, planner: Planner, snapshots: dict[int, dict[str, loop.Weights]], transitions: int
    ) -> RunReport:
        """The reward model's estimate of each snapshot's policy on validation states, and its mix of acts there."""
        curve, mixes = [], []
        if found := self._exchanges(job, job.validation(_CURVE_DIALOGUES)):
            states = planner.planner_states([each.state for each in found], [each.previous for each in found])
            # The last snapshot is the final one, so the planner ends as it began.
            for step, parts in snapshots.items():
                for part, weights in parts.items():
                    planner.networks.get_submodule(part).load_state_dict(weights)
                curve.append((step, round(planner.estimated_reward(states), 4)))
                mixes.append(
                    (step, planner.probabilities(states).sum(axis=1).mean(axis=0, dtype=float).round(4).tolist())
                )
        return RunReport(transitions=transitions, curve=curve, mixes=mixes)


def _observing_loss(
    planner: Planner, logged: ExchangeDataset, online: nn.ModuleDict, _: nn.Module, rows: Tensor
) -> Tensor:
    """The reward model, and what real agents appraise and do."""
    states, appraisals, acts = logged.states[rows], logged.appraisals[rows], logged.acts[rows]
    given = planner.given(appraisals)
    return (
        mse_loss(online["reward"](states, given).gather(1, acts[:, None])[:, 0], logged.rewards[rows])
        + cross_entropy(online["appraisal"](states), appraisals)
        + nll_loss(planner.networks.hierarchy.log_probabilities(online["act"](states, given)), acts)
    )
