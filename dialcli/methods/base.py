"""What a method is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Protocol

import msgspec

from dialcli.backends.llm import LanguageModel
from dialcli.data.features.embeddings import Embedder
from dialcli.data.training_set import TrainingSet
from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.files import staged
from dialcli.metrics import agreement
from dialcli.taskspec.task import Task
from dialcli.workspace.entries import spread
from dialcli.workspace.origins import Sources
from dialcli.workspace.run_report import RunReport
from dialcli.workspace.runs import CALIBRATION


class Calibration(msgspec.Struct, frozen=True):
    """A calibration holds a ranker's agreement line, target = k * in domain + b, and the hit rates it predicts."""

    k: float
    b: float
    r2: float
    pairs: int
    predicted: dict[str, float | None]
    """The ensemble's hit rate on the targets, by `aline_s` and `aline_d`."""
    in_domain_hit_rate: float
    probit: bool
    targets: list[str]
    states: dict[str, int]
    points: list[tuple[float, float]]
    """Each pair's agreement in domain and on the targets."""
    dialogues: dict[str, str]

    @property
    def trusted(self) -> bool:
        """Tell whether the line rises, and its R² exceeds `TRUSTED_R2`."""
        return self.r2 > agreement.TRUSTED_R2 and self.k > 0

    @property
    def verdict(self) -> str:
        """Return a sentence that tells the user whether the fit can be trusted, with its R² and k."""
        found = f"R² is {self.r2:.3f} and k is {self.k:.2f}"
        if self.trusted:
            return f"The fit is good enough to trust: {found}."
        return (
            f"The fit is too poor to trust: {found}, where R² must exceed {agreement.TRUSTED_R2} and k must exceed 0."
        )

    def save(self, run_folder: Path) -> None:
        """Write the calibration into the run's folder as JSON, atomically."""
        with staged(run_folder / CALIBRATION) as building:
            building.write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, run_folder: Path) -> "Calibration | None":
        """Return the run's calibration, or None if it has none. Raise if the file is damaged."""
        path = run_folder / CALIBRATION
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls) if path.exists() else None
        except msgspec.DecodeError as error:
            raise DialError(f"{path} is damaged ({error}). Run `dialcli calibrate` on that run again.") from error


def no_download(download: str) -> None:
    """Refuse the download that is described, and tell the user how to allow it."""
    raise DialError(f"{download} Add --yes to allow that.")


@dataclass(frozen=True)
class Job(TrainingSet):
    """A method is given all this to train on."""

    name: str
    task: Task
    sources: Sources
    domains: Sequence[str]
    trained_on: Mapping[str, str]
    inputs: str
    """A digest of the code, the task and the dialogues."""
    open_llm: Callable[[], LanguageModel]
    calibration: Calibration | None
    """Another run's, to be used in place of measuring one."""
    llm: str | None = None
    """The name of the language model to tune, if one was given."""
    permit: Callable[[str], None] = no_download
    """Raises unless the download that it is told of is allowed."""

    def validation(self, limit: int | None = None) -> list[Dialogue]:
        """Return the validation dialogues of the training domains, or a fixed sample of `limit` of them."""
        entries = [entry for entry in self.corpus.select("validation") if entry.domain in self.domains]
        return list(self.workspace.corpora.read(self.corpus, spread(entries, limit)))


class TrainedModel(Protocol):
    """A trained model is whatever a method learns and a run stores: a ranker, a planner, a policy or an adapter."""

    def save(self, folder: Path) -> None:
        """Write the model's files into a run's folder."""


@dataclass(frozen=True)
class Fitted:
    """A training gives back its model, its calibration if it has one, and the report that its run records."""

    model: TrainedModel
    calibration: Calibration | None = None
    report: RunReport = field(default_factory=RunReport)


class Method(Protocol):
    """A method is a frozen msgspec struct of settings that can train a model and load it again."""

    __struct_fields__: ClassVar[tuple[str, ...]]
    paper: ClassVar[Mapping[str, Any]]
    """What `--preset paper` changes."""
    calibrates: ClassVar[bool]

    @property
    def encoder(self) -> str:
        """Return the name of the sentence encoder that the method embeds text with."""

    def fit(self, job: Job) -> Fitted:
        """Train a model on the job's dialogues."""

    def load(self, folder: Path, task: Task, embedder: Embedder, device: str) -> TrainedModel | None:
        """Read the model from a run's folder. Return None for a fine-tuned run, whose adapter llama.cpp reads."""
