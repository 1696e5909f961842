import numpy as np
import pytest
from samples import GLAD, QUICK_PARL, SAD, Chatty, talk, write_chats

from dialcli.demo import FICTIONAL_ARGUMENTS
from dialcli.dialogue import Turn
from dialcli.errors import DialError
from dialcli.ingest.pipeline import ingest_corpus
from dialcli.methods.load import load_model
from dialcli.methods.parl import reward
from dialcli.methods.parl.dyme_metrics import DISCRETE, METRICS
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.methods.training_data import corpus_for, training_sets
from dialcli.workspace import Workspace

ACTIONS = """
[dimensions.tone.tease]
prompt = "Tease them."
openers = ["Ha, you"]
[dimensions.length.brief]
prompt = "Be brief."
[dimensions.question.ask]
prompt = "Ask."
"""


@pytest.fixture
def dyme(steered):
    return load_model(
        steered, steered.runs.get("parl"), steered.embeddings(steered.corpora.get(None).sources)
    ).observe.dyme


def trained(workspace, model=None, name=None, **settings):
    return train_run(
        workspace,
        TrainingRequest("parl", name=name, overrides=QUICK_PARL | settings, open_llm=lambda: model or Chatty()),
    )


def test_the_counted_metrics(dyme):
    said = [
        "My red bike broke.",
        "Is the chain loose?",
        "The chain and the wheel.",
        "Why's the wheel a red chain wheel?",
    ]
    turns = talk(*said).history
    first, last = (dict(zip(METRICS, row, strict=True)) for row in dyme.metrics.measure([turns[:1], turns]))
    assert [last[name] for name in METRICS[:6]] == [1, 3, 1, 2, 1, 7]
    assert all(first[name] == 0 for name in METRICS if name.endswith(("coherence", "similarity", "repetition")))
    assert 0.3 < last["sentence_similarity"] < 1 and 0.3 < last["word_coherence"] < 1


def test_the_metrics_of_feeling(dyme):
    replies = ["I'm so sorry to hear that.", "Congratulations!", "You should call a plumber.", "How do you feel now?"]
    rows = dyme.metrics.measure([(Turn("partner", "Guess what."), Turn("agent", each)) for each in replies])
    found = dict(zip(METRICS, rows.T.tolist(), strict=True))
    assert found["sentiment"][0] < -0.5 < 0.5 < found["sentiment"][1]
    assert (found["reaction"], found["advice"], found["exploration"]) == ([2, 2, 0, 0], [0, 0, 1, 0], [0, 0, 0, 2])


def test_dyme_beats_the_trivial_predictors_on_held_out_dialogues(steered):
    errors = {name: each["value"] for name, each in steered.runs.get("parl").record.report.dyme_errors.items()}
    assert errors.pop("dyme") < min(errors.values()) / 2 and len(errors) == 3


def test_the_reward_prefers_the_reply_that_suits_the_news(dyme):
    states = [talk(f"{news} again.") for news in (SAD[0], GLAD[0]) for _ in range(2)]
    for rewards in reward.rewards(
        dyme, states, ["I'm so sorry. What happened?", "Congratulations! How did you do it?"] * 2
    ).values():
        assert 0 >= rewards[0] > rewards[1] and 0 >= rewards[3] > rewards[2]


def test_whole_numbers_and_a_usual_length_lose_nothing_once_mended(dyme, monkeypatch):
    states, length = [talk("My dog died again.")] * 3, METRICS.index("utterance_length")
    forecast, (low, span) = dyme.forecast(states), (each.numpy() for each in (dyme.network.low, dyme.network.span))
    discrete = np.isin(METRICS, DISCRETE)
    wanted = (forecast.matched * span + low)[:, discrete]
    assert wanted == pytest.approx(wanted.round(), abs=1e-5)
    ideal = np.where(discrete, forecast.matched, forecast.predicted)
    ideal[:, length] = ((ideal * span + low)[:, length] * [0.6, 1.9, 3] - low[length]) / span[length]
    monkeypatch.setattr(type(dyme), "measured", lambda *_: ideal)
    rewards = reward.rewards(dyme, states, [""] * 3)
    assert rewards["mended"][:2] == pytest.approx(0, abs=1e-8) and rewards["mended"][2] < -1e-3
    assert (rewards["paper"] < -1e-3).all()


