"""The example script: on real arguments where they are at hand, and else on the fictional ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

from dialcli.demo import FICTIONAL_ARGUMENTS

GATE = Path(__file__).parents[2] / "examples" / "gate.sh"


def gate(least, *source, steps):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    given = os.environ | {"PATH": path, "STEPS": str(steps)}
    return subprocess.run([GATE, *map(str, (least, *source))], env=given, capture_output=True, text=True)


def test_the_pipeline_learns_to_rank_real_arguments(cli, data):
    [scdb] = (data / "scdb").glob("*.zip")
    done = gate(0.4, data / "oyez" / "sample.tar.xz", "--scdb", scdb, steps=200)
    assert done.returncode == 0, done.stderr
    assert "random (+" in json.loads(done.stdout)["verdict"].partition(";")[0].partition("beats")[2]
    [corpus] = cli("corpora", "--json").json["corpora"]
    assert corpus["dialogues"] >= 48 and corpus["domains"]["criminal"] >= 20
    assert cli("calibrate", "candidate", "--json").json["r2"] > 0.8


def test_a_missed_requirement_fails_the_gate_and_still_reports():
    done = gate(0.99, FICTIONAL_ARGUMENTS, steps=10)
    assert done.returncode == 3, done.stderr
    assert [each["met"] for each in json.loads(done.stdout)["requirements"]] == [False]
