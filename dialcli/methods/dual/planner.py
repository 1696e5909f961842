"""The Dual agent's networks, and the choice of an appraisal and an act."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.planner_state import View, planner_states
from dialcli.dialogue import Label, Plan, State
from dialcli.methods.dual.hierarchy import Hierarchy
from dialcli.metrics.intervals import require_finite
from dialcli.taskspec.acts import Repertoire
from dialcli.taskspec.inquiry import InquiryTask
from dialcli.workspace.runs import WEIGHTS

_COMPRESSED = 32
_STATES_AT_ONCE = 512


class OptionScorer(nn.Module):
    """This network values each option from the compressed state, what else is given, and the option's own features."""

    options: Tensor

    def __init__(self, state: int, given: int, options: Tensor, hidden: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("options", options.clone())
        self.compress = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(state, _COMPRESSED),
            nn.BatchNorm1d(_COMPRESSED),
            nn.LeakyReLU(),
            nn.Dropout(dropout),
        )
        self.situation = nn.Linear(_COMPRESSED + given, hidden)
        self.option = nn.Linear(options.shape[1], hidden, bias=False)
        self.value = nn.Sequential(nn.LeakyReLU(), nn.Linear(hidden, 1))

    def forward(self, states: Tensor, *given: Tensor) -> Tensor:
        """Return the value of every option in each state: [state, option]."""
        situation = self.situation(torch.cat([self.compress(states), *given], dim=-1))
        return self.value(situation.unsqueeze(1) + self.option(self.options)).squeeze(-1)


class PlannerNetworks(nn.Module):
    """A planner has Q-networks of appraisals and of acts, and models of the logged rewards, appraisals and acts."""

    def __init__(self, repertoire: Repertoire, state: int, points: Tensor, hidden: int, dropout: float) -> None:
        """Build the networks. `points` holds the Poincaré embedding of each node."""
        super().__init__()
        appraisals, nodes = torch.eye(len(repertoire.appraisals)), torch.eye(len(repertoire.nodes))
        given = len(appraisals)
        self.hierarchy = Hierarchy(repertoire)
        self.appraisal = OptionScorer(state, 0, appraisals, hidden, dropout)
        # The embedding lets related acts share what is learnt, and the one-hot part lets them differ.
        self.dialogue = OptionScorer(state, given, torch.cat([points, nodes], dim=1), hidden, dropout)
        self.observed = nn.ModuleDict(
            {
                "reward": OptionScorer(state, given, torch.eye(len(repertoire.acts)), hidden, dropout),
                "appraisal": OptionScorer(state, 0, appraisals, hidden, dropout),
                "act": OptionScorer(state, given, nodes, hidden, dropout),
            }
        )


@dataclass(frozen=True)
class Planner:
    """Each choice is drawn in proportion to p(choice) * exp(Q / temperature), where p is what real agents do."""

    task: InquiryTask
    networks: PlannerNetworks
    view: View
    appraises: bool
    temperature: float
    """At 0 the choice is the greedy one, as published."""
    embedder: Embedder

    def planner_states(self, states: Sequence[State], previous: Sequence[Label | None]) -> Tensor:
        """Return the networks' inputs in the planner's view, on their device: [state, feature]."""
        rows = planner_states(states, previous, self.task, self.embedder, self.view)
        return torch.from_numpy(rows).to(self.networks.hierarchy.paths.device)

    def given(self, appraisals: Tensor) -> Tensor:
        """Return appraisals as the dialogue networks take them: one-hot, or zeros if the planner does not appraise."""
        return nn.functional.one_hot(appraisals, len(self.task.repertoire.appraisals)).float() * self.appraises

    @torch.no_grad()
    def probabilities(self, states: Tensor) -> np.ndarray:
        """Return the policy's joint probabilities: [state, appraisal, act]."""
        self.networks.eval()
        probabilities = torch.cat([self._probabilities(part) for part in states.split(_STATES_AT_ONCE)]).cpu().numpy()
        require_finite(probabilities, "The planner's probabilities")
        return probabilities

    @torch.no_grad()
    def estimated_reward(self, states: Tensor) -> float:
        """Return the mean reward that the reward model expects of the policy in these states."""
        probabilities = self.probabilities(states)
        rewards = [self.networks.observed["reward"](states, given) for given in self._each_appraisal(states)]
        return float((probabilities * torch.stack(rewards, dim=1).cpu().numpy()).sum() / len(states))

    @torch.no_grad()
    def plan(self, state: State, previous: Label | None, rng: random.Random, leaning: Mapping[str, float]) -> Plan:
        """Draw an appraisal and an act, and return them with the Q-values of the act's path and its siblings.

        `leaning` multiplies the odds of appraisals and acts. At 0, one is taken only if the policy has no other.
        """
        known, situation = self.task.repertoire, self.planner_states([state], [previous])
        pairs = [(appraisal, act) for appraisal in known.appraisals for act in known.acts]
        odds = [max(leaning.get(appraisal, 1) * leaning.get(act, 1), 1e-9) for appraisal, act in pairs]
        joint = self.probabilities(situation)[0] * np.reshape(odds, (len(known.appraisals), -1))
        weights = (joint * joint.sum(axis=0) ** (known.sharpness - 1)).ravel()
        [(appraisal, act)] = rng.choices(pairs, weights.tolist())
        given = self._each_appraisal(situation)[list(known.appraisals).index(appraisal)]
        values = zip(known.nodes, self.networks.dialogue(situation, given)[0].tolist(), strict=True)
        weighed = {"/".join(node): value for node, value in values if node[:-1] == known.path(act)[: len(node) - 1]}
        return Plan(appraisal if self.appraises else None, act, weighed)

    def save(self, folder: Path) -> None:
        """Write the weights of all the networks into a run's folder."""
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(self.networks.state_dict()))

    def _probabilities(self, states: Tensor) -> Tensor:
        networks, greedy = self.networks, not self.temperature
        appraisals = self._preferences(networks.appraisal, networks.observed["appraisal"], states)
        by_appraisal = [
            self._preferences(networks.dialogue, networks.observed["act"], states, given)
            for given in self._each_appraisal(states)
        ]
        acts = networks.hierarchy.log_probabilities(torch.stack(by_appraisal, dim=1), greedy=greedy).exp()
        first = nn.functional.one_hot(appraisals.argmax(-1), acts.shape[1]) if greedy else appraisals.softmax(-1)
        return first.unsqueeze(-1) * acts

    def _preferences(self, values: nn.Module, observed: nn.Module, *inputs: Tensor) -> Tensor:
        return observed(*inputs) + values(*inputs) / self.temperature if self.temperature else values(*inputs)

    def _each_appraisal(self, states: Tensor) -> list[Tensor]:
        count = len(self.task.repertoire.appraisals)
        return [row.expand(len(states), -1) for row in self.given(torch.arange(count, device=states.device))]
