"""Problems small enough to know their answers."""

from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
import torch

from dialcli.experience.features import Inputs
from dialcli.experience.transitions import Transitions
from dialcli.methods import METHODS, method_type
from dialcli.methods.batches import InputTable
from dialcli.methods.ranking import Experience, RankingMethod
from dialcli.methods.training import configure
from dialcli.metrics.agreement import calibrated

# Rows are (state, action, reward, next state). In state 0 the action that pays less at once leads to more.
CHAIN = [(0, 0, 0, 1), (0, 1, 1, 2), (1, 0, 3, None), (1, 1, 1, None), (2, 0, -1, None), (2, 1, 0.5, None)]


def tabular(rows):
    states, actions, rewards, following = zip(*rows, strict=True)
    pools = np.array([[action, 1 - action] for action in actions])
    inputs = Inputs(np.eye(3)[list(states)], np.eye(2), np.zeros((len(rows), 2, 0)), pools, ["yes please", "no thanks"])
    return Transitions(
        inputs, np.array(rewards, float), np.array([-1 if to is None else states.index(to) for to in following])
    )


def scores(tmp_path, name, transitions, **overrides):
    """[member, row, candidate], the row's own action first."""
    config = {"steps": 600, "batch": 32, "members": 2, "hidden": 32, "learning_rate": 0.02, "target_rate": 0.1}
    method = configure(name, "default", config | {"dropout": 0, "weight_decay": 0} | overrides)
    transitions = method.adapted(Experience(None, transitions, "", {}), 0).transitions
    snapshots = method.learn_from(transitions, None, 0, "cpu", Path(mkdtemp(dir=tmp_path)) / "checkpoint")
    batch = InputTable(transitions.inputs, "cpu").batch(slice(None))
    with torch.no_grad():
        return method.scorer(snapshots[-1], "cpu")(batch).numpy()


@pytest.mark.parametrize(("discount", "first_state"), [(1.0, [3, 1.5]), (0.5, [1.5, 1.25])])
def test_double_dqn_reaches_the_known_values(tmp_path, discount, first_state):
    for member in scores(tmp_path, "ddqn", tabular(CHAIN), discount=discount):
        assert member[:, 0] == pytest.approx([*first_state, 3, 1, -1, 0.5], abs=0.03)


def test_without_discount_calibration_moves_every_value_alike(tmp_path):
    plain = tabular(CHAIN)
    shifted = Transitions(plain.inputs, calibrated(plain.rewards, plain.following < 0, 0.5, 1), plain.following)
    values = scores(tmp_path, "ddqn", shifted, discount=1).mean(0)[:, 0]
    assert values == pytest.approx(0.5 * np.array([3, 1.5, 3, 1, -1, 0.5]) + 1, abs=0.03)


@pytest.mark.parametrize("name", [name for name in METHODS if issubclass(method_type(name), RankingMethod)])
def test_every_method_learns_a_planted_signal(tmp_path, name):
    rows = [(state, state % 2, 1, None) for state in range(3)] * 4 + [
        (state, 1 - state % 2, -1, None) for state in range(3)
    ]
    assert (scores(tmp_path, name, tabular(rows), steps=150)[:, :3].argmax(-1) == 0).all()


def test_the_reward_weight_trades_imitation_for_reward(tmp_path):
    # The common action pays 0 and the rare one 2, so the pick flips at a weight of ln(3) / 2.
    transitions = tabular([(0, 0, 0, None)] * 3 + [(0, 1, 2, None)])
    picks = [
        scores(tmp_path, "rol", transitions, steps=200, reward_weight=weight).mean(0)[0].argmax()
        for weight in (0.3, 0.8)
    ]
    assert picks == [0, 1]
