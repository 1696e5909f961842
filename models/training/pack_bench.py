"""Copy two runs into models/court/, as the planner and the ranker of `bench`.

python -m models.training.pack_bench WORKSPACE PLANNER_RUN RANKER_RUN
"""

import shutil
import sys
from pathlib import Path

import safetensors.numpy

from dialcli.workspace import Workspace
from dialcli.workspace.runs import WEIGHTS, write_record
from models.training.labelled_turns import HELD_BACK, MODELS

_FEWEST_DIALOGUES = 4


def main(folder: str, planner: str, ranker: str) -> None:
    workspace = Workspace(Path(folder))
    for part, name in (("planner", planner), ("ranker", ranker)):
        run = workspace.runs.get(name)
        allowed = {
            entry.id for entry in workspace.corpora.get(run.record.corpus).select("train") if entry.case != HELD_BACK
        }
        if not set(run.record.trained_on | run.record.validated_on) <= allowed:
            sys.exit(f"{name} has seen No. {HELD_BACK}, or cases outside the training split.")
        shutil.copytree(run.folder, shipped := MODELS / "court" / part, dirs_exist_ok=True)
        if part == "ranker":
            _drop_rare_terms(shipped / WEIGHTS)
        write_record(shipped, run.record)


def _drop_rare_terms(path: Path) -> None:
    """They are most of the file, and read as just as rare when they are unknown."""
    arrays = safetensors.numpy.load(path.read_bytes())
    kept = arrays["features/dialogue_counts"] >= _FEWEST_DIALOGUES
    for name in ("terms", "turn_counts", "dialogue_counts"):
        arrays[f"features/{name}"] = arrays[f"features/{name}"][kept]
    path.write_bytes(safetensors.numpy.save(arrays))


if __name__ == "__main__":
    main(*sys.argv[1:])