def test_it_learns_a_planted_reward_through_the_language_model(steered, monkeypatch, dyme):
    def planted(_dyme, states, replies):
        return {
            "default": np.array([("?" in text) - 2.0 * text.startswith(("You", "Maybe", "It")) for text in replies])
        }

    monkeypatch.setattr("dialcli.methods.parl.rollouts.rewards", planted)
    run = trained(steered, name="planted", steps=240, random_steps=160, updates_a_step=4, batch=64)
    plans = load_model(steered, run, None).plans([talk(f"{news} today.") for news in SAD + GLAD])
    assert all("ask" in plan.act and "advise" not in plan.act for plan in plans)
    assert all(plan.q_values["ask"] > plan.q_values["advise"] for plan in plans)


def test_conversations_are_written_in_batches_and_only_once(steered):
    model = Chatty()
    assert trained(steered, model, name="same").record.report.generated == 0
    assert trained(steered, model, name="other", reward="paper", replay="parl").record.report.generated == 0
    assert not model.batches and trained(steered, model, steps=60).record.report.generated == 20
    assert [len(batch) for batch in model.batches].count(4) >= 9


@pytest.mark.parametrize("change", [{"reward": "paper"}, {"updates_a_step": 3}])
def test_another_policy_plays_its_own_episodes_and_shares_only_the_random_ones(steered, change):
    assert trained(steered, **change).record.report.generated == 20


def test_a_file_adds_behaviours_and_dimensions_and_the_run_keeps_them(steered, tmp_path):
    (path := tmp_path / "actions.toml").write_text(ACTIONS)
    run = trained(steered, model := Chatty(), name="own", actions=str(path))
    path.unlink()
    [plan] = load_model(steered, run, None).plans([talk("Hello.")])
    assert len(plan.q_values) == 8 and "tease,brief,ask" in plan.q_values
    assert "Tease them. Be brief. Ask." in {
        each.content for batch in model.batches for said, _ in batch for each in said
    }


def test_a_method_takes_the_corpus_that_fits_it(steered):
    with pytest.raises(DialError, match=r"rol cannot learn the task empathy of chats\. Train parl"):
        corpus_for(steered, "rol", None)
    ingest_corpus(steered, [str(FICTIONAL_ARGUMENTS)], corpus="fictional")
    assert [corpus_for(steered, method, None).name for method in ("parl", "rol")] == ["chats", "fictional"]
    with pytest.raises(DialError, match="parl cannot learn the task court"):
        corpus_for(steered, "parl", "fictional")


def test_both_data_sets_are_learnt_from_also_when_ingested_apart(tmp_path):
    workspace, lines = Workspace(tmp_path / "apart"), write_chats(tmp_path / "all.jsonl").read_text().splitlines()
    for name, part in (("dailydialog", lines[:25]), ("empathetic", lines[20:])):
        (tmp_path / f"{name}.jsonl").write_text("\n".join(part))
        ingest_corpus(workspace, [str(tmp_path / f"{name}.jsonl")])
    record = trained(workspace).record
    both = {entry.id for name in ("empathetic", "dailydialog") for entry in workspace.corpora.get(name).select("train")}
    assert (record.corpus, set(record.trained_on)) == ("empathetic", both)
    ingest_corpus(workspace, [str(write_chats(tmp_path / "mine.jsonl"))])
    assert [
        source.name for source, _ in training_sets(workspace, workspace.corpora.get("mine"), TrainingRequest("sft"))
    ] == ["mine"]
    workspace.close()
