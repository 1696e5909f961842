"""A stored result is used again only while all that shaped it is the same."""

import shutil

import pytest
import visits
from samples import Scripted

import dialcli.files
from dialcli.agents.loading import Loader
from dialcli.evaluation.run import evaluate
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.taskspec.loading import load_task
from dialcli.workspace import caches


@pytest.fixture
def clinic(cli, workspace, tmp_path):
    visits.ingest(cli, tmp_path / "visits.csv", visits.visits(14))
    return workspace


def prompts(workspace, agent):
    model = Scripted()
    evaluate(workspace, agent, limit=1, simulate=True, llm=model, rounds=2, partner="real")
    return model.prompts


def test_a_run_that_is_trained_again_with_another_prompt_speaks_anew(cli, clinic, tmp_path):
    request = TrainingRequest("dual", overrides={"steps": 2})
    train_run(clinic, request)
    (tmp_path / "task.toml").write_text(
        cli("corpora", "task", "clinic").out + '\n[prompt]\nsystem = "You are a pirate."'
    )
    cli("corpora", "task", "clinic", tmp_path / "task.toml")
    assert "pirate" not in prompts(clinic, "dual")[0] and prompts(clinic, "dual") == []
    train_run(clinic, request)
    assert "pirate" in prompts(clinic, "dual")[0]


def test_a_change_of_code_is_a_change_of_key(clinic, tmp_path, monkeypatch):
    assert prompts(clinic, "vanilla") and not prompts(clinic, "vanilla")
    copy, own = shutil.copytree(dialcli.files.files("dialcli"), tmp_path / "dialcli"), dialcli.files.files
    monkeypatch.setattr(dialcli.files, "files", lambda name: copy if name == "dialcli" else own(name))
    monkeypatch.setattr(caches, "code_digest", dialcli.files.code_digest.__wrapped__)
    (copy / "tui" / "look.py").write_text("")
    assert not prompts(clinic, "vanilla")
    (copy / "agents" / "plain.py").write_text("")
    assert prompts(clinic, "vanilla")


def test_examples_from_two_corpora_that_count_alike_are_told_apart(cli, clinic, tmp_path):
    visits.ingest(cli, tmp_path / "b.csv", visits.changed(visits.visits(14), "Does", "Did"), corpus="other")
    keys = {
        Loader(clinic, name, None).key("fewshot", load_task("interview"), Scripted()) for name in ("clinic", "other")
    }
    assert len(keys) == 2


def test_a_seed_gives_the_same_run_whatever_ran_first(cli, clinic, tmp_path):
    cli("label")
    other = "--workspace", tmp_path / "other"
    cli(*other, "ingest", tmp_path / "visits.csv", "--agent", "Doctor")
    sums = []
    for place in ((), other):
        cli(*place, "train", "bc", "--steps", 5)
        sums.append(cli(*place, "runs", "show", "bc", "--json").json["checksums"])
    assert sums[0] == sums[1] != {}
