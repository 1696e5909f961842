"""The dialogues that a training may learn from, with what is needed to work on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Dialogue
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus


@dataclass(frozen=True)
class TrainingSet:
    """This is the part of a training's `Job` that a kind's `Env` may use to reward turns."""

    workspace: Workspace
    corpus: Corpus
    """Without the cases and years that are to be left out."""
    dialogues: Sequence[Dialogue]
    embedder: Embedder
    seed: int
    device: str
    """Where torch runs."""
    device_flag: str | None
    checkpoints: Path
