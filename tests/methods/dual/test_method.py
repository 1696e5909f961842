import random
from math import acosh, exp, log

import numpy as np
import pytest
import torch
from samples import talk

from dialcli.data.features.planner_state import planner_states
from dialcli.methods.dual.dataset import ExchangeDataset
from dialcli.methods.dual.hierarchy import Hierarchy
from dialcli.methods.dual.method import DualHierarchical
from dialcli.methods.dual.poincare import distance, embed_tree, ranking_loss


@pytest.fixture
def tree(court):
    return Hierarchy(court.repertoire)


def values(court, **by_name):
    return torch.tensor([[float(by_name.get(node[-1], 0)) for node in court.repertoire.nodes]])


def act(court, name):
    return list(court.repertoire.acts).index(name)


def test_the_tree_is_the_papers(court):
    known = court.repertoire
    assert [sum(len(node) == depth for node in known.nodes) for depth in (1, 2, 3)] == [3, 10, 19]
    assert (len(known.leaves), len(known.appraisals)) == (21, 9)


def test_eq_6_by_hand():
    # The origin, and points at 1/2 and -1/2: the distances are ln 3, ln 3 and ln 9.
    points = torch.tensor([[0.0], [0.5], [-0.5]], dtype=torch.float64)
    assert distance(points[1], points[2]).item() == pytest.approx(acosh(1 + 2 / 0.75**2)) == pytest.approx(log(9))
    related = torch.tensor([[0, 1, 0], [1, 0, 0], [0, 0, 0]], dtype=torch.bool)
    from_origin, to_origin = (1 / 3) / (1 / 3 + 1 / 3), (1 / 3) / (1 / 3 + 1 / 9)
    assert ranking_loss(points, related).item() == pytest.approx(-log(from_origin) - log(to_origin))


def test_embedded_acts_lie_nearest_their_kin_and_further_out(court):
    nodes = court.repertoire.nodes
    points = embed_tree(nodes, 8, seed=0).double()
    apart = distance(points[:, None], points[None])
    for row, node in enumerate(nodes):
        if len(node) > 1:
            strangers = [other for other, its in enumerate(nodes) if its[0] != node[0]]
            assert apart[row, nodes.index(node[:-1])] < apart[row, strangers].min()
    assert points[:3].norm(dim=1).max() < points[-19:].norm(dim=1).min()


def test_eqs_11_and_12_by_hand(court, tree):
    q = values(court, question=1, hypothesis=4, probing=2, leading=3, probe_assumption=0.5, probe_consistency=2.5)
    logged = torch.tensor([act(court, "probe_assumption")])
    assert tree.consistency_loss(q, logged).item() == pytest.approx((1 - 3) ** 2 + (2 - 2.5) ** 2)
    assert tree.conservative_loss(q, logged).item() == pytest.approx((4 - 1) + (3 - 2) + (2.5 - 0.5))
    best = values(court, question=1, probing=1, probe_assumption=1)
    assert tree.conservative_loss(best, logged).item() == tree.consistency_loss(best, logged).item() == 0


def test_the_choice_goes_level_by_level(court, tree):
    q = values(court, question=1, leading=1, lead_aspect=1, oppose=9)
    assert tree.greedy(q).item() == act(court, "lead_aspect")
    probabilities = tree.log_probabilities(q).exp()[0]
    assert probabilities.sum().item() == pytest.approx(1)
    assert probabilities[act(court, "lead_aspect")].item() == pytest.approx((exp(1) / (exp(1) + 2)) ** 3)


def learnt(court, embedder, tmp_path, states, acts, rewards, following, appraisals=None, **settings):
    appraisals = np.zeros_like(acts) if appraisals is None else appraisals
    columns = states.astype(np.float32), appraisals, acts, rewards.astype(np.float32), following
    method = DualHierarchical(**{"steps": 250, "batch": 128, "learning_rate": 0.02, "dropout": 0} | settings)
    return method.learn(ExchangeDataset(*map(torch.as_tensor, columns)), court, embedder, 0, tmp_path)[0]


@pytest.mark.parametrize("temperature", [0, 0.25])
def test_the_agent_learns_a_planted_best_act_and_appraisal(court, embedder, tmp_path, temperature):
    rng = np.random.default_rng(0)
    kinds, acts, appraisals = (rng.integers(count, size=4000) for count in (2, 19, 9))
    best = np.array([act(court, "compare_difference"), act(court, "oppose")])
    rewards = 4.0 * (acts == best[kinds]) + (appraisals == 4)
    settings = {"temperature": temperature, "appraisals": appraisals}
    planner = learnt(court, embedder, tmp_path, np.eye(2)[kinds], acts, rewards, np.full(4000, -1), **settings)
    probabilities = planner.probabilities(torch.eye(2))
    assert probabilities.sum(axis=1).argmax(axis=1).tolist() == best.tolist()
    assert probabilities.sum(axis=2).argmax(axis=1).tolist() == [4, 4]


def test_an_act_is_valued_for_where_it_leads(court, embedder, tmp_path):
    # Rows 0 and 1 share a state. The first act pays nothing and leads to 4; the second pays 1 and ends.
    patient, hasty = act(court, "hypo_case"), act(court, "pressure")
    rows = np.eye(2)[[0, 0, 1]], np.array([patient, hasty, hasty]), np.array([0, 1, 4]), np.array([2, -1, -1])
    settings = {"temperature": 0, "target_rate": 0.2, "conservative_weight": 1}
    for discount, wanted in ((0.9, patient), (0, hasty)):
        planner = learnt(court, embedder, tmp_path / str(discount), *rows, discount=discount, **settings)
        assert planner.probabilities(torch.eye(2))[0].sum(axis=0).argmax() == wanted


def test_where_nothing_pays_the_agent_acts_as_the_real_one_does(court, embedder, tmp_path):
    state = talk("The boat was a home.")
    acts = np.array([act(court, "oppose")] * 3 + [act(court, "hypo_limits")])
    rows = planner_states([state], [None], court, embedder, "cues").repeat(4, axis=0)
    planner = learnt(court, embedder, tmp_path, rows, acts, np.zeros(4), np.full(4, -1))
    probabilities = planner.probabilities(torch.tensor(rows[:1]))[0].sum(axis=0)
    assert probabilities[acts[-2:]] == pytest.approx([0.75, 0.25], abs=0.08)
    plan = planner.plan(state, None, random.Random(0), {"oppose": 0})
    assert plan.act == "hypo_limits"
    assert {"question", "hypothesis/compare", "hypothesis/present/hypo_case"} <= set(plan.q_values)
