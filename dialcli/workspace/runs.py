"""Run folders: `runs/NAME/VERSION/`, holding JSON and safetensors. A name means its newest version."""

import json
import re
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import filelock
import msgspec

from dialcli import progress
from dialcli.errors import DialError, unknown
from dialcli.files import checksum, drop_unfinished, lock_beside, staged
from dialcli.workspace import origins
from dialcli.workspace.entries import Corpus
from dialcli.workspace.run_report import RunReport

FORMAT = 1
WEIGHTS = "model.safetensors"
_RECORD = "run.json"
_SOURCES = "sources.json"
SKETCHES = "sketches.json"
CALIBRATION = "calibration.json"
"""The one file of a run that may change."""
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}")


class RunRecord(msgspec.Struct, kw_only=True):
    """A record holds all that is needed to repeat a run."""

    format: int = FORMAT
    method: str
    preset: str
    corpus: str
    task: str
    domains: list[str]
    seed: int
    encoder: str
    config: dict[str, Any]
    created: str
    seconds: float
    versions: dict[str, str]
    trained_on: dict[str, str]
    """The dialogues that were learnt from: each id with the digest of its turns."""
    validated_on: dict[str, str]
    """The dialogues that shaped the run in any other way."""
    report: RunReport
    other_corpora: list[str] = []
    """Those that it learnt from beside `corpus`, also through a run that it built on."""
    encoders: dict[str, str] = {}
    """The checksum of each encoder's weights, by name."""
    inputs: str = ""
    """A digest of the code, the task and the dialogues."""
    checksums: dict[str, str] = {}
    """SHA-256, by file."""
    seeds: list[int] = []
    """With `--seeds`, all that were asked for."""
    seed_group: str = ""
    """What the versions that one `--seeds` made have in common."""


class Sketches(msgspec.Struct):
    """An imported run holds the MinHash sketches of the dialogues that it met, as their corpus stayed behind."""

    trained_on: list[bytes]
    validated_on: list[bytes]


@dataclass(frozen=True)
class Run:
    """A run is one stored version of a training's result: its folder and its record."""

    name: str
    version: int
    folder: Path
    record: RunRecord

    @property
    def reference(self) -> str:
        """Return `NAME@VERSION`, which names this version even after a newer one is trained."""
        return f"{self.name}@{self.version}"

    @property
    def corpora(self) -> list[str]:
        """Return the name of every corpus that the run learnt from, its own first."""
        return [self.record.corpus, *self.record.other_corpora]

    @property
    def sources(self) -> origins.Sources:
        """Return the runs and corpora whose text may show in what this run says, itself among them."""
        tunings = (name for name in self.record.report.built_on if "@" in name)
        return origins.of_runs(self.reference, *tunings) | origins.of_corpora(*self.corpora)

    @property
    def has_adapter(self) -> bool:
        """Tell whether the run fine-tuned a language model, and so holds a LoRA adapter."""
        return self.record.report.checkpoint is not None

    def sketches(self) -> Sketches | None:
        """Return what an imported run brought with it, or None for a run that was trained here."""
        if not (path := self.folder / SKETCHES).exists():
            return None
        try:
            return msgspec.json.decode(path.read_bytes(), type=Sketches)
        except msgspec.DecodeError as error:
            raise damaged(self.reference, error) from error

    def shares_ids_with(self, corpus: Corpus) -> bool:
        """Tell whether the run learnt from this very corpus. Another of that name may count its dialogues anew."""
        imported = (self.folder / SKETCHES).exists()
        return corpus.name in self.corpora and corpus.created <= self.record.created and not imported

    def verify(self) -> None:
        """Raise if any of the run's files is missing, or does not match its checksum."""
        for name, expected in self.record.checksums.items():
            if not (path := self.folder / name).is_file():
                raise damaged(self.reference, f"{name} is missing")
            if checksum(path) != expected:
                raise damaged(self.reference, f"{name} does not match its checksum")


