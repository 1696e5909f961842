from statistics import fmean

import numpy as np
import pytest
from samples import QUICK_PARL, Chatty, Scripted

import dialcli
from dialcli.methods import train as training
from dialcli.metrics.intervals import across_seeds, clustered_mean

BC = "train", "bc", "--domain", "criminal", "--name", "bc", "--steps", 5, "--json"


def test_the_interval_covers_the_truth_where_that_of_cases_alone_does_not():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        # Three seeds on the same 40 cases. The true mean is 0.
        values = rng.normal(0, 0.3, (3, 1)) + rng.normal(0, 1, 40) + rng.normal(0, 0.5, (3, 40))
        found = [clustered_mean(each, np.arange(40)) for each in values]
        _, low, high = across_seeds([(each.value, each.low, each.high) for each in found])
        covered.append([low < 0 < high, not clustered_mean(values.mean(0), np.arange(40)).sign])
    with_seeds, without = np.mean(covered, axis=0)
    assert 0.94 < with_seeds < 0.995 and without < 0.9


def test_seeds_are_versions_that_eval_reports_together(cli, trained):
    assert cli(*BC).json["version"] == 1
    assert cli(*BC, "--seeds", 3, "--seed", 5).json["versions"] == [2, 3, 4]
    assert [run.record.seed for run in trained.runs.seeds_of("bc")] == [5, 6, 7]
    together = dialcli.evaluate(trained, "bc", "random")
    alone = [dialcli.evaluate(trained, f"bc@{version}", "random") for version in (2, 3, 4)]
    mean, singles = together.result("pick_reward"), [each.result("pick_reward") for each in alone]
    assert len({each.value for each in singles}) == 3 and mean.value == pytest.approx(
        fmean(each.value for each in singles)
    )
    assert mean.high - mean.low > fmean(each.high - each.low for each in singles)
    assert together.result("hit_at_1", "random") == alone[0].result("hit_at_1", "random")
    assert together.differences[0].value == pytest.approx(fmean(each.differences[0].value for each in alone))
    found = cli("eval", "bc", "random", "--require", "hit_at_1>=0", "--json")
    assert (found.json["seeds"], found.json["first_agent"]) == ({"bc": 3}, "bc") and "means over 3 seeds" in found.err
    assert "seeds" not in cli("eval", "bc@4", "--json").json
    assert "Name either" in cli("eval", "bc", "bc@2").err


def test_a_killed_training_keeps_its_finished_seeds_and_eval_says_what_is_missing(cli, trained, monkeypatch):
    def killed(workspace, request):
        if request.seed == 2:
            raise KeyboardInterrupt
        return train_run(workspace, request)

    train_run = training.train_run
    with monkeypatch.context() as patch:
        patch.setattr(training, "train_run", killed)
        assert cli(*BC, "--seeds", 3).code
    assert "bc has 2 of the 3 seeds" in cli("eval", "bc").err
    assert cli(*BC, "--seeds", 3).json["versions"] == [1, 2, 3]
    assert cli(*BC, "--seeds", 2, "--name", "two").code == 0
    assert "over 2 of its 3 seeds" in cli("eval", "bc", "two").err


def test_simulations_and_their_curves_are_pooled_too(trained):
    dialcli.train(trained, "bc", name="bc", settings={"steps": 5}, seeds=2)
    model = Scripted(" the marina could have towed the houseboat?", " a tent deserves a warrant too?")
    report = dialcli.evaluate(trained, "bench+bc", "vanilla", simulate=True, limit=2, rounds=2, llm=model)
    assert report.rounds["coverage"]["bench+bc"][-1] == pytest.approx(report.result("coverage", subset="all").value)
    assert {each.agent for each in report.results} == set(report.bands["coverage"]) == {"bench+bc", "vanilla"}
    assert sorted(each.agent for each in report.simulations) == sorted(["bench+bc@1", "bench+bc@2", "vanilla"] * 2)


def test_a_listeners_baselines_and_tendencies_are_pooled(steered):
    dialcli.train(steered, "parl", settings=QUICK_PARL, llm=Chatty(), seeds=2)
    report = dialcli.evaluate(steered, "parl", limit=2, llm=Chatty())
    named = [(each.agent, each.after, each.behaviour) for each in report.tendencies]
    assert report.seeds == {"parl": 2} and len(named) == len(set(named))
    assert {each.agent for each in report.results} == {"parl", "vanilla", "random", "fixed", "rules"}
