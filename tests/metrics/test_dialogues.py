from math import log2

import numpy as np
import pytest

from dialcli.data.features.segmentation import cuts
from dialcli.metrics.dialogues import coverage, coverage_sum, divergence, marginal_relevance
from dialcli.metrics.intervals import bootstrapped, clustered_mean
from dialcli.metrics.off_policy import doubly_robust

TURNS = np.array([[1, 0, 0], [0.6, 0.8, 0], [1, 0, 0]])


def test_eq_14_and_the_recall_by_hand():
    assert coverage_sum(np.eye(3), TURNS) == pytest.approx(1 + 0.8 + 1)
    assert coverage(np.eye(3), TURNS) == coverage(np.eye(3), TURNS[:2]) == pytest.approx((1 + 0.8 + 0) / 3)


def test_eq_15_by_hand():
    terms = [0.7 * 0.8, 0.7 * 0.96 - 0.3 * 0.6, 0.7 * 0.8 - 0.3 * 1]
    assert marginal_relevance(TURNS, np.array([0.8, 0.6, 0])) == pytest.approx(terms)


def test_divergence_is_in_bits_and_not_its_root():
    assert [divergence(np.array([4, 0]), np.array(other)) for other in ([1, 0], [0, 9])] == pytest.approx(
        [0, 1], abs=1e-6
    )
    by_hand = (log2(1 / 0.75) + 0.5 * log2(0.5 / 0.75) + 0.5 * log2(0.5 / 0.25)) / 2
    assert divergence(np.array([4, 0]), np.array([1, 1])) == pytest.approx(by_hand)


@pytest.mark.parametrize("wrong", ["propensities", "expected"])
def test_the_doubly_robust_value_is_right_if_either_model_is(wrong):
    logged = np.array([0, 0, 0, 1])
    models = {"propensities": [0.75, 0.25], "expected": [1, 5]} | {wrong: [0.5, 0.5]}
    policy, *tables = (np.tile(row, (4, 1)) for row in ([0.2, 0.8], *models.values()))
    assert doubly_robust(policy, logged, np.array([1, 1, 1, 5]), *tables).mean() == pytest.approx(0.2 * 1 + 0.8 * 5)


def test_the_bootstrap_agrees_with_the_formula_on_a_mean():
    values = np.random.default_rng(0).normal(size=60)
    drawn = bootstrapped(lambda cases: values[cases].mean(), 60, 60, (-9, 9))
    assert drawn.high == pytest.approx(clustered_mean(values, np.arange(60)).high, abs=0.02)


def test_topics_are_cut_where_the_subject_changes():
    assert cuts(np.eye(3)[[0] * 5 + [1] * 7 + [2] * 4]) == [5, 12]
    assert cuts(np.eye(3)[[0, 1]]) == []
