"""How long `chat` takes to be ready, and to ask each of 60 questions. Counsel reads out the real argument.

python -m benchmarks.speed.rehearsal_wait WORKSPACE CASE_ID CHAT_OPTION...
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from dialcli import speech
from dialcli.workspace import Workspace

_TURNS = 60
_FEWEST_WORDS = 15


def main(folder: str, case: str, *options: str) -> None:
    corpora = Workspace(Path(folder)).corpora
    [real] = corpora.read(corpora.get("oyez"), [corpora.get("oyez").find(case)])
    said = [speech.fluent(turn.text) for turn in real.turns if turn.role == "partner"]
    lines = [line for line in said if len(line.split()) >= _FEWEST_WORDS]
    waits, written = [], []
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-m", "dialcli", "chat", "--plain", "--workspace", empty, *options]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as chat:
            assert chat.stdin and chat.stdout
            # With nothing to take back, a retry is answered as soon as all is ready.
            for line in ["/retry", *(lines[number % len(lines)] for number in range(_TURNS))]:
                start = time.perf_counter()
                print(line, file=chat.stdin, flush=True)
                move = json.loads(chat.stdout.readline())
                waits.append(time.perf_counter() - start)
                written.append(bool(move["focus"] or move["opener"] or move["rejected"]))
    seconds = np.array(waits[1:])
    print(f"ready after {waits[0]:.1f} s; the model wrote in {sum(written)} of {_TURNS} turns")
    thirds = np.median(np.split(seconds, 3), axis=1).round(2)
    print(f"median wait {np.median(seconds):.2f} s, by thirds {thirds}; longest {seconds.max():.1f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
