import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from dialcli.metrics import agreement
from dialcli.metrics.intervals import clustered_mean
from dialcli.metrics.overlap import overlap


def test_eq_1_is_the_share_of_states_with_the_same_pick():
    picks = np.array([[0, 1, 2, 3], [0, 1, 2, 0], [4, 4, 2, 0]])
    assert agreement.agreement(picks).tolist() == [[1, 0.75, 0.25], [0.75, 1, 0.5], [0.25, 0.5, 1]]


def test_eqs_2_and_3_are_least_squares():
    # Sxy = 0.06, Sxx = 0.08, Syy = 0.06: k = 0.75, b = 0.3 - 0.75 * 0.4 = 0, R² = 0.75.
    line = agreement.fit_line(np.array([0.2, 0.4, 0.6]), np.array([0.2, 0.2, 0.5]), probit=False)
    assert (line.k, line.b, line.r2) == pytest.approx((0.75, 0, 0.75))


def test_the_line_is_fitted_on_the_probit_scale():
    # From a table of the normal distribution: z = -1, 0, 1 go to z = 0, 0.5, 1.
    line = agreement.fit_line(np.array([0.15866, 0.5, 0.84134]), np.array([0.5, 0.69146, 0.84134]))
    assert (line.k, line.b, line.r2) == pytest.approx((0.5, 0.5, 1), abs=1e-4)
    assert agreement.aline_s(line, np.array([0.5])) == pytest.approx(0.69146, abs=1e-4)
    assert agreement.fit_line(np.full(3, 0.5), np.array([0.1, 0.2, 0.3])) is None


def test_eq_4_adds_b_to_the_last_action_only():
    rewards = agreement.calibrated(np.array([1.0, 2.0, 4.0]), np.array([False, False, True]), k=0.5, b=-0.25)
    assert rewards.tolist() == [0.5, 1.0, 1.75]


def test_pairs_that_always_or_never_agree_are_dropped():
    picks = np.array([[0, 0], [0, 0], [0, 1], [2, 2]])
    pairs = agreement.usable_pairs(picks, picks)
    assert (pairs.first.tolist(), pairs.second.tolist()) == ([0, 1], [2, 2])


def test_aline_d_recovers_accuracies_that_lie_on_the_line():
    line, accuracy, source = (
        agreement.AgreementLine(0.8, -0.2, 1),
        np.array([0.4, 0.5, 0.7, 0.9]),
        np.array([0.5, 0.6, 0.8]),
    )
    pairs = agreement.Pairs(np.array([0, 0, 1]), np.array([1, 2, 2]), source, ndtr(0.8 * ndtri(source) - 0.2))
    predicted = agreement.aline_d(line, accuracy, pairs)
    assert predicted[:3] == pytest.approx(ndtr(0.8 * ndtri(accuracy[:3]) - 0.2)) and np.isnan(predicted[3])


def test_intervals_go_by_cases_not_turns():
    # Case means 1, 2, 3: the standard error is 1 / sqrt(3), and t with 2 degrees of freedom is 4.303.
    estimate = clustered_mean(np.repeat([1, 2, 3], 50), np.repeat(["a", "b", "c"], 50))
    assert (estimate.value, estimate.high - 2, estimate.n, estimate.cases) == pytest.approx(
        (2, 2.484, 150, 3), abs=1e-3
    )
    assert clustered_mean(np.array([0, 1]), ["a", "a"]).low is None


def test_rouge_and_top_selection():
    # Bigrams: 2 shared, of 4 and of 3. Longest common subsequence: 3, of 5 and of 4.
    scores = overlap("was the boat moored there", "is the boat moored")
    assert (scores.rouge_2, scores.rouge_l, scores.top_selection) == pytest.approx((4 / 7, 2 / 3, 0))
    assert overlap("Was the boat moored?", "was the boat moored").top_selection == 1


def test_no_hit_in_a_few_cases_is_no_certainty():
    # The Clopper-Pearson upper bound for 0 of 10 is 0.308.
    estimate = clustered_mean(np.zeros(10), list("abcdefghij"), (0, 1))
    assert (estimate.low, estimate.high) == pytest.approx((0, 0.308), abs=1e-3)


def test_cases_that_happen_to_agree_give_no_certainty():
    estimate = clustered_mean(np.array([0, 1, 1, 0]), list("aabb"), (0, 1))
    assert estimate.shown() == "0.500 [0.079, 0.921]"
    assert clustered_mean(np.full(3, 0.1), list("abc")).shown() == "0.100"
    assert [clustered_mean(np.full(30, gap), range(30), (-1, 1)).sign for gap in (0.5, 0.01, -0.5)] == [1, 0, -1]
