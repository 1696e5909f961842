"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from dialcli.backends.llm import LanguageModel
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.experience.embeddings import Embedder
from dialcli.tasks import Task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, spread
from dialcli.workspace.origins import Sources

if TYPE_CHECKING:
    from dialcli.methods.calibration import Calibration


def no_download(download: str) -> None:
    raise DialError(f"{download} Add --yes to allow that.")


@dataclass(frozen=True)
class Job:
    name: str
    workspace: Workspace
    corpus: Corpus
    """Without the cases and years that are to be left out."""
    sources: Sources
    domains: Sequence[str]
    dialogues: Sequence[Dialogue]
    """All that may be learnt from."""
    trained_on: Mapping[str, str]
    inputs: str
    """A digest of the code, the task and the dialogues."""
    task: Task
    embedder: Embedder
    seed: int
    device: str
    """Where torch runs."""
    device_flag: str | None
    checkpoints: Path
    open_llm: Callable[[], LanguageModel]
    calibration: "Calibration | None"
    """Another run's, to be used in place of measuring one."""
    llm: str | None = None
    """The name of the language model to tune, if one was given."""
    permit: Callable[[str], None] = no_download
    """Raises unless the download that it is told of is allowed."""

    def validation(self, limit: int | None = None) -> list[Dialogue]:
        entries = [entry for entry in self.corpus.select("validation") if entry.domain in self.domains]
        return list(self.workspace.corpora.read(self.corpus, spread(entries, limit)))


class Model(Protocol):
    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Fitted:
    model: Model
    calibration: "Calibration | None" = None
    report: dict[str, Any] = field(default_factory=dict)


class Method(Protocol):
    """A frozen msgspec struct of settings."""

    __struct_fields__: ClassVar[tuple[str, ...]]
    paper: ClassVar[Mapping[str, Any]]
    """What `--preset paper` changes."""
    calibrates: ClassVar[bool]

    @property
    def encoder(self) -> str: ...

    def fit(self, job: Job) -> Fitted: ...

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> Model | None: ...
