"""What a shell script may rely on, in real processes."""

import json
import os
import pty
import re
import signal
import subprocess
import sys

import pytest
from samples import BRIEFS

from dialcli.demo import FICTIONAL_ARGUMENTS

DIALCLI = [sys.executable, "-m", "dialcli"]
COLOUR = re.compile(rb"\x1b\[[\d;]*(?<!\d)[349]\d[\d;]*m")


@pytest.mark.parametrize("command", ["export", "runs --json", "runs show rol-criminal"])
def test_a_closed_pipe_ends_it_quietly(trained, command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*DIALCLI, *command.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


def test_ctrl_c_ends_it_quietly(trained):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [*DIALCLI, "rank", "random"], **pipes, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as ranking:
        ranking.stdin.write(b'{"history": [], "candidates": ["Why?"]}\n')
        ranking.stdin.flush()
        assert json.loads(ranking.stdout.readline())["best"] == 0
        ranking.send_signal(signal.SIGINT)
        assert (ranking.wait(), ranking.stderr.read()) == (130, b"")


def test_colour_is_for_a_terminal_that_wants_it():
    def shown(**environment):
        ours, theirs = pty.openpty()
        script = "from dialcli.cli.output import say; say('Held.', 'green')"
        subprocess.run([sys.executable, "-c", script], stdout=theirs, env={"TERM": "xterm"} | environment, check=True)
        text = os.read(ours, 100)
        os.close(ours), os.close(theirs)
        return text

    assert COLOUR.search(shown()) and shown(NO_COLOR="1") == b"Held.\r\n"


def test_the_same_commands_give_the_same_run_in_another_workspace(tmp_path, cli):
    def weights(name):
        cli("ingest", FICTIONAL_ARGUMENTS, "--workspace", tmp_path / name)
        training = ["train", "bc", "--limit", "2", "--steps", "5", "--workspace", tmp_path / name]
        subprocess.run([*DIALCLI, *training], env=os.environ | {"PYTHONHASHSEED": name}, check=True)
        return (tmp_path / name / "runs" / "bc" / "1" / "model.safetensors").read_bytes()

    assert weights("1") == weights("2")


def test_a_brief_without_its_flag_is_told_so(cli):
    done = cli("chat", BRIEFS[0])
    assert done.code == 2 and "Write --brief" in done.err
