"""Words are planted in a corpus, and searched for in every file of the workspace."""

import itertools
import shutil
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
import visits
from samples import QUICK_PARL, RULES, Chatty, Scripted

from dialcli.backends import catalog
from dialcli.evaluation.run import evaluate
from dialcli.ingest.pipeline import ingest_corpus
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.rehearsal.case import Papers
from dialcli.rehearsal.record import Rules
from dialcli.rehearsal.resources import Resources
from dialcli.rehearsal.session import Rehearsal
from dialcli.taskspec.loading import load_task
from dialcli.workspace import Workspace
from dialcli.workspace.origins import of_corpora
from dialcli.workspace.ratings import Rating

REMOVALS = {
    "corpus": ("corpora", "remove", "clinic"),
    "run": ("runs", "remove", "dual"),
    "rehearsal": ("rehearsals", "remove", 1),
}


def count(workspace, table):
    return workspace.database.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


@pytest.fixture(scope="module")
def planted_folder(tmp_path_factory):
    """The doctor says `zorblatt`, and the patient `quuxly`. The corpus `other` has neither."""
    folder = tmp_path_factory.mktemp("planted")
    rows = visits.changed(visits.changed(visits.visits(14), "diabetes", "zorblatt"), "days", "quuxly days")
    with closing(Workspace(folder / "workspace")) as opened:
        for name, its in (("other", visits.visits(8, "b")), ("clinic", rows)):
            ingest_corpus(opened, [str(visits.write(folder / f"{name}.csv", its))], agent=["Doctor"])
        train_run(opened, TrainingRequest("bc", "other", overrides={"steps": 2}))
        kept = count(opened, "embeddings")
        run = train_run(opened, TrainingRequest("dual", "clinic", overrides={"steps": 5}))
        for corpus in ("clinic", "other"):
            evaluate(opened, "dual", corpus=corpus, limit=1, simulate=True, llm=Scripted(), rounds=9, partner="real")
        rules = Rules(run.record.task, "dual", RULES.llm, 0, "normal", 1, 0, False)
        setup = Resources(opened, catalog.find(RULES.llm)).prepare(Papers(), rules)
        Rehearsal(setup, load_task(rules.task, opened), opened).answer("My xyzzy hurts.")
        with pytest.raises(KeyboardInterrupt), opened.runs.checkpoints("killed", of_corpora("clinic")) as unfinished:
            (unfinished / "adapter").write_text("zorblatt")
            raise KeyboardInterrupt
    return folder / "workspace", kept


@pytest.fixture
def planted(planted_folder, folder):
    with closing(Workspace(shutil.copytree(planted_folder[0], folder))) as opened:
        yield opened


@pytest.mark.parametrize("order", list(itertools.permutations(REMOVALS)), ids="-".join)
def test_in_any_order_of_removal_nothing_stays(cli, planted, planted_folder, folder, order):
    assert "dialcli.sqlite" in visits.holding(folder, "quuxly") and len(visits.holding(folder, "zorblatt")) == 3
    for each in order:
        assert cli(*REMOVALS[each]).code == 0
        if word := {"corpus": "quuxly", "rehearsal": "xyzzy"}.get(each):
            assert visits.holding(folder, word) == []
    assert visits.holding(folder, "zorblatt") == []
    assert (count(planted, "outputs"), count(planted, "embeddings")) == (0, planted_folder[1])
    assert cli("eval", "bc").code == 0


def test_what_still_holds_its_sentences_is_named_and_works(cli, planted, llm):
    done = cli(*REMOVALS["corpus"], "--json")
    assert (done.json["quoting_runs"], done.json["rehearsals"]) == (["dual@1"], [1])
    assert "still hold its sentences" in done.err and count(planted, "outputs") == 0
    assert cli("chat", "dual", "--llm", RULES.llm, "--no-save", stdin=b"My ear hurts.\n").code == 0
    assert "rehearsals may quote it, and stay: 1" in cli(*REMOVALS["run"]).out
    assert cli("rehearsals", "show", 1).code == 0


def test_a_ranker_gets_none_of_the_found_acts(cli, planted, folder):
    train_run(planted, TrainingRequest("rol", "clinic", overrides={"steps": 2}))
    for command in REMOVALS.values():
        cli(*command)
    assert planted.runs.names() == ["bc", "rol"] and visits.holding(folder, "zorblatt") == []


def test_a_command_that_runs_during_a_removal_puts_nothing_back(cli, planted, folder):
    outputs = planted.outputs(of_corpora("clinic"))
    cli(*REMOVALS["corpus"])
    assert outputs.remembered("move", 1, str, lambda: "quuxly") == "quuxly"
    planted.candidates.put("key", "clinic", "1", 1, "model", ["quuxly"])
    assert visits.holding(folder, "quuxly") == []


def test_a_replay_buffer_goes_with_the_last_run_that_played_it(cli, steered):
    train_run(steered, TrainingRequest("parl", overrides=QUICK_PARL, open_llm=Chatty))
    assert count(steered, "outputs") == 2
    assert cli("runs", "remove", "parl@1").code == 0 and count(steered, "outputs") == 2
    assert cli("runs", "remove", "parl").code == 0 and count(steered, "outputs") == 1
    assert cli("corpora", "remove", "chats").code == 0 and count(steered, "outputs") == 0


def test_several_versions_are_not_removed_unasked(cli, trained, folder):
    shutil.copytree(folder / "runs/rol-criminal/1", folder / "runs/rol-criminal/2")
    refused = cli("runs", "remove", "rol-criminal")
    assert refused.code == 1 and "--yes" in refused.err and trained.runs.versions("rol-criminal") == [1, 2]
    assert len(cli("runs", "remove", "rol-criminal", "--yes", "--json").json["removed"]) == 2
    assert not (folder / "runs/rol-criminal").exists()


def test_a_removed_rater_leaves_no_trace_and_verdicts_go_with_their_corpus(cli, trained, folder):
    for rater in ("quuxly", "other"):
        trained.ratings.add([Rating(rater, str(item), "a", "q", 3) for item in range(300)], "a", replacing=False)
    trained.ratings.save_verdicts([Rating("judge", "zorblatt:1", "a", "q", 3)], of_corpora("fictional"))
    assert cli("ratings", "--remove", "quuxly").code == 0 and visits.holding(folder, "quuxly") == []
    cli("corpora", "remove", "fictional")
    assert visits.holding(folder, "zorblatt") == [] and len(trained.ratings.all()) == 300


def test_what_format_3_cached_goes_too(cli, folder):
    with tarfile.open(Path(__file__).with_name("stored") / "fictional-format-3.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    with closing(Workspace(folder)) as opened, opened.database:
        opened.database.execute("INSERT INTO outputs (key, kind, value) VALUES ('k', 'answer', '\"quuxly\"')")
    assert cli("corpora", "remove", "fictional-visits", "--json").json["rehearsals"] == [1]
    assert visits.holding(folder, "quuxly") == []
