"""What a user stores: one SQLite file and a folder of runs."""

from os import PathLike
from pathlib import Path
from typing import Self

from dialcli.errors import DialError
from dialcli.settings import workspace_folder
from dialcli.workspace.caches import CandidateStore, EmbeddingStore, OutputStore
from dialcli.workspace.corpora import CorpusStore
from dialcli.workspace.database import connect
from dialcli.workspace.labels import LabelStore
from dialcli.workspace.origins import Sources, origin_of
from dialcli.workspace.ratings import RatingStore
from dialcli.workspace.rehearsals import RehearsalStore
from dialcli.workspace.runs import RunStore
from dialcli.workspace.task_files import TaskFiles

DATABASE = "dialcli.sqlite"


class Workspace:
    """A workspace holds a user's corpora, runs, rehearsals and ratings. `with` closes it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self.database = connect(folder / DATABASE)
        self.corpora = CorpusStore(self.database)
        self.candidates = CandidateStore(self.database)
        self.labels = LabelStore(self.database)
        self.ratings = RatingStore(self.database)
        self.rehearsals = RehearsalStore(self.database)
        if not self.database.read_only:
            (folder / "runs").mkdir(mode=0o700, exist_ok=True)
        self.runs = RunStore(folder / "runs")
        self.task_files = TaskFiles(folder / "tasks")

    def embeddings(self, sources: Sources) -> EmbeddingStore:
        """Return a cache of embeddings. What is put there goes when any of the sources is removed."""
        return EmbeddingStore(self.database, origin_of(self.database, sources))

    def outputs(self, sources: Sources) -> OutputStore:
        """Return a cache of a language model's outputs. What is put there goes when any of the sources is removed."""
        return OutputStore(self.database, origin_of(self.database, sources))

    def require_writable(self) -> None:
        """Raise if the workspace was opened read-only."""
        if self.database.read_only:
            raise DialError(f"The workspace {self.folder} is read-only. Copy it, and name the copy with --workspace.")

    def close(self) -> None:
        """Close the connection to the database."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_workspace(folder: str | PathLike[str] | None = None) -> Workspace:
    """Open the workspace in a folder, and make it if need be. By default it is the one that the commands use."""
    return Workspace(workspace_folder(None if folder is None else Path(folder)).absolute())
