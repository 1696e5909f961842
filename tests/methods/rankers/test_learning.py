"""Problems small enough to know their answers."""

from contextlib import suppress

import numpy as np
import pytest
from methods.rankers.tables import CHAIN, scores, tabular

from dialcli import progress
from dialcli.data.transitions import Transitions
from dialcli.methods import loop
from dialcli.methods.config import configure
from dialcli.methods.rankers.base import RankerDataset
from dialcli.methods.registry import RANKERS
from dialcli.metrics.agreement import calibrated


@pytest.mark.parametrize(("discount", "first_state"), [(1.0, [3, 1.5]), (0.5, [1.5, 1.25])])
def test_double_dqn_reaches_the_known_values(tmp_path, discount, first_state):
    for member in scores(tmp_path, "ddqn", tabular(CHAIN), discount=discount):
        assert member[:, 0] == pytest.approx([*first_state, 3, 1, -1, 0.5], abs=0.03)


def test_without_discount_calibration_moves_every_value_alike(tmp_path):
    plain = tabular(CHAIN)
    shifted = Transitions(plain.inputs, calibrated(plain.rewards, plain.following < 0, 0.5, 1), plain.following)
    values = scores(tmp_path, "ddqn", shifted, discount=1).mean(0)[:, 0]
    assert values == pytest.approx(0.5 * np.array([3, 1.5, 3, 1, -1, 0.5]) + 1, abs=0.03)


@pytest.mark.parametrize("name", RANKERS)
def test_every_method_but_cloning_follows_the_reward_against_the_commoner_action(tmp_path, name):
    common = [(state, state % 2, -5, None) for state in range(3)]
    rare = [(state, 1 - state % 2, 5, None) for state in range(3)]
    # In the first three rows, the common action stands first.
    picks = scores(tmp_path, name, tabular(3 * common + 2 * rare), steps=150)[:, :3].argmax(-1)
    assert (picks == (0 if name == "bc" else 1)).all()


def test_the_reward_weight_trades_imitation_for_reward(tmp_path):
    # The common action pays 0 and the rare one 2, so the pick flips at a weight of ln(3) / 2.
    transitions = tabular([(0, 0, 0, None)] * 3 + [(0, 1, 2, None)])
    picks = [
        scores(tmp_path, "rol", transitions, steps=200, reward_weight=weight).mean(0)[0].argmax()
        for weight in (0.3, 0.8)
    ]
    assert picks == [0, 1]


@pytest.mark.parametrize("name", RANKERS)
def test_every_method_resumes_to_the_same_weights_wherever_it_is_stopped(tmp_path, monkeypatch, name):
    method = configure(name, "default", {"steps": 14, "batch": 8, "members": 2, "hidden": 4})
    transitions = method.adapted(RankerDataset(None, tabular(CHAIN), "", {}), 0).transitions
    whole = method.learn_from(transitions, None, 0, "cpu", tmp_path / "whole")
    notes, save = [], loop._save

    def save_and_stop(*given):
        save(*given)
        raise KeyboardInterrupt

    # Three steps end in the middle of PPO's four epochs.
    monkeypatch.setattr(loop, "_STEPS_A_CHECKPOINT", 3)
    monkeypatch.setattr(loop, "_save", save_and_stop)
    monkeypatch.setattr(progress, "note", notes.append)
    resumed = None
    while resumed is None:
        with suppress(KeyboardInterrupt):
            resumed = method.learn_from(transitions, None, 0, "cpu", tmp_path / "stopped")
    assert "Carrying on from step 3." in notes
    assert all(one[key].equal(other[key]) for one, other in zip(whole, resumed, strict=True) for key in one)