class RunStore:
    """This store keeps each version of each run in a folder, and the checkpoints of unfinished trainings."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        """Return the sorted names that have at least one version."""
        return sorted(path.name for path in self._folder.glob("*") if self.versions(path.name))

    def references(self, reference: str | None = None) -> list[str]:
        """Return `NAME@VERSION` for every version of every run, or for those that `NAME` or `NAME@VERSION` covers."""
        if reference is None:
            return [each for name in self.names() for each in self.references(name)]
        name, version = self._resolve(reference)
        return [f"{name}@{number}" for number in ([version] if "@" in reference else self.versions(name))]

    def versions(self, name: str) -> list[int]:
        """Return a run's version numbers in rising order, or none if there is no such run."""
        if not _NAME.fullmatch(name):
            return []
        return sorted(int(path.name) for path in (self._folder / name).glob("*") if path.name.isdecimal())

    def get(self, reference: str) -> Run:
        """Return the run `NAME@VERSION`, or the newest version of `NAME`."""
        name, version = self._resolve(reference)
        return read_run(name, version, self._folder / name / str(version))

    def seeds_of(self, reference: str) -> list[Run]:
        """Return the run with the other seeds that were trained with it, by seed. `NAME@VERSION` stands alone."""
        run = self.get(reference)
        return [run] if "@" in reference else self.group_of(run)

    def group_of(self, run: Run) -> list[Run]:
        """Return the run with the other seeds that were trained with it, by seed."""
        if not run.record.seed_group:
            return [run]
        every = self.readable(run.name)
        group = {each.record.seed: each for each in every if each.record.seed_group == run.record.seed_group}
        return [group[seed] for seed in sorted(group)]

    def readable(self, name: str | None = None) -> list[Run]:
        """Return every version of a run, or of all, oldest first. One that cannot be read is named on stderr."""
        found = []
        for reference in self.references(name):
            try:
                found.append(self.get(reference))
            except DialError as error:
                progress.note(str(error))
        return sorted(found, key=lambda run: run.record.created)

    def check_name(self, name: str, corpus: str) -> None:
        """Raise if the name is malformed, or belongs to a run on another corpus."""
        if not _NAME.fullmatch(name):
            raise DialError(f"'{name}' cannot name a run. Give --name letters, digits, '.', '-' and '_'.")
        if self.versions(name) and (holder := self.get(name).record.corpus) != corpus:
            raise DialError(f"The name '{name}' belongs to a run on corpus '{holder}'. Give another --name.")

    @contextmanager
    def create(self, name: str, record: RunRecord) -> Iterator[Path]:
        """Yield an empty folder for the weights; it then becomes the name's next version."""
        with lock_beside(self._folder / "names"):
            self.check_name(name, record.corpus)
            with staged(self._folder / name / str(max(self.versions(name), default=0) + 1)) as folder:
                folder.mkdir()
                yield folder
                write_record(folder, record)

    def remove(self, reference: str) -> None:
        """Delete one version of a run, which for a bare `NAME` is the newest."""
        name, version = self._resolve(reference)
        with lock_beside(self._folder / "names"):
            drop_unfinished(folder := self._folder / name)
            # Renamed first, so that a kill leaves no half of a run.
            (folder / str(version)).rename(folder / ".removed.partial")
            drop_unfinished(folder)
            with suppress(OSError):
                folder.rmdir()

    @contextmanager
    def checkpoints(self, key: str, sources: origins.Sources, *, resumes: bool = True) -> Iterator[Path]:
        """Yield the folder of an unfinished training. It goes on success, and is kept if it `resumes`."""
        folder = self._folder / ".unfinished" / key
        with lock_beside(folder):
            if not resumes:
                shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
            (folder / _SOURCES).write_text(json.dumps(sorted(sources)))
            yield folder
            shutil.rmtree(folder)

    def drop_checkpoints(self, sources: Collection[str]) -> None:
        """Delete the checkpoints of killed trainings that drew on any of the sources, or that do not say.

        Any half-written run goes too.
        """
        with lock_beside(self._folder / "names"):
            for folder in self._folder.glob("*/"):
                drop_unfinished(folder)
        for folder in self._folder.glob(".unfinished/*/"):
            named = (folder / _SOURCES).read_text(errors="replace") if (folder / _SOURCES).exists() else ""
            if not named or any(json.dumps(source) in named for source in sources):
                try:
                    with lock_beside(folder).acquire(blocking=False):
                        shutil.rmtree(folder, ignore_errors=True)
                except filelock.Timeout:
                    progress.note("A training that draws on it is still running, and will save its run.")

    def _resolve(self, reference: str) -> tuple[str, int]:
        name, at, wanted = reference.partition("@")
        if not (versions := self.versions(name)):
            if not self.names():
                raise DialError(
                    f"There is no run named '{name}', nor any other yet. "
                    "Run `dialcli ingest SOURCE`, then `dialcli train rol`."
                )
            raise unknown("run", name, self.names())
        if at and wanted not in map(str, versions):
            raise unknown("run", reference, [f"{name}@{number}" for number in versions])
        return name, int(wanted) if at else versions[-1]


def read_run(name: str, version: int, folder: Path) -> Run:
    """Read a run's record from its folder, and raise if it is damaged or of a newer format."""
    try:
        fields = msgspec.json.decode((folder / _RECORD).read_bytes(), type=dict[str, Any])
        if fields.get("format", FORMAT) > FORMAT:
            raise DialError(f"Run {name} was written by a newer dialcli. Upgrade dialcli.")
        return Run(name, version, folder, msgspec.convert(fields, RunRecord))
    except (OSError, msgspec.DecodeError, TypeError, UnicodeDecodeError) as error:
        raise damaged(f"{name}@{version}", error) from error


def write_record(folder: Path, record: RunRecord) -> None:
    """Write `run.json`, with the checksums of the files that are there, but for the calibration."""
    sums = {path.name: checksum(path) for path in sorted(folder.iterdir()) if path.name not in (_RECORD, CALIBRATION)}
    whole = msgspec.structs.replace(record, checksums=sums)
    (folder / _RECORD).write_bytes(msgspec.json.format(msgspec.json.encode(whole)))


def damaged(reference: str, error: object) -> DialError:
    """Return the error for a run that cannot be used, which gives the cause and says how to remove the run."""
    return DialError(f"Run {reference} is damaged ({error}). Restore it, or `dialcli runs remove {reference}`.")
