"""Ingest's time and memory on an Oyez archive, and on ten copies of it in shuffled order.

python -m benchmarks.speed.ingest_growth ARCHIVE
"""

import io
import json
import os
import random
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.timing import table


def copies(archive: Path, count: int, path: Path) -> Path:
    """Each has its own dockets and its own words, or it would be skipped as a duplicate."""
    with tarfile.open(archive) as packed:
        files = {each.name: file.read() for each in packed if (file := packed.extractfile(each))}
    order = [(copy, name) for copy in range(count) for name in files]
    random.Random(0).shuffle(order)
    with tarfile.open(path, "w") as written:
        for copy, name in order:
            data = files[name].replace(b" the ", b" th%d " % copy, 50)
            member = tarfile.TarInfo(name.replace(".", f".{copy}", 1))
            member.size = len(data)
            written.addfile(member, io.BytesIO(data))
    return path


def main(archive: str) -> None:
    rows = []
    for count in (1, 10):
        with TemporaryDirectory() as folder:
            # Built apart: a child's peak memory starts from its parent's.
            subprocess.run([sys.executable, "-m", __spec__.name, archive, str(count), f"{folder}/a.tar"], check=True)
            command = [sys.executable, "-m", "dialcli", "ingest", f"{folder}/a.tar", "--workspace", folder, "--json"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as ingest:
                assert ingest.stdout
                done, usage = json.load(ingest.stdout), os.wait4(ingest.pid, 0)[2]
        rows.append([count, done["dialogues"], f"{usage.ru_utime + usage.ru_stime:.0f}", usage.ru_maxrss >> 10])
    print(table(["copies", "dialogues", "processor seconds", "peak MB"], rows))


if __name__ == "__main__":
    if len(sys.argv) == 2:
        main(sys.argv[1])
    else:
        copies(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
