"""GoChat (Liu, Pan and Luo, 2020) as a ranker: a manager picks a sub-goal, and a worker a candidate that serves it."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from dialcli.data.transitions import Transitions
from dialcli.methods.loop import Count, Weight, Weights
from dialcli.methods.rankers.base import RankerDataset
from dialcli.methods.rankers.batches import Batch, Scales
from dialcli.methods.rankers.gochat_topics import TopicalFeatures, TopicModel
from dialcli.methods.rankers.model import Scorer
from dialcli.methods.rankers.policy_gradient import PolicyGradient, checkpoint_of, entropy
from dialcli.methods.rankers.trainer import Draw, Trainer
from dialcli_kernels.ensemble import BARRED, Ensemble, StateEnsemble

_FOCUS_GAIN = 10
"""Adam moves a weight by about the learning rate a step, too slowly for one that must reach several nats."""


@dataclass(frozen=True)
class Policies:
    """These are the log-probabilities that GoChat's manager and worker give on one batch."""

    manager: Tensor
    """log mu(g | s): [member, batch, goal]"""
    worker: Tensor
    """log pi(a | s, g): [member, batch, goal, candidate]"""

    def ranking(self) -> Tensor:
        """Return each candidate's score, log sum_g mu(g | s) * pi(a | s, g): [member, batch, candidate]."""
        return (self.manager[..., None] + self.worker).logsumexp(2)

    def under(self, goals: Tensor) -> Tensor:
        """Return the worker's policy under one sub-goal a state: [member, batch, candidate]."""
        return self.worker[:, torch.arange(len(goals), device=goals.device), goals]

    def logged(self, goals: Tensor) -> Tensor:
        """Return log mu of these sub-goals, and log pi of the logged turns under them: [level, member, batch]."""
        rows = torch.arange(len(goals), device=goals.device)
        return torch.stack([self.manager[:, rows, goals], self.worker[:, rows, goals, 0]])


class Team(nn.Module):
    """The worker scores f(s, g, a) = its first head + focus * [a's top topic is g], + head g with `goal_heads`."""

    def __init__(self, config: "GoChat", state_width: int, action_width: int) -> None:
        super().__init__()
        self.informed = config.informed_manager
        heads = 1 + config.subgoals if config.goal_heads else 1
        self.worker = Ensemble(config.members, state_width, action_width, config.hidden, heads)
        self.manager = StateEnsemble(config.members, state_width, config.hidden, config.subgoals)
        self.critic = StateEnsemble(config.members, state_width, config.hidden, 1)
        self.focus = nn.Parameter(torch.zeros(config.members, 1, 1, 1))

    def forward(self, batch: Batch, dropout: float = 0.0) -> Policies:
        """Return the manager's policy over sub-goals, and the worker's over candidates under every sub-goal."""
        topics, heads = _topics(batch), self.worker(batch.states, batch.actions, dropout)
        serves = topics.argmax(-1, keepdim=True) == torch.arange(topics.shape[-1], device=topics.device)
        scores = heads[..., :1] + _FOCUS_GAIN * self.focus * serves
        if heads.shape[-1] > 1:
            scores = scores + heads[..., 1:]
        scores = scores.transpose(2, 3).masked_fill(~batch.mask[:, None], BARRED)
        on_offer, logits = scores.logsumexp(-1), self.manager(batch.states, dropout)
        return Policies((logits + on_offer if self.informed else logits).log_softmax(-1), scores - on_offer[..., None])


