import json

import msgspec
import pytest
from samples import QUICK_PARL, Chatty, talk

from dialcli.agents.loading import Loader
from dialcli.backends.choosing import LlmChoice
from dialcli.methods.parl.affect import learnt_cases
from dialcli.methods.parl.user_simulator import UserSimulator
from dialcli.reproduction.parl import study
from dialcli.tasks.empathy.fed import Fed


@pytest.fixture
def model(monkeypatch):
    made = Chatty()
    monkeypatch.setattr(LlmChoice, "open", lambda _: made)
    return made


def test_eval_compares_a_run_with_its_baselines_and_writes_nothing_twice(cli, steered, model):
    found = cli("eval", "--limit", 4, "--json").json
    values = {(each["agent"], each["metric"]): each["value"] for each in found["results"]}
    assert [agent for agent, metric in values if metric == "fed"] == ["parl", "vanilla", "random", "fixed", "rules"]
    parts = [value for (agent, metric), value in values.items() if agent == "parl" and metric.startswith("fed_")]
    assert len(parts) == 11 and values["parl", "fed"] == pytest.approx(sum(parts) / 11)
    shares = {(each["agent"], each["behaviour"], each["after"]): each["value"] for each in found["tendencies"]}
    assert shares["rules", "comfort", "sad news"] == 1 > shares["rules", "comfort", "good news"]
    written = len(model.batches)
    again = cli("eval", "parl", "--limit", 4, "--require", "dyme_reward>=0")
    assert (again.code, len(model.batches)) == (3, written) and "after sad news" in again.out


def test_the_best_fixed_prompt_is_the_best_on_validation(cli, steered, model):
    fixed = [f"fixed:{act}" for act in Loader(steered, None, None).parts("parl").policy.prompts.acts]
    found = cli("eval", "parl", "fixed", *fixed, "--split", "validation", "--limit", 3, "--json").json
    earned = {each["agent"]: each["value"] for each in found["results"] if each["metric"] == "dyme_reward"}
    assert earned["fixed"] == pytest.approx(max(earned[name] for name in fixed), abs=1e-6)


def test_a_simulation_has_five_turns(cli, steered, model):
    found = cli("eval", "parl", "fixed:ask,comfort", "--simulate", "--show", "--limit", 2, "--json").json
    assert [len(each["turns"]) for each in found["simulations"]] == [10] * 4
    assert {move["act"] for move in found["simulations"][-1]["moves"]} == {"comfort,ask"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["eval", "vanilla", "random"], "Name a run of parl"),
        (["eval", "parl", "bench"], "bench cannot speak in the task empathy"),
        (["eval", "parl", "fixed:console"], "no prompt named 'console'"),
        (["train", "dual"], "dual cannot learn the task empathy"),
        (["chat", "parl", "--question", "Why?"], "has no case"),
        (["rank", "parl"], "does not rank"),
    ],
)
def test_what_does_not_fit_the_task_is_refused(cli, steered, model, arguments, message):
    done = cli(*arguments)
    assert done.code and message in done.err


def test_label_and_export_give_prompt_augmented_dialogues(cli, steered, tmp_path):
    counts = cli("label", "--json").json["acts"]
    assert counts["comfort,ask"] > 25 and counts["congratulate,ask"] > 10
    exported = cli("export")
    reply = exported.lines[0]["turns"][1]
    assert reply["prompts"] == {"behaviour": "Comfort them.", "question": "Ask for details."}
    (tmp_path / "again.jsonl").write_text(exported.out)
    assert cli("ingest", tmp_path / "again.jsonl", "--json").json["dialogues"] == 60
    line = json.dumps({"history": [{"role": "partner", "text": "I won a prize!"}], "text": "Wow."}).encode()
    [found] = cli("label", "-", "--corpus", "chats", stdin=line).lines
    assert found["prompts"] == {"behaviour": "Congratulate them.", "question": ""}


def test_chat_names_the_behaviour_and_leaves_distress_to_no_model(cli, steered):
    said = b"My dog died.\nI want to kill myself.\n\n"
    first, second, third = cli("chat", "parl", "--llm", "smollm2-135m", stdin=said).lines
    assert list(first["behaviours"]) == ["behaviour", "question"] and first["act"] in first["q_values"]
    assert "crisis line" in second["text"] and second["act"] is None and third["text"]
    assert "Replies: " in cli("rehearsals", "show", "last").out


def test_fed_prefers_a_fitting_reply_to_nonsense(empathy, llm, workspace):
    fed, news = Fed(UserSimulator(empathy, llm), workspace.outputs(frozenset())), "My dog died last night."
    kind, garbled = (
        fed.scores(talk(news, each)) for each in ("I'm so sorry. I am here for you.", "Fridge of the the?")
    )
    assert sum(kind.values()) > sum(garbled.values()) and kind["likeable"] > garbled["likeable"]


def test_reproduce_writes_the_report_and_spares_the_users_own_run(cli, steered, model, monkeypatch, tmp_path):
    quick = {name: (preset, changed | QUICK_PARL) for name, (preset, changed) in study.RUNS.items()}
    monkeypatch.setattr(study, "RUNS", quick)
    arguments = "reproduce", "parl", "--steps", 60, "--limit", 7, "--output", tmp_path / "out", "--json"
    found = cli(*arguments).json
    assert found["runs"] == ["parl-reproduced-chats@1", "parl-paper@1", "parl-paper-fixed@1"]
    text = (tmp_path / "out" / "report.md").read_text()
    assert all(each["claim"] in text for each in found["claims"]) and "| -6.3218 | -6.4173 |" in text
    assert (tmp_path / "out" / "training.png").read_bytes().startswith(b"\x89PNG")
    written = len(model.batches)
    assert cli(*arguments).json["runs"] == found["runs"] and len(model.batches) == written


def test_one_prompt_can_chat_without_naming_the_corpus(cli, steered):
    [reply] = cli("chat", "fixed:comfort", "--llm", "smollm2-135m", stdin=b"I lost my keys.\n").lines
    assert reply["behaviours"] == {"behaviour": "comfort", "question": "none"}


def test_what_the_shipped_classifiers_learnt_from_is_not_tested_on(cli, steered, model, empathy, monkeypatch):
    assert learnt_cases(empathy)("hit:9_conv:18") and not learnt_cases(empathy)("chat-1")
    first, *others = steered.corpora.get(None).select("test")
    monkeypatch.setattr("dialcli.tasks.empathy.evaluate.learnt_cases", lambda task: lambda case: case == first.case)
    report = cli("eval", "parl", "vanilla", "--json").json
    assert report["results"][0]["cases"] == len(others) and "classifiers learnt from" in report["notes"][0]


def test_a_listener_is_measured_in_a_task_of_ones_own(empathy):
    assert not learnt_cases(msgspec.structs.replace(empathy, name="mine@0123abcd"))("a new case")
