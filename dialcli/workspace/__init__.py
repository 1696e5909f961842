"""What a user stores: one SQLite file and a folder of runs."""

from pathlib import Path

from dialcli.workspace.caches import CandidateStore, EmbeddingStore, OutputStore
from dialcli.workspace.corpora import CorpusStore
from dialcli.workspace.database import connect
from dialcli.workspace.labels import LabelStore
from dialcli.workspace.ratings import RatingStore
from dialcli.workspace.rehearsals import RehearsalStore
from dialcli.workspace.runs import RunStore
from dialcli.workspace.task_files import TaskFiles

DATABASE = "dialcli.sqlite"


class Workspace:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder = folder
        self._database = connect(folder / DATABASE)
        self.corpora = CorpusStore(self._database)
        self.embeddings = EmbeddingStore(self._database)
        self.candidates = CandidateStore(self._database)
        self.labels = LabelStore(self._database)
        self.outputs = OutputStore(self._database)
        self.ratings = RatingStore(self._database)
        self.rehearsals = RehearsalStore(self._database)
        self.runs = RunStore(folder / "runs")
        self.task_files = TaskFiles(folder / "tasks")

    def close(self) -> None:
        self._database.close()