class GoChat(PolicyGradient, frozen=True, kw_only=True):
    """In GoChat (Liu, Pan and Luo, 2020) a manager picks a sub-goal g, and a worker the candidate that serves it.

    ```text
    A = r + discount * V(s') - V(s)
    manager's loss = -rho * A * log mu(g | s)
    worker's loss = -rho * (A + internal_weight * p_LDA(g | a)) * log pi(a | s, g)
    score = log sum_g mu(g | s) * pi(a | s, g)
    ```

    A turn's sub-goal is its top LDA topic. Both levels learn by cross-entropy, and then by A2C on logged turns.
    In place of a simulated partner, rho is each level's ratio to its pre-trained self, capped at 1.
    """

    subgoals: Count = 14
    """The number of LDA topics."""
    internal_weight: Weight = 0.5
    """The weight of the worker's own reward."""
    imitation_weight: Weight = 5.0
    """The weight of the cross-entropy, which stays on during A2C."""
    informed_manager: bool = True
    """Add logsumexp_a f(s, g, a) to the manager's logits, so that it knows which sub-goals have a good candidate."""
    goal_heads: bool = False
    """Give the worker a head for each sub-goal. They learn the training domain's topics, which carry over badly."""

    paper: ClassVar[Mapping[str, Any]] = {
        **PolicyGradient.paper,
        "imitation_weight": 0.0,
        "informed_manager": False,
        "goal_heads": True,
    }

    def adapted(self, dataset: RankerDataset, seed: int) -> RankerDataset:
        """Fit LDA to the logged turns, and add each candidate's topic shares to the dataset."""
        inputs = dataset.transitions.inputs
        model = TopicModel.fit(sorted({inputs.texts[row] for row in inputs.pools[:, 0]}), self.subgoals, seed)
        transitions = replace(dataset.transitions, inputs=replace(inputs, topics=model.shares(inputs.texts)))
        return replace(dataset, features=TopicalFeatures(dataset.features, model), transitions=transitions)

    def learn_from(
        self, transitions: Transitions, scales: Scales | None, seed: int, device: str, checkpoint: Path
    ) -> list[Weights]:
        """Pre-train manager and worker by imitation, improve them by A2C, and return the snapshots of A2C."""
        trainer = Trainer(transitions, scales, seed, device)
        team = Team(self, trainer.state_width, trainer.action_width)
        trainer.run(
            "Pre-training manager and worker", self, team, self.imitation_loss, checkpoint_of(checkpoint, "team")
        )
        loss = partial(self.actor_critic_loss, copy.deepcopy(team))
        return trainer.run(
            "Improving manager and worker", self.last_stage, team, loss, checkpoint_of(checkpoint, "a2c")
        )

    def scorer(self, weights: Weights, device: str) -> Scorer:
        """Return the function that scores candidates by their log-probability, with the sub-goal marginalised out."""
        team = self.team(weights).to(device)
        return lambda batch: team(batch).ranking()

    def team(self, weights: Weights) -> Team:
        """Rebuild the manager, the worker and the critic from a snapshot's weights."""
        team = Team(self, len(weights["worker.state_weight"]), len(weights["worker.action_weight"]))
        team.load_state_dict(weights)
        return team

    def imitation_loss(self, team: Team, target: Team, draw: Draw) -> Tensor:
        """Return both levels' cross-entropy on the logged turns, plus the critic's squared error.

        The critic learns meanwhile, so that A2C's first advantages are not noise.
        """
        batch = draw.table.batch(draw.rows)
        logged = team(batch, draw.dropout).logged(_topics(batch)[:, 0].argmax(-1))
        return (self._advantages(team, target, draw, batch).square() - logged.sum(0)).mean(-1).sum()

    def actor_critic_loss(self, pretrained: Team, team: Team, target: Team, draw: Draw) -> Tensor:
        """Return A2C's loss on the logged turns, with the critic's error, the imitation term and the entropy bonus."""
        batch = draw.table.batch(draw.rows)
        internal, goals = _topics(batch)[:, 0].max(-1)
        policies, advantages = team(batch, draw.dropout), self._advantages(team, target, draw, batch)
        with torch.no_grad():
            # Dropout's noise would shrink a capped ratio.
            now = team(batch) if draw.dropout else policies
            ratios = (now.logged(goals) - pretrained(batch).logged(goals)).clamp(max=0).exp()
            credit = ratios * torch.stack([advantages, advantages + self.internal_weight * internal])
        gain = ((credit + self.imitation_weight) * policies.logged(goals)).sum(0)
        bonus = self.entropy_weight * (entropy(policies.manager) + entropy(policies.under(goals)))
        return (advantages.square() - gain - bonus).mean(-1).sum()

    def _advantages(self, team: Team, target: Team, draw: Draw, batch: Batch) -> Tensor:
        future = target.critic(draw.table.batch(draw.following.clamp(min=0), 1).states)[..., 0]
        return draw.rewards + self.discount * future * (draw.following >= 0) - team.critic(batch.states)[..., 0]


def _topics(batch: Batch) -> Tensor:
    assert batch.topics is not None
    return batch.topics
