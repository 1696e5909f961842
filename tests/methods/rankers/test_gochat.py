from dataclasses import replace

import numpy as np
import pytest
import torch
from methods.rankers.tables import CHAIN, fitted, probabilities, tabular
from sklearn.decomposition import LatentDirichletAllocation

from dialcli.data.features.base import joined
from dialcli.methods.rankers import gochat_topics
from dialcli.methods.rankers.gochat_topics import TopicModel

TURNS = [f"would you take {price} dollars cash" for price in range(20)] + [
    f"is there any {flaw} on the {part}" for flaw in ("scratch", "stain", "rust") for part in ("top", "legs", "back")
]
EITHER = [(0, 0, 0, None), (0, 1, 0, None)]


def with_topics(rows, topics):
    plain = tabular(rows)
    return replace(plain, inputs=replace(plain.inputs, topics=np.array(topics, np.float32)))


@pytest.mark.parametrize("informed", [True, False])
def test_the_manager_picks_the_sub_goal_and_the_worker_serves_it(tmp_path, informed):
    transitions = with_topics([(0, 0, 0, None), (1, 1, 0, None)] * 3 + [*EITHER, (1, 0, 0, None)], np.eye(2))
    # The two candidates differ in nothing but their topic.
    transitions = replace(transitions, inputs=replace(transitions.inputs, actions=np.zeros((2, 2))))
    method, weights, batch = fitted(tmp_path, "gochat", transitions, steps=100, subgoals=2, informed_manager=informed)
    policies = method.team(weights)(batch)
    assert (policies.manager[:, :2].argmax(-1) == torch.tensor([0, 1])).all()
    assert (policies.worker[:, 0].exp().diagonal(dim1=1, dim2=2) > 0.9).all()
    assert (policies.ranking()[:, :2].argmax(-1) == 0).all()


def test_padding_takes_no_share_of_the_ranking(tmp_path):
    method, weights, batch = fitted(tmp_path, "gochat", tabular(CHAIN), steps=2)
    padded = replace(
        batch,
        actions=batch.actions[:, [0, 1, 1]],
        topics=batch.topics[:, [0, 1, 1]],
        mask=torch.tensor([[True, True, False]] * len(CHAIN)),
    )
    scorer = method.scorer(weights, "cpu")
    torch.testing.assert_close(scorer(padded)[..., :2], scorer(batch))
    torch.testing.assert_close(scorer(padded).exp().sum(-1), torch.ones(2, len(CHAIN)))


def test_a2c_moves_to_the_sub_goal_that_pays_later(tmp_path):
    transitions = with_topics([(0, 0, 0, 1), (0, 1, 1, 2), (1, 0, 3, None), (2, 0, -1, None)], np.eye(2))
    patient, greedy = (
        probabilities(tmp_path, "gochat", transitions, steps=100, subgoals=2, imitation_weight=0, discount=discount)[0]
        for discount in (1, 0)
    )
    assert greedy < 0.2 < 0.8 < patient


def test_the_internal_reward_favours_the_candidate_truest_to_the_sub_goal(tmp_path):
    transitions = with_topics(EITHER, [[1, 0], [0.55, 0.45]])
    without, with_it = (
        probabilities(
            tmp_path, "gochat", transitions, steps=100, subgoals=2, imitation_weight=0.5, internal_weight=weight
        )[0]
        for weight in (0, 5)
    )
    assert without == pytest.approx(0.5, abs=0.05)
    assert with_it > 0.58


def test_topics_part_unlike_turns_as_scikit_learn_does():
    model, new = TopicModel.fit(TURNS, 2, 0), ["Would you take 900?", "Any rust on the top?", "", "zebra"]
    shares = model.shares(new)
    assert shares[0].argmax() != shares[1].argmax()
    library = LatentDirichletAllocation(2, random_state=0).fit(gochat_topics._bags(TURNS, model.terms))
    library.exp_dirichlet_component_ = np.ascontiguousarray(model.weights.T)
    assert shares == pytest.approx(library.transform(gochat_topics._bags(new, model.terms)), abs=0.01)


def test_turns_with_no_word_give_even_topics():
    assert TopicModel.fit(["?", ""], 4, 0).shares(["so?"]).tolist() == [[0.25] * 4]


def test_joined_scenes_keep_each_candidates_text_and_topics():
    inputs = with_topics(EITHER, np.eye(2)).inputs
    both = joined([inputs, inputs])
    assert [both.texts[row] for row in both.pools[3]] == ["no thanks", "yes please"]
    assert both.topics[both.pools[3]].tolist() == [[0, 1], [1, 0]]
