"""Problems of three states and two actions, and methods trained on them."""

from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import torch

from dialcli.data.features.base import Inputs
from dialcli.data.transitions import Transitions
from dialcli.methods.config import configure
from dialcli.methods.rankers.base import RankerDataset
from dialcli.methods.rankers.batches import InputTable

# Rows are (state, action, reward, next state). In state 0 the action that pays less at once leads to more.
CHAIN = [(0, 0, 0, 1), (0, 1, 1, 2), (1, 0, 3, None), (1, 1, 1, None), (2, 0, -1, None), (2, 1, 0.5, None)]


def tabular(rows):
    states, actions, rewards, following = zip(*rows, strict=True)
    pools = np.array([[action, 1 - action] for action in actions])
    inputs = Inputs(np.eye(3)[list(states)], np.eye(2), np.zeros((len(rows), 2, 0)), pools, ["yes please", "no thanks"])
    return Transitions(
        inputs, np.array(rewards, float), np.array([-1 if to is None else states.index(to) for to in following])
    )


def fitted(tmp_path, name, transitions, **overrides):
    """The method, its final weights, and every row as a batch."""
    config = {"steps": 600, "batch": 32, "members": 2, "hidden": 32, "learning_rate": 0.02, "target_rate": 0.1}
    method = configure(name, "default", config | {"dropout": 0, "weight_decay": 0} | overrides)
    if transitions.inputs.topics is None:
        transitions = method.adapted(RankerDataset(None, transitions, "", {}), 0).transitions
    snapshots = method.learn_from(transitions, None, 0, "cpu", Path(mkdtemp(dir=tmp_path)) / "checkpoint")
    return method, snapshots[-1], InputTable(transitions.inputs, "cpu").batch(slice(None))


def scores(tmp_path, name, transitions, **overrides):
    """[member, row, candidate], the row's own action first."""
    method, weights, batch = fitted(tmp_path, name, transitions, **overrides)
    return method.scorer(weights, "cpu")(batch).detach().numpy()


def probabilities(tmp_path, name, transitions, **overrides):
    """The probability of each row's own action."""
    return torch.from_numpy(scores(tmp_path, name, transitions, **overrides)).softmax(-1).mean(0)[:, 0].numpy()
