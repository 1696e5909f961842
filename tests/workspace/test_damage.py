"""Workspaces that are damaged, or cannot be written."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from samples import RULES

from dialcli.backends import health
from dialcli.data.features.embeddings import Embedder
from dialcli.demo import FICTIONAL_ARGUMENTS
from dialcli.errors import DialError
from dialcli.evaluation.estimates import estimates
from dialcli.methods import loop
from dialcli.methods.request import TrainingRequest
from dialcli.methods.train import train_run
from dialcli.rehearsal.record import Matter, Setup
from dialcli.rehearsal.session import Rehearsal
from dialcli.settings import cache_folder
from dialcli.taskspec.loading import load_task
from dialcli.workspace.origins import of_corpora

ASKED = json.dumps({"history": [], "candidates": ["Why?", "When?"]}).encode()


@pytest.fixture(autouse=True)
def sound_backends(monkeypatch):
    monkeypatch.setattr(health, "_apart", lambda *_: health.Health("1", "cpu"))


def run_sql(workspace, statement):
    with workspace.database:
        workspace.database.execute(statement)


@pytest.mark.parametrize(
    "change",
    [
        "turns = replace(turns, 'agent', 'agemt')",
        "turns = replace(turns, 'the', 'thf')",
        "turns = CAST(x'ff' || turns AS TEXT)",
        "date = '2031-13-01'",
        "split = 'traim'",
    ],
)
def test_a_damaged_dialogue_is_named_and_ingesting_it_again_mends_it(cli, trained, change):
    assert cli("doctor", "--json").json["problems"] == []
    run_sql(trained, f"UPDATE dialogues SET {change} WHERE id = 'fictional.03'")
    failed, checked = cli("export"), cli("doctor")
    assert (failed.code, checked.code) == (1, 1) and len(failed.err) < 300
    assert "fictional.03 of fictional is damaged" in failed.err and "fictional.03" in checked.out
    assert cli("ingest", FICTIONAL_ARGUMENTS, "--corpus", "fictional").code == 0 and len(cli("export").lines) == 24


def test_a_damaged_corpus_can_be_removed(cli, trained):
    run_sql(trained, "UPDATE dialogues SET date = 'x'")
    assert cli("corpora", "remove", "fictional", "--json").json["dialogues"] == 24


@pytest.mark.parametrize("start", [0, 4096 * 40])
def test_doctor_finds_a_damaged_file(cli, trained, folder, start):
    trained.close()
    with (folder / "dialcli.sqlite").open("r+b") as file:
        file.seek(start)
        file.write(b"\x07" * 4096)
    done = cli("doctor", "--json")
    assert done.code == 1 and "dialcli.sqlite" in json.loads(done.out)["problems"][0]


def test_a_damaged_rehearsal_hides_no_other(cli, workspace):
    for _ in range(2):
        Rehearsal(Setup(Matter("k", "Title", "Why?", "Why?"), RULES), load_task("court"), workspace).answer("Because.")
    run_sql(workspace, "UPDATE rehearsal_turns SET turn = '{' WHERE rehearsal = 1")
    listed = cli("rehearsals", "--json")
    assert [each["id"] for each in listed.json["rehearsals"]] == [2] and "Rehearsal 1 is damaged" in listed.err
    assert "Rehearsal 1 is damaged" in cli("doctor").out and cli("rehearsals", "remove", 1).code == 0


def test_a_damaged_cache_is_made_again(workspace, embedder):
    outputs, cached = (
        workspace.outputs(of_corpora("a")),
        Embedder(embedder.encoder, workspace.embeddings(of_corpora("a"))),
    )
    outputs.remembered("move", 1, str, lambda: "old")
    vector = cached.embed(["Why?"]).table
    run_sql(workspace, "UPDATE outputs SET value = '\"ol'")
    assert outputs.remembered("move", 1, str, lambda: "new") == "new"
    for damage in ("substr(vector, 2)", "zeroblob(length(vector))"):
        run_sql(workspace, f"UPDATE embeddings SET vector = {damage}")
        assert (cached.embed(["Why?"]).table == vector).all()


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-999] + bytes(999)], ids=["cut", "zeroed"])
def test_a_damaged_checkpoint_starts_again_to_the_same_weights(trained, folder, monkeypatch, capfd, damage):
    request, save = TrainingRequest("bc", domains=["criminal"], overrides={"steps": 5}), loop._save

    def dying(path, *rest):
        save(path, *rest)
        path.write_bytes(damage(path.read_bytes()))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(loop, "_save", dying)
        train_run(trained, request)
    again = train_run(trained, request)
    assert "is damaged, so this part of the training starts again" in capfd.readouterr().err
    assert again.record.checksums == train_run(trained, request).record.checksums != {}


@pytest.mark.parametrize(("value", "checksums"), [(0.5, True), (np.nan, True), (np.nan, False)])
def test_a_run_with_changed_weights_neither_ranks_nor_meets_a_gate(cli, trained, value, checksums):
    run = trained.runs.get("rol-criminal")
    arrays = safetensors.numpy.load((run.folder / "model.safetensors").read_bytes())
    name = max(name for name in arrays if name.endswith("head_bias"))
    safetensors.numpy.save_file(arrays | {name: np.full_like(arrays[name], value)}, run.folder / "model.safetensors")
    if not checksums:
        record = json.loads((run.folder / "run.json").read_text())
        (run.folder / "run.json").write_text(json.dumps(record | {"checksums": {}}))
    for done in (cli("rank", run.name, stdin=ASKED), cli("eval", run.name, "--require", "hit_at_1>=0")):
        assert done.code == 1 and "rol-criminal@1 is damaged" in done.err
    assert cli("doctor").code == checksums


def test_no_estimate_is_made_of_values_that_are_not_finite():
    with pytest.raises(DialError, match="turn_loss for sft are not all finite"):
        list(estimates("turn_loss", {"sft": np.array([1, np.inf])}, []))


@pytest.fixture
def read_only():
    """Runs a command with these folders mounted read-only, since permissions do not bind root."""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("mount namespaces are not allowed here")

    def run(folders, *arguments):
        script = 'for each in $FOLDERS; do mount --bind -o ro "$each" "$each" || exit 9; done; exec "$@"'
        command = ["unshare", "-rm", "sh", "-c", script, "sh", sys.executable, "-m", "dialcli", *arguments]
        given = os.environ | {"FOLDERS": " ".join(str(each.resolve()) for each in folders)}
        return subprocess.run(command, env=given, capture_output=True, text=True)

    return run


def test_a_read_only_workspace_and_cache_are_evaluated_and_not_trained_in(cli, trained, folder, read_only):
    trained.close()
    folders, command = [folder, cache_folder(), cache_folder() / "encoders"], ("eval", "rol-criminal", "--json")
    done = read_only(folders, *command)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["results"] == cli(*command).json["results"]
    assert "is read-only. Copy it" in read_only(folders, "corpora", "remove", "fictional").stderr


def test_a_read_only_workspace_of_an_older_format_is_read(folder, read_only):
    with tarfile.open(Path(__file__).with_name("stored") / "fictional-format-3.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    assert len(read_only([folder], "export", "fictional").stdout.splitlines()) == 8


def test_a_read_only_workspace_shows_what_is_still_in_its_log(cli, workspace, folder, read_only):
    cli("ingest", FICTIONAL_ARGUMENTS)
    assert (folder / "dialcli.sqlite-wal").stat().st_size
    assert len(read_only([folder], "export").stdout.splitlines()) == 24
