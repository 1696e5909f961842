from dataclasses import replace

import pytest
from samples import argument, store

from dialcli.errors import DialError
from dialcli.evaluation.ranking import RankingEval
from dialcli.evaluation.report import Difference, Report, Result
from dialcli.evaluation.run import evaluate


class Fixed:
    def __init__(self, rule):
        self.rule = rule

    def score(self, choices):
        return [[float(self.rule(choice.state, text)) for text in choice.candidates] for choice in choices]


def test_an_oracle_hits_always_and_a_tie_only_by_chance(court, embedder):
    dialogues = [argument(40, id=id) for id in "abcde"]
    trial = RankingEval(dialogues, {("a", 1): ["Something else?"]}, court, embedder)
    oracle = trial.picks(Fixed(lambda state, text: f"number {len(state.history) // 2} " in text))
    assert [trial.earned(metric, oracle).mean() for metric in ("hit_at_1", "top_selection", "rouge_2")] == [1, 1, 1]
    assert 0.1 < trial.earned("hit_at_1", trial.picks(Fixed(lambda state, text: 0))).mean() < 0.3


def test_pick_reward_uses_only_cases_with_a_conclusion(court, embedder):
    trial = RankingEval([argument(id="a", goal="The statute applies."), argument(id="b")], {}, court, embedder)
    assert {trial.pools[row].decision.dialogue.id for row in trial.measures["pick_reward"].rows} == {"a"}


def test_history_can_be_cut(court, embedder):
    lengths = set()
    RankingEval([argument()], {}, court, embedder, history=3).picks(
        Fixed(lambda state, text: lengths.add(len(state.history)) or 0)
    )
    assert lengths == {1, 3}


def test_what_a_run_trained_on_is_left_out_when_the_splits_move(trained):
    corpus = trained.corpora.get(None)
    trained.corpora.set_splits(corpus.name, {entry.case: "test" for entry in corpus.entries})
    record = trained.runs.get("rol-criminal").record
    report = evaluate(trained, "rol-criminal", "random")
    seen = len(record.trained_on | record.validated_on)
    assert {row.cases for row in report.results if (row.subset, row.metric) == ("all", "hit_at_1")} == {24 - seen}
    assert f"{seen} test dialogues are left out" in report.notes[0]


@pytest.mark.parametrize("edited", [False, True])
def test_a_training_dialogue_is_recognised_in_another_corpus(trained, tmp_path, edited):
    corpus = trained.corpora.get(None)
    [dialogue] = trained.corpora.read(corpus, corpus.select("train", ["criminal"])[:1])
    store(trained, "copy", [replace(dialogue, id="x", case="x", split="test", turns=dialogue.turns[edited:])], tmp_path)
    with pytest.raises(DialError, match="no unseen dialogue"):
        evaluate(trained, "rol-criminal", corpus="copy")


def test_the_verdict_goes_by_the_paired_interval():
    gaps = {"a": (0.3, 0.2, 0.4), "b": (0.01, -0.01, 0.03), "c": (-0.1, -0.2, -0.05), "d": (0.5, None, None)}
    differences = [Difference("x", "all", "hit_at_1", *gap, 9, 3, name) for name, gap in gaps.items()]
    report = Report("oyez", "test", "x", [], [Result("x", "all", "hit_at_1", 0.5, 0.4, 0.6, 9, 3)], differences)
    assert report.verdict.endswith(
        "x beats a (+0.300); it loses to c (-0.100); it cannot be told apart from b (+0.010) and d (+0.500)."
    )
