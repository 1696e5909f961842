"""A command is killed with SIGKILL once it has finished some work, and then run again."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

from dialcli.demo import FICTIONAL_ARGUMENTS


def kill_when(ready, *arguments):
    with subprocess.Popen([sys.executable, "-m", "dialcli", *map(str, arguments)]) as process:
        while not ready():
            assert process.poll() is None, "the command ended before it could be killed"
            time.sleep(0.005)
        process.kill()


def rows(folder, table):
    with closing(sqlite3.connect(folder / "dialcli.sqlite")) as database:
        return database.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()


def test_generation_carries_on(cli, trained, folder, llm):
    command = "generate-candidates", "--limit", 6, "-k", 2, "--llm", "smollm2-135m", "--json"
    kill_when(lambda: rows(folder, "candidates"), *command)
    kept = rows(folder, "candidates")
    done = cli(*command).json
    assert (done["states"], done["new_states"]) == (6, 6 - len(kept))
    assert rows(folder, "candidates")[: len(kept)] == kept


def test_encoding_carries_on(cli, folder, embedder):
    cli("ingest", FICTIONAL_ARGUMENTS)
    kill_when(lambda: rows(folder, "embeddings"), "train", "bc", "--steps", 1)
    kept = rows(folder, "embeddings")
    assert cli("train", "bc", "--steps", 1).code == 0
    assert 0 < len(kept) < len(after := rows(folder, "embeddings"))
    assert after[: len(kept)] == kept


def test_training_carries_on_to_the_same_weights_and_spares_earlier_runs(cli, trained, folder):
    def weights(name):
        return (trained.runs.get(name).folder / "model.safetensors").read_bytes()

    command = "train", "rol", "--domain", "criminal", "--steps", 300, "--set", "line=[1,0]", "--set", "batch=32"
    earlier = weights("rol-criminal")
    kill_when(lambda: list(folder.glob("runs/.unfinished/*/*.safetensors")), *command)
    assert weights("rol-criminal") == earlier
    assert "Carrying on from step" in cli(*command).err
    assert "Carrying on" not in cli(*command).err
    assert weights("rol-criminal@2") == weights("rol-criminal@3") != weights("rol-criminal@1") == earlier
