import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import visits
from samples import HOUSEBOAT, Chatty, Scripted, argument, haggles

import dialcli
from dialcli import DialError, Dialogue, Turn

PAGE = Path(__file__).parents[1] / "docs" / "python.md"


def test_the_manuals_examples_run_as_written(tmp_path, cli):
    script = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "out of domain, hinge " in done.stdout and "{'bc-criminal': 3}" in done.stdout
    assert all(f"{name}" in script for name in dialcli.__all__ if name != "DialError")
    # This process has never seen the class.
    found = cli("eval", "hinge", "random", "--workspace", tmp_path / "my-workspace", "--json").json
    assert next(each for each in found["differences"] if each["subset"] == "all")["value"] > 0


def test_importing_loads_nothing_heavy_and_sets_no_thread_variable(monkeypatch):
    for name in ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT"):
        monkeypatch.delenv(name, raising=False)
    script = (
        "import os, sys; before = set(os.environ); import dialcli; "
        "print(sorted(set(os.environ) - before), sorted({'numpy', 'torch', 'msgspec'} & set(sys.modules))); "
        "[getattr(dialcli, name) for name in dialcli.__all__]; print('OMP_WAIT_POLICY' in os.environ)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["[]", "[]", "False"]


def test_the_command_prints_what_the_function_returns(cli, trained):
    report = dialcli.evaluate(trained, trained.runs.get("rol-criminal"), "random")
    assert cli("eval", "rol-criminal", "random", "--json").json["results"] == list(map(vars, report.results))
    assert report.result("hit_at_1").subset == "out_of_domain"
    with pytest.raises(DialError, match="Did you mean 'hit_at_1'"):
        report.result("hit_at1")


def test_dialogues_in_memory_add_up_and_are_replaced_only_when_asked(workspace):
    def texts():
        corpus = workspace.corpora.get("mine")
        return {each.id: len(each.turns) for each in workspace.corpora.read(corpus, corpus.entries)}

    first = dialcli.ingest_corpus(workspace, (argument(2, id) for id in "ab"), corpus="mine")
    dialcli.ingest_corpus(workspace, {"id": "c", "turns": [{"role": "agent", "text": "Why?"}]}, corpus="mine")
    assert first.corpus.task == "interview" and texts() == {"a": 4, "b": 4, "c": 1}
    changed = Dialogue("a", (Turn("agent", "Who?"), Turn("partner", "Nobody.")))
    assert "--replace" in dialcli.ingest_corpus(workspace, changed, corpus="mine").skipped[0].reason
    dialcli.ingest_corpus(workspace, changed, corpus="mine", replace=True)
    assert texts() == {"a": 2, "b": 4, "c": 1}


def test_a_dialogue_that_is_skipped_is_named_on_stderr(workspace, capfd):
    done = dialcli.ingest_corpus(workspace, [argument(2), Dialogue("b", (Turn("doctor", "Why?"),))], task="court")
    assert (done.corpus.name, done.corpus.task, done.added) == ("dialogues", "court", 1)
    assert "roles: agent, partner, other" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda its: dialcli.ingest_corpus(its, []), "nothing to ingest"),
        (lambda its: dialcli.ingest_corpus(its, [3]), "Dialogue 1 cannot be read"),
        (lambda its: dialcli.train(its, "rol", seeds=0), "seeds is 0"),
        (lambda its: dialcli.train(its, "rol", domain="crim"), "no domain named 'crim'"),
        (lambda its: dialcli.evaluate(its, split="train"), "'test' or 'validation'"),
        (lambda its: dialcli.evaluate(its, "rol-criminal", simulate=True, history=2), "is for rankers"),
        (lambda its: dialcli.load_agent(its, "rol-crimnal"), "Did you mean 'rol-criminal'"),
        (lambda its: dialcli.load_agent(its, "random").score("Why?", "So."), "list of one or more"),
        (lambda its: dialcli.load_agent(its, "random").score(["Why?"], [Turn("judge", "So.")]), "roles are"),
    ],
)
def test_bad_input_names_its_cause(trained, call, message):
    with pytest.raises(DialError, match=message):
        call(trained)


def test_a_justice_sees_the_history_in_order_and_nothing_is_stored(trained, folder):
    model = Scripted(" the marina could have towed the houseboat?")
    agent = dialcli.load_agent(trained, "vanilla", llm=model)
    assert agent.reply(["It is a zorblatt.", "Why is it a home?", "He sleeps there."], HOUSEBOAT).text
    assert "Counsel: It is a zorblatt.\nJustice: Why is it a home?\nCounsel: He sleeps there." in model.prompts[0]
    dialcli.load_agent(trained, "rol-criminal").score(["A zorblatt?"], "It is a zorblatt.")
    assert visits.holding(folder, "zorblatt") == []


def test_a_buyer_needs_no_language_model_and_stops_at_the_end(workspace):
    dialcli.ingest_corpus(workspace, haggles(), task="bargain")
    buyer = dialcli.load_agent(workspace, "rules")
    assert buyer.reply("Hello, it is still here.", "Oak table, $120").act == "propose"
    with pytest.raises(DialError, match="is over"):
        buyer.reply("/quit", "Oak table, $120")


def test_a_listener_tells_which_prompts_it_chose(steered):
    move = dialcli.load_agent(steered, "parl", llm=Chatty()).reply("My dog died today.")
    assert move.text and set(move.behaviours) == set(dialcli.load_agent(steered, "rules").task.dimensions)


def test_a_data_frames_values_are_read_and_a_wrong_key_is_refused(workspace):
    turns = [{"role": "agent", "text": np.str_("Why?")}]
    given = {"id": "a", "turns": turns, "task": float("nan"), "context": None}
    assert dialcli.ingest_corpus(workspace, given, corpus="mine").corpus.task == "interview"
    with pytest.raises(DialError, match="Did you mean 'context'"):
        dialcli.ingest_corpus(workspace, {"id": "b", "turns": turns, "contxt": "A visit."}, corpus="mine")


def test_a_setting_without_a_type_is_refused(trained):
    class Bare(dialcli.RankingMethod):
        steps = 5

        def loss(self, step):
            raise AssertionError

    with pytest.raises(DialError, match="sets `steps` without a type"):
        dialcli.train(trained, Bare)
