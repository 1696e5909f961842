import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import visits
from samples import QUICK_PARL, Chatty

import dialcli
from dialcli.workspace import Workspace

RANKED = json.dumps(
    {"context": "", "history": [{"role": "partner", "text": "It floats."}], "candidates": ["Why?", "So?"]}
)


@pytest.fixture
def other(tmp_path):
    with Workspace(tmp_path / "other") as opened:
        yield opened


@pytest.fixture
def file(cli, trained, tmp_path):
    done = cli("runs", "export", "rol-criminal", "-o", tmp_path / "rol.zip", "--json")
    assert not done.json["holds_text"] and "holds no transcript text" in done.err
    return tmp_path / "rol.zip"


def rewritten(file, change):
    with zipfile.ZipFile(file) as archive:
        members = change({name: archive.read(name) for name in archive.namelist()})
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def test_a_ranker_scores_the_same_elsewhere_and_still_knows_what_it_saw(cli, trained, file, other):
    there = "--workspace", other.folder
    assert cli("runs", "import", file, *there, "--json").json["runs"] == ["rol-criminal@1"]
    assert cli("runs", "import", file, *there, "--json").json["runs"] == ["rol-criminal@1"]
    assert (
        cli("rank", "rol-criminal", *there, stdin=RANKED.encode()).json
        == cli("rank", "rol-criminal", stdin=RANKED.encode()).json
    )
    corpus = dialcli.ingest_corpus(other, dialcli.FICTIONAL_ARGUMENTS, corpus="renamed").corpus
    other.corpora.set_splits("renamed", {each.case: "test" for each in corpus.entries})
    assert "a run has seen their cases" in cli("eval", "rol-criminal", "--corpus", "renamed", *there).err
    assert cli("doctor", *there, "--json").json["problems"] == []


def test_nothing_is_written_over(cli, trained, file):
    before = file.read_bytes()
    assert "exists" in cli("runs", "export", "rol-criminal", "-o", file).err and file.read_bytes() == before
    dialcli.train(trained, "bc", name="mine", settings={"steps": 2})
    assert "another run named 'mine'" in cli("runs", "import", file, "--name", "mine").err
    for name in ("bench", "../up"):
        assert cli("runs", "import", file, "--name", name).code == 1
    assert trained.runs.references() == ["mine@1", "rol-criminal@1"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda its: its | {"runs/0/model.safetensors": b"other"}, "does not match its checksum"),
        (lambda its: {name: data for name, data in its.items() if "model" not in name}, "is missing"),
        (lambda its: its | {"runs/0/run.json": b"{"}, "damaged"),
        (lambda its: its | {"dialcli-run.json": b'{"format": 2}'}, "newer dialcli"),
        (lambda its: {"notes.txt": b"hello"}, "has no dialcli-run.json"),
    ],
)
def test_a_damaged_file_adds_nothing(cli, file, other, change, message):
    rewritten(file, change)
    done = cli("runs", "import", file, "--workspace", other.folder)
    assert done.code == 1 and message in done.err and "Nothing was added" in done.err and other.runs.names() == []


def test_a_cut_file_is_refused_and_stray_members_are_left_in_the_file(cli, file, other, tmp_path):
    (cut := tmp_path / "cut.zip").write_bytes(file.read_bytes()[:-200])
    assert "cannot be imported" in cli("runs", "import", cut, "--workspace", other.folder).err
    rewritten(file, lambda its: its | {"../zorblatt": b"zorblatt", "runs/0/../../zorblatt": b"zorblatt"})
    dialcli.import_run(other, file)
    assert visits.holding(other.folder, "zorblatt") == []


def test_a_planner_brings_its_acts_and_its_seeds_and_says_that_they_are_text(cli, workspace, other, tmp_path):
    visits.ingest(cli, tmp_path / "visits.csv", visits.changed(visits.visits(14), "diabetes", "zorblatt"))
    dialcli.train(workspace, "dual", settings={"steps": 5}, seeds=2)
    assert dialcli.export_run(workspace, "dual", tmp_path / "dual.zip").holds_text
    assert dialcli.import_run(other, tmp_path / "dual.zip", name="theirs").runs == ["theirs@1", "theirs@2"]
    assert len(other.runs.seeds_of("theirs")) == 2 and visits.holding(other.folder, "zorblatt")
    here, there = (
        dialcli.load_agent(*each, llm=Chatty()).reply("My ear hurts.")
        for each in ((workspace, "dual"), (other, "theirs"))
    )
    assert here == there
    assert cli("runs", "remove", "theirs", "--yes", "--workspace", other.folder).code == 0
    assert visits.holding(other.folder, "zorblatt") == []


def test_a_listener_brings_the_adapter_that_it_learnt_with(steered, tiny, other, tmp_path):
    for _ in range(2):
        dialcli.train(steered, "sft", settings={"steps": 1, "batch": 1}, llm="tiny")
    dialcli.train(steered, "parl", settings=QUICK_PARL | {"steps": 10, "conversations": 2}, llm="sft")
    sent = dialcli.export_run(steered, "parl", tmp_path / "parl.zip")
    assert (sent.runs, sent.holds_text) == (["sft@2", "parl@2"], True) and "the language model tiny" in sent.needs
    assert dialcli.import_run(other, tmp_path / "parl.zip").runs == ["parl-sft@1", "parl@1"]
    here, there = (dialcli.load_agent(each, "parl").reply("My dog died.") for each in (steered, other))
    assert here == there and other.runs.get("parl").record.report.llm == "parl-sft@1"


def test_an_imported_run_knows_a_corrected_copy_of_what_it_saw(cli, workspace, other, tmp_path):
    def copies(prefix, ending):
        corpus = workspace.corpora.get("oyez")
        for number, each in enumerate(workspace.corpora.read(corpus, corpus.select("train"))):
            last = replace(each.turns[-1], text=each.turns[-1].text + ending)
            yield replace(each, id=f"{prefix}{number}", case="", split="test", turns=(*each.turns[:-1], last))

    dialcli.ingest_corpus(workspace, dialcli.FICTIONAL_ARGUMENTS, corpus="oyez")
    dialcli.export_run(workspace, dialcli.train(workspace, "bc", settings={"steps": 2}), tmp_path / "bc.zip")
    dialcli.ingest_corpus(other, list(copies("mine", " Thank you.")), corpus="copy")
    dialcli.import_run(other, tmp_path / "bc.zip")
    with pytest.raises(dialcli.DialError, match="a run has seen their cases"):
        dialcli.evaluate(other, "bc", corpus="copy")


def test_a_run_stands_for_its_own_seeds_in_its_own_workspace(trained, other, tmp_path):
    first = dialcli.train(trained, "bc", name="bc", settings={"steps": np.int64(2)}, seeds=2)
    agent = dialcli.load_agent(trained, "bc")
    dialcli.train(trained, "bc", name="bc", settings={"steps": 3})
    assert agent.name == "bc@2" and dialcli.evaluate(trained, first, "random").seeds == {"bc@2": 2}
    assert dialcli.export_run(trained, first, tmp_path / "bc.zip").runs == ["bc@1", "bc@2"]
    with pytest.raises(dialcli.DialError, match="belongs to another"):
        dialcli.evaluate(other, first)
