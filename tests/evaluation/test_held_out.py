"""What is held out stays out of training, and a gate is met only on what is held out."""

import datetime

import pytest
import visits
from samples import Scripted

from dialcli.dialogue import Turn
from dialcli.evaluation.held_out import HeldOutCases, Selection
from dialcli.evaluation.requirements import Requirement
from dialcli.evaluation.run import evaluate
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.taskspec.loading import load_task
from dialcli.workspace import near_copies

QUICK = {"steps": 2}


@pytest.fixture
def ingest(cli, tmp_path):
    return lambda rows, name="clinic", **options: visits.ingest(cli, tmp_path / f"{name}.csv", rows, **options)


def day(number):
    return datetime.date(2023, 12, 20) + datetime.timedelta(number)


def splits(cli, corpus="clinic"):
    return {line["id"]: line["split"] for line in cli("export", corpus).lines}


def unseen(workspace, corpus, run="bc"):
    return HeldOutCases.select(workspace, [run], Selection(corpus), speaking=False).entries


@pytest.mark.parametrize(
    "left_out", [{"domains": ["clinic"]}, {"until": 2023}, {"excluded": ["12", "13", "14", "15"]}], ids=str
)
def test_acts_are_found_only_in_what_a_run_may_learn_from(cli, ingest, workspace, left_out):
    rows = visits.visits(22, date=day, domain=lambda at: "vet" if 11 < at < 16 else "clinic")
    parrot = {"text": "Has your parrot stopped eating its seeds?"}
    ingest([row | parrot if (row["domain"], row["speaker"]) == ("vet", "Doctor") else row for row in rows])
    assert "parrot" in str(cli("label", "--json").json["acts"])
    whole, part = (
        train_run(workspace, TrainingRequest("dual", name=name, overrides=QUICK, **its))
        for name, its in (("whole", {}), ("part", left_out))
    )
    assert ["parrot" in str(load_task(run.record.task, workspace).repertoire) for run in (whole, part)] == [True, False]
    assert cli("eval", "whole").code == 0 and cli("eval", "part").code == 0


def test_an_excluded_case_does_not_calibrate_either(trained):
    first = trained.runs.get("rol-criminal").record.validated_on
    excluded = [entry.id for entry in trained.corpora.get(None).select("validation") if entry.domain != "criminal"][:1]
    again = train_run(trained, TrainingRequest("rol", domains=["criminal"], excluded=excluded, overrides={"steps": 60}))
    assert excluded[0] in first and excluded[0] not in again.record.validated_on


def test_a_table_gives_its_own_splits_and_cases_whatever_its_dates(cli, ingest):
    named = {1: "Test", 2: "train", 3: "dev", 4: "test"}
    done = ingest(
        visits.visits(20, date=day, split=lambda at: named.get(at, ""), patient_id=lambda at: (at - 1) % 10 // 2)
    )
    found = splits(cli)
    assert {found[id] for id in ("1", "2", "11", "12", "3", "4")} == {"test"}
    assert "to be with their case or a near copy: 2." in done.json["notes"][0]
    assert all(found[str(at)] == found[str(at + 10)] for at in range(1, 11))


def test_a_table_of_test_dialogues_gives_nothing_to_training(cli, ingest):
    ingest(visits.visits(9, split=lambda _: "test"))
    assert set(splits(cli).values()) == {"test"} and "names another split" in cli("train", "bc").err


def test_a_split_that_cannot_be_read_is_not_guessed(ingest):
    [skipped] = ingest(visits.visits(3, split=lambda at: "tset" if at == 2 else "train")).json["skipped"]
    assert "none of train, validation and test" in skipped["reason"] and skipped["source"].endswith("line 15")


@pytest.mark.parametrize(("old", "new"), [(" days.", " DAYS"), ("has hurt", "has been sore")])
def test_near_copies_share_a_split_and_count_as_seen_in_another_corpus(cli, ingest, workspace, old, new):
    rows = visits.visits(30)
    copies = [row | {"id": f"copy{row['id']}"} for row in visits.changed(rows, old, new)]
    assert "share its split: 30." in ingest([*rows, *copies], "both", corpus="both").json["notes"][0]
    found = splits(cli, "both")
    assert all(found[str(at)] == found[f"copy{at}"] for at in range(1, 31)) and len(set(found.values())) == 3
    ingest([row | {"split": "train"} for row in rows])
    ingest([row | {"split": "test"} for row in copies], "copies", corpus="copies")
    train_run(workspace, TrainingRequest("bc", "clinic", overrides=QUICK))
    assert unseen(workspace, "copies") == []


@pytest.mark.parametrize("count", [3, 40])
def test_interviews_that_follow_one_script_are_no_copies(count):
    script = [Turn("agent", ask.format("knee")) for ask in visits.ASKS]
    sketches = [(at, near_copies.sketch([*script, Turn("partner", f"For {at} days.")])) for at in range(count)]
    assert len(set(near_copies.linked(sketches).values())) == count


def test_an_id_tells_a_dialogue_only_in_the_corpus_that_gave_it(cli, ingest, workspace):
    ingest(rows := visits.visits(12, split=lambda _: "train"))
    ingest(others := visits.visits(12, "b", split=lambda _: "test"), "other", corpus="other")
    train_run(workspace, TrainingRequest("bc", "clinic", overrides=QUICK))
    assert len(unseen(workspace, "other")) == 12
    ingest([row | {"split": "test"} for row in visits.changed(rows, "hurt", "ached", only="1")])
    assert unseen(workspace, "clinic") == []
    cli("corpora", "remove", "clinic")
    ingest(others)
    assert len(unseen(workspace, "clinic")) == 12


def test_a_gate_is_not_met_on_the_training_domain(cli, ingest, workspace):
    ingest(visits.visits(30, date=day, domain=lambda at: "surgery" if at < 8 else "clinic"))
    ingest(visits.visits(12, "b", domain=lambda _: "clinic"), "other", corpus="other")
    train_run(workspace, TrainingRequest("bc", "clinic", ["clinic"], "bc", overrides=QUICK))
    for corpus in ("clinic", "other"):
        done = cli("eval", "bc", "--corpus", corpus, "--require", "hit_at_1>=0")
        assert done.code == 3 and "could not be measured out of domain" in done.err
    ingest(visits.visits(30, date=day, domain=lambda at: "theatre" if at < 8 else "practice"))
    assert cli("eval", "bc", "--require", "hit_at_1>=0").code == 3
    report = evaluate(workspace, "bc", limit=1, simulate=True, llm=Scripted(), rounds=1, partner="real")
    assert "in_domain" in report.subsets and not Requirement.parse("coverage>=-1").check(report).met
    train_run(workspace, TrainingRequest("bc", "clinic", overrides=QUICK))
    assert cli("eval", "bc", "--require", "hit_at_1>=0").code == 0


def test_a_corrected_dialogue_with_a_suffix_is_still_known_as_seen(cli, ingest, workspace):
    ingest(visits.visits(6, split=lambda _: "test"))
    ingest(rows := visits.visits(6, "b", split=lambda _: "train"), "second")
    assert sorted(splits(cli).values()) == ["test"] * 6 + ["train"] * 6
    run = train_run(workspace, TrainingRequest("bc", overrides=QUICK))
    # Rounded to the second, a quick run would seem older than its corpus.
    assert "." in run.record.created and run.shares_ids_with(workspace.corpora.get("clinic"))
    assert ingest([row | {"split": "test"} for row in visits.changed(rows, "hurt", "ached")], "second").code == 0
    assert [entry.id for entry in unseen(workspace, "clinic")] == list("123456")
