"""The dialogues that the speed benchmarks run on."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from dialcli.demo import ARGUMENTS
from dialcli.dialogue import Dialogue
from dialcli.ingest.pipeline import ingest
from dialcli.workspace import Workspace


def fictional() -> list[Dialogue]:
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        ingest(workspace, [str(ARGUMENTS)])
        corpus = workspace.corpora.get(None)
        found = list(workspace.corpora.read(corpus, corpus.entries))
        workspace.close()
    return found


def utterances(dialogues: Iterable[Dialogue]) -> list[str]:
    return list(dict.fromkeys(turn.text for dialogue in dialogues for turn in dialogue.turns))
