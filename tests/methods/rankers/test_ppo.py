import numpy as np
import pytest
import torch
from methods.rankers.tables import CHAIN, probabilities, tabular

from dialcli.methods.rankers.ppo import clipped_surrogate, returns

# The common action pays 0 and the rare one 2. The last row is the rare one's.
RARE_PAYS = tabular([(0, 0, 0, None)] * 3 + [(0, 1, 2, None)])


def test_ppo_prefers_the_rewarded_candidate_where_cloning_does_not(tmp_path):
    assert probabilities(tmp_path, "bc", RARE_PAYS, steps=100)[-1] < 0.35
    assert probabilities(tmp_path, "ppo", RARE_PAYS, steps=100, kl_weight=0.05, tuning_steps=2)[-1] > 0.9


@pytest.mark.parametrize("kl_weight", [1, 5])
def test_the_kl_term_leads_to_the_known_optimum(tmp_path, kl_weight):
    odds = np.exp(2 / kl_weight) / 3
    found = probabilities(tmp_path, "ppo", RARE_PAYS, steps=100, batch=128, kl_weight=kl_weight, tuning_steps=2)
    assert found[-1] == pytest.approx(odds / (1 + odds), abs=0.04)


def test_a_ratio_past_the_clip_earns_nothing_more_but_a_harmful_one_still_costs():
    ratios = torch.tensor([1.1, 1.5, 0.5, 0.9, 0.5, 1.5], requires_grad=True)
    clipped_surrogate(ratios, torch.tensor([1, 1, 1, -1, -1, -1]), 0.2).sum().backward()
    assert ratios.grad.tolist() == [1, 0, 1, -1, 0, -1]


def test_clipping_bounds_how_far_one_batch_moves_the_policy(tmp_path):
    one_batch = {"steps": 100, "tuning_steps": 4, "epochs": 400, "kl_weight": 0, "tuning_rate": 0.05}
    clipped, free = (probabilities(tmp_path, "ppo", RARE_PAYS, clip=clip, **one_batch)[-1] for clip in (0.2, 100))
    # From 0.25. Adam's momentum carries the policy somewhat past the clip.
    assert 0.27 < clipped < 0.5 < free - 0.1


def test_a_reward_model_of_preferences_imitates(tmp_path):
    assert probabilities(tmp_path, "ppo", RARE_PAYS, steps=100, kl_weight=0.05, reward_model="preference")[-1] < 0.1


def test_returns_reach_to_the_end_of_a_dialogue_and_no_further():
    assert returns(tabular(CHAIN), 0.5).tolist() == [1.5, 0.5, 3, 1, -1, 0.5]
    assert returns(tabular(CHAIN), 0).tolist() == [row[2] for row in CHAIN]
