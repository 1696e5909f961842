"""PARL's policy: from a conversation to the prompts for its next reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import safetensors.torch

from dialcli.data.features.embeddings import Embedder
from dialcli.data.features.planner_state import embedded_states
from dialcli.dialogue import Plan, State
from dialcli.methods import loop
from dialcli.methods.base import TrainedModel
from dialcli.methods.parl import sac
from dialcli.methods.parl.affect import heard_in, likeliest
from dialcli.methods.parl.dyme import Dyme
from dialcli.methods.parl.user_simulator import TURNS
from dialcli.taskspec.prompt_actions import Prompts
from dialcli.workspace.runs import WEIGHTS

View = Literal["forecast", "embeddings"]
ACTIONS = "actions.json"


@dataclass(frozen=True)
class Observer:
    """An observer turns states into the vectors that the policy sees, in the chosen view."""

    view: View
    dyme: Dyme
    embedder: Embedder

    def __call__(self, states: Sequence[State]) -> np.ndarray:
        """Return [state, feature]: DYME's prediction, the mood and the turn, or else the squashed embeddings."""
        affect = self.dyme.metrics.affect
        if self.view == "embeddings":
            vectors = embedded_states(states, affect.task, self.embedder)
            # ConveRT's numbers are of about unit size, and ours make a unit vector.
            return 2 / np.pi * np.arctan(0.1 * np.sqrt(self.embedder.encoder.width) * vectors)
        turn = [min(len(state.agent_texts), TURNS - 1) for state in states]
        moods = affect.moods(list(map(heard_in, states)))
        return np.column_stack([self.dyme.forecast(states).matched, moods, turn]).astype(np.float32)


@dataclass(frozen=True)
class ParlPolicy:
    """PARL's trained policy chooses the prompts for the listener's next reply."""

    prompts: Prompts
    observe: Observer
    networks: sac.SacNetworks
    adapter: TrainedModel | None = None
    """The backbone's, until it is saved."""

    def plans(self, states: Sequence[State]) -> list[Plan]:
        """Return a plan for each state: the speaker's mood, the act chosen without noise, and every act's Q-value."""
        seen, sizes = self.observe(states), np.array(self.prompts.sizes)
        moods = likeliest(self.observe.dyme.metrics.affect.moods(list(map(heard_in, states))))
        middles = (2 * np.array(list(np.ndindex(*sizes))) + 1) / sizes - 1
        values = self.networks.values(seen.repeat(len(middles), axis=0), np.tile(middles, (len(seen), 1)))
        weighed = [dict(zip(self.prompts.acts, row, strict=True)) for row in values.reshape(len(seen), -1).tolist()]
        return list(map(Plan, moods, acts_of(self.networks.act(seen), self.prompts), weighed))

    def save(self, folder: Path) -> None:
        """Write the policy's and DYME's weights, the behaviours and any adapter into a run's folder."""
        parts = {"policy": self.networks.state_dict(), "dyme": self.observe.dyme.network.state_dict()}
        (folder / WEIGHTS).write_bytes(safetensors.torch.save(loop.flattened(parts)))
        (folder / ACTIONS).write_bytes(msgspec.json.format(msgspec.json.encode(self.prompts.dimensions)))
        if self.adapter:
            self.adapter.save(folder)


def acts_of(actions: np.ndarray, prompts: Prompts) -> list[str]:
    """Return the name of the act that each continuous action, a row of [state, dimension], falls in."""
    names = list(prompts.acts)
    return [
        names[number] for number in np.ravel_multi_index(tuple(sac.intervals(actions, prompts.sizes).T), prompts.sizes)
    ]
