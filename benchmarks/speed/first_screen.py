"""How long `chat` takes to draw its first screen, in a terminal."""

import os
import pty
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

_DRAWN = b"\x1b[?1049h"
"""The app has taken the screen. What it draws follows."""


def seconds(*options: str) -> float:
    return median(_once(options) for _ in range(3))


def _once(options: tuple[str, ...]) -> float:
    ours, its = pty.openpty()
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "dialcli", "chat", "--workspace", folder, *options]
        started, shown = time.perf_counter(), b""
        with subprocess.Popen(command, stdin=its, stdout=its, stderr=its) as chat:
            os.close(its)
            while shown.partition(_DRAWN)[2].count(b"\n") < 10:
                shown += os.read(ours, 1 << 16)
            taken = time.perf_counter() - started
            chat.kill()
    os.close(ours)
    return taken
