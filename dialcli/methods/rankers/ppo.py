"""Proximal policy optimisation (Schulman and others, 2017) against a reward model, as in RLHF."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from dialcli.data.transitions import Transitions
from dialcli.methods.loop import Count, Weight, Weights
from dialcli.methods.rankers.batches import Batch, Scales
from dialcli.methods.rankers.bc import conservative_loss
from dialcli.methods.rankers.policy_gradient import PolicyGradient, checkpoint_of, entropy
from dialcli.methods.rankers.trainer import Draw, Trainer, TrainingStep, on_steps
from dialcli_kernels.ensemble import Ensemble, StateEnsemble, masked_log_softmax


class ActorCritic(nn.Module):
    """This joins PPO's policy and critic in one module, so that they are trained and copied together."""

    def __init__(self, policy: Ensemble, critic: StateEnsemble) -> None:
        super().__init__()
        self.policy, self.critic = policy, critic


class ProximalPolicyOptimisation(PolicyGradient, frozen=True, kw_only=True):
    """PPO (Schulman and others, 2017) clones the logged policy, fits a reward model R, and improves the clone on it.

    ```text
    A = R(s, a) - kl_weight * log(old(a) / clone(a)) - V(s), standardised;  q = pi(a) / old(a)
    loss = -min(q * A, clamp(q, 1 - clip, 1 + clip) * A) + value_weight * (V's error)^2 - entropy_weight * H(pi)
    ```

    A sampled candidate has no next state, so each state is an episode of one step.
    """

    reward_model: Literal["regression", "preference"] = "regression"
    """`regression` fits returns. `preference` is Bradley-Terry of logged over other turns, which is imitation."""
    tuning_steps: Weight = 1.0
    """It is longer than GoChat's, as each batch takes `epochs` steps."""
    kl_weight: Weight = 5.0
    """The pull towards the clone."""
    clip: Weight = 0.2
    """How far the ratio q may move from 1."""
    epochs: Count = 4
    """Steps on each batch."""
    samples: Count = 16
    """Candidates drawn in each state."""
    value_weight: Weight = 0.5
    """The weight of the critic's loss."""

    paper: ClassVar[Mapping[str, Any]] = {**PolicyGradient.paper, "discount": 0.0, "kl_weight": 0.05}

    def learn_from(
        self, transitions: Transitions, scales: Scales | None, seed: int, device: str, checkpoint: Path
    ) -> list[Weights]:
        """Clone the logged policy, fit the reward model, improve the clone by PPO, and return its snapshots."""
        trainer = Trainer(replace(transitions, rewards=returns(transitions, self.discount)), scales, seed, device)
        clone, reward_model = trainer.ensemble(self, 1), trainer.ensemble(self, 1)
        critic = StateEnsemble(self.members, trainer.state_width, self.hidden, 1)
        trainer.run("Cloning the policy", self, clone, on_steps(self.loss), checkpoint_of(checkpoint, "clone"))
        trainer.run(
            "Fitting the reward model",
            self,
            reward_model,
            on_steps(self.reward_loss),
            checkpoint_of(checkpoint, "reward"),
        )
        snapshots = trainer.run(
            "Improving the policy",
            # The target network is the old policy: a full copy, made after each batch's epochs.
            msgspec.structs.replace(self.last_stage, target_rate=1.0),
            ActorCritic(copy.deepcopy(clone), critic),
            partial(self.policy_loss, clone, reward_model),
            checkpoint_of(checkpoint, "ppo"),
            self.epochs,
        )
        return [{name: weights[f"policy.{name}"] for name in clone.state_dict()} for weights in snapshots]

    def loss(self, step: TrainingStep) -> Tensor:
        """Return the cloning stage's loss: the cross-entropy of the logged turn within its pool."""
        outputs, batch = step.outputs()
        return conservative_loss(outputs[..., 0], batch.mask)

    def reward_loss(self, step: TrainingStep) -> Tensor:
        """Return the reward model's loss, by regression or by preference.

        It is (R(s, logged) - return)^2, or Bradley-Terry's -log sigmoid(R(s, logged) - R(s, other)).
        """
        if self.reward_model == "regression":
            return (step.outputs(candidates=1)[0][:, :, 0, 0] - step.rewards).square().mean(-1).sum()
        outputs, batch = step.outputs()
        losses, others = nn.functional.softplus(outputs[:, :, 1:, 0] - outputs[:, :, :1, 0]), batch.mask[:, 1:]
        return (losses * others).sum() / others.sum().clamp(min=1)

    def policy_loss(
        self, clone: Ensemble, reward_model: Ensemble, new: ActorCritic, old: ActorCritic, draw: Draw
    ) -> Tensor:
        """Return PPO's loss on candidates that the old policy draws and the reward model, `judge`, scores."""
        # No dropout: it would move the ratio off 1 before the policy had changed.
        batch = draw.table.batch(draw.rows)
        with torch.no_grad():
            before = _log_policy(old.policy, batch)
            drawn = before.exp().flatten(0, 1).multinomial(self.samples, True).unflatten(0, before.shape[:2])
            drift = before - _log_policy(clone, batch)
            earned = (reward_model(batch.states, batch.actions)[..., 0] - self.kl_weight * drift).gather(-1, drawn)
            advantages = _standardised(earned - old.critic(batch.states))
        after = _log_policy(new.policy, batch)
        gain = clipped_surrogate((after - before).gather(-1, drawn).exp(), advantages, self.clip)
        error = (new.critic(batch.states) - earned).square()
        return ((self.value_weight * error - gain).mean(-1) - self.entropy_weight * entropy(after)).mean(-1).sum()


def clipped_surrogate(ratios: Tensor, advantages: Tensor, clip: float) -> Tensor:
    """Return PPO's objective for each sample: the advantage times the ratio or the clipped ratio, whichever is less."""
    return torch.minimum(ratios * advantages, ratios.clamp(1 - clip, 1 + clip) * advantages)


def returns(transitions: Transitions, discount: float) -> np.ndarray:
    """Return G = r + discount * G' for each transition, so that a one-step episode still sees what a turn led to."""
    # The extra zero is what a following row of -1 reads.
    totals = np.append(transitions.rewards.astype(float), 0)
    for row in reversed(range(len(transitions.rewards))):
        totals[row] += discount * totals[transitions.following[row]]
    return totals[:-1]


def _log_policy(policy: Ensemble, batch: Batch) -> Tensor:
    return masked_log_softmax(policy(batch.states, batch.actions)[..., 0], batch.mask)


def _standardised(values: Tensor) -> Tensor:
    """Standardise the values within each member."""
    deviation, mean = torch.std_mean(values, dim=(1, 2), correction=0, keepdim=True)
    return (values - mean) / (deviation + 1e-6)
