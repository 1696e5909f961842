"""The Dual agent's networks, and the choice of an appraisal and an act."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from dialcli.dialogue import Label, Plan, State
from dialcli.experience.embeddings import Embedder
from dialcli.experience.situations import View, situations
from dialcli.methods.hierarchy import Hierarchy
from dialcli.metrics.intervals import require_finite
from dialcli.tasks import Task
from dialcli.tasks.repertoire import Repertoire
from dialcli.workspace.runs import WEIGHTS

_COMPRESSED = 32
_STATES_AT_ONCE = 512


class Scorer(nn.Module):
    """A value for each option, from the compressed state, what else is given, and the option's own features."""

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
        situation = self.situation(torch.cat([self.compress(states), *given], dim=-1))
        return self.value(situation.unsqueeze(1) + self.option(self.options)).squeeze(-1)


class Networks(nn.Module):
    def __init__(self, repertoire: Repertoire, state: int, points: Tensor, hidden: int, dropout: float) -> None:
        """`points` holds the Poincaré embedding of each node."""
        super().__init__()
        appraisals, nodes = torch.eye(len(repertoire.appraisals)), torch.eye(len(repertoire.nodes))
        given = len(appraisals)
        self.hierarchy = Hierarchy(repertoire)
        self.appraisal = Scorer(state, 0, appraisals, hidden, dropout)
        # The embedding lets related acts share what is learnt, and the one-hot part lets them differ.
        self.dialogue = Scorer(state, given, torch.cat([points, nodes], dim=1), hidden, dropout)
        self.observed = nn.ModuleDict(
            {
                "reward": Scorer(state, given, torch.eye(len(repertoire.acts)), hidden, dropout),
                "appraisal": Scorer(state, 0, appraisals, hidden, dropout),
                "act": Scorer(state, given, nodes, hidden, dropout),
            }
        )


@dataclass(frozen=True)
class Planner:
    """Each choice is drawn in proportion to p(choice) * exp(Q / temperature), where p is what real agents do."""

    task: Task
    networks: Networks
    view: View
    appraises: bool
    temperature: float
    """At 0 the choice is the greedy one, as published."""
    embedder: Embedder

    def situations(self, states: Sequence[State], previous: Sequence[Label | None]) -> Tensor:
        rows = situations(states, previous, self.task, self.embedder, self.view)
        return torch.from_numpy(rows).to(self.networks.hierarchy.paths.device)

    def given(self, appraisals: Tensor) -> Tensor:
        """Appraisals as the dialogue networks take them."""
        return nn.functional.one_hot(appraisals, len(self.task.repertoire.appraisals)).float() * self.appraises

    @torch.no_grad()
    def chances(self, states: Tensor) -> np.ndarray:
        """[state, appraisal, act]: the policy's joint probabilities."""
        self.networks.eval()
        chances = torch.cat([self._chances(part) for part in states.split(_STATES_AT_ONCE)]).cpu().numpy()
        require_finite(chances, "The planner's probabilities")
        return chances

    @torch.no_grad()
    def estimated_reward(self, states: Tensor) -> float:
        """What the reward model expects of the policy."""
        chances = self.chances(states)
        rewards = [self.networks.observed["reward"](states, given) for given in self._each_appraisal(states)]
        return float((chances * torch.stack(rewards, dim=1).cpu().numpy()).sum() / len(states))

    @torch.no_grad()
    def plan(self, state: State, previous: Label | None, chance: random.Random, leaning: Mapping[str, float]) -> Plan:
        """`leaning` multiplies the odds of appraisals and acts. At 0, one is taken only if the policy has no other."""
        known, situation = self.task.repertoire, self.situations([state], [previous])
        pairs = [(appraisal, act) for appraisal in known.appraisals for act in known.acts]
        odds = [max(leaning.get(appraisal, 1) * leaning.get(act, 1), 1e-9) for appraisal, act in pairs]
        joint = self.chances(situation)[0] * np.reshape(odds, (len(known.appraisals), -1))
        weights = (joint * joint.sum(axis=0) ** (known.sharpness - 1)).ravel()
        [(appraisal, act)] = chance.choices(pairs, weights.tolist())
        given = self._each_appraisal(situation)[list(known.appraisals).index(appraisal)]
        values = zip(known.nodes, self.networks.dialogue(situation, given)[0].tolist(), strict=True)
        weighed = {"/".join(node): value for node, value in values if node[:-1] == known.path(act)[: len(node) - 1]}
        return Plan(appraisal if self.appraises else None, act, weighed)

    def save(self, folder: Path) -> None:
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(self.networks.state_dict()))

    def _chances(self, states: Tensor) -> Tensor:
        networks, greedy = self.networks, not self.temperature
        appraisals = self._preferences(networks.appraisal, networks.observed["appraisal"], states)
        by_appraisal = [
            self._preferences(networks.dialogue, networks.observed["act"], states, given)
            for given in self._each_appraisal(states)
        ]
        acts = networks.hierarchy.log_chances(torch.stack(by_appraisal, dim=1), greedy=greedy).exp()
        first = nn.functional.one_hot(appraisals.argmax(-1), acts.shape[1]) if greedy else appraisals.softmax(-1)
        return first.unsqueeze(-1) * acts

    def _preferences(self, values: nn.Module, observed: nn.Module, *inputs: Tensor) -> Tensor:
        return observed(*inputs) + values(*inputs) / self.temperature if self.temperature else values(*inputs)

    def _each_appraisal(self, states: Tensor) -> list[Tensor]:
        count = len(self.task.repertoire.appraisals)
        return [row.expand(len(states), -1) for row in self.given(torch.arange(count, device=states.device))]
