import pytest

from dialcli.evaluation.judging.rating_summary import summarise
from dialcli.metrics.raters import interval_alpha
from dialcli.workspace.ratings import Rating


def test_alpha_is_that_of_krippendorffs_own_example():
    units = "111 2232 3333 3333 2222 1234 4444 1121 2222 555 11 3"
    assert interval_alpha([list(map(int, unit)) for unit in units.split()]) == pytest.approx(0.849, abs=5e-4)


@pytest.mark.parametrize("units", [[], [[1], [5]], [[3, 3], [3, 3], [5]]])
def test_alpha_is_undefined_without_shared_scores_that_vary(units):
    assert interval_alpha(units) is None


def test_more_raters_of_the_same_case_do_not_narrow_an_interval():
    def width(raters):
        given = [
            Rating(rater, f"{case}{item}", "a", "q", score, case=case)
            for rater in raters
            for case, score in zip("wxyz", (2, 3, 3, 4), strict=True)
            for item in raters
        ]
        [mean] = summarise(given).intervals
        return mean.high - mean.low

    assert width("r") == pytest.approx(width("rstu"))


def test_a_difference_uses_only_what_one_rater_scored_on_both_sides():
    rows = [("ann", "1", "a", 3), ("ann", "1", "b", 2), ("ann", "2", "a", 5), ("bob", "2", "b", 1)]
    [lead] = summarise([Rating(rater, item, system, "q", score) for rater, item, system, score in rows]).differences
    assert (lead.system, lead.against, lead.value, lead.n, lead.low) == ("a", "b", 1, 1, None)


def test_pairs_give_win_rates_and_stay_out_of_the_means():
    summary = summarise([Rating("ann", str(item), "a", "q", sign, "b") for item, sign in enumerate((1, 1, 0, -1))])
    [rate] = summary.pairs
    assert (rate.wins, rate.ties, rate.losses, rate.value) == (2, 1, 1, 0.625)
    assert (summary.means, summary.alpha, summary.pair_alpha) == ({}, {}, {"q": None})


def test_the_judge_is_matched_by_turn_whichever_way_round():
    people = [Rating("ann", str(score), "a#2", "q", score, turn=f"v-{score}") for score in (1, 2, 4)]
    people.append(Rating("ann", "1", "a#2", "q", 1, "b", turn="v-1", against_turn="w-1"))
    verdicts = [Rating("judge", str(score), "a", "q", 6 - score, turn=f"v-{score}") for score in (1, 2, 4, 5)]
    verdicts.append(Rating("judge", "1", "b", "q", -1, "a", turn="w-1", against_turn="v-1"))
    found = {each.measure: (each.value, each.n) for each in summarise(people, verdicts).judge}
    assert found == {
        "spearman": (pytest.approx(-1), 3),
        "judge_less_raters": (pytest.approx(4 / 3), 3),
        "same_choice": (1, 1),
    }


def test_cases_that_happen_to_agree_leave_most_of_the_scale_open():
    [mean] = summarise([Rating("ann", item, "a", "q", 3) for item in "12"]).intervals
    assert (mean.value, mean.low, mean.high) == pytest.approx((3, 1.32, 4.68), abs=0.01)
