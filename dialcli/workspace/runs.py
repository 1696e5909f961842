"""Run folders: `runs/NAME/VERSION/`, holding JSON and safetensors. A name means its newest version."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from dialcli import progress
from dialcli.errors import DialError, unknown
from dialcli.files import lock_beside, staged

FORMAT = 1
WEIGHTS = "model.safetensors"
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}")


class RunRecord(msgspec.Struct, kw_only=True):
    """All that is needed to repeat a run."""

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
    report: dict[str, Any]


@dataclass(frozen=True)
class Run:
    name: str
    version: int
    folder: Path
    record: RunRecord

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.version}"


class RunStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self._folder = folder

    def names(self) -> list[str]:
        return sorted(path.name for path in self._folder.iterdir() if self.versions(path.name))

    def versions(self, name: str) -> list[int]:
        if not _NAME.fullmatch(name):
            return []
        return sorted(int(path.name) for path in (self._folder / name).glob("*") if path.name.isdecimal())

    def get(self, reference: str) -> Run:
        """The run `NAME` or `NAME@VERSION`."""
        name, version = self._resolve(reference)
        return read_run(name, version, self._folder / name / str(version))

    def readable(self) -> list[Run]:
        """Every version of every run, oldest first. One that cannot be read is named on stderr."""
        found = []
        for name in self.names():
            for version in self.versions(name):
                try:
                    found.append(self.get(f"{name}@{version}"))
                except DialError as error:
                    progress.note(str(error))
        return sorted(found, key=lambda run: run.record.created)

    def check_name(self, name: str, corpus: str) -> None:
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
                (folder / "run.json").write_bytes(msgspec.json.format(msgspec.json.encode(record)))
                yield folder

    def remove(self, reference: str) -> list[str]:
        """Remove one version, or every version of a bare name."""
        name, version = self._resolve(reference)
        versions = [version] if "@" in reference else self.versions(name)
        for number in versions:
            # Renamed first, so that a kill leaves no half of a run.
            shutil.rmtree(removed := self._folder / name / ".removed", ignore_errors=True)
            shutil.rmtree((self._folder / name / str(number)).rename(removed))
        return [f"{name}@{number}" for number in versions]

    @contextmanager
    def checkpoints(self, key: str) -> Iterator[Path]:
        """Yield the folder of an unfinished training. It outlives a failure, and goes on success."""
        folder = self._folder / ".unfinished" / key
        with lock_beside(folder):
            folder.mkdir(exist_ok=True)
            yield folder
            shutil.rmtree(folder)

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
    try:
        fields = msgspec.json.decode((folder / "run.json").read_bytes(), type=dict[str, Any])
        if fields.get("format", FORMAT) > FORMAT:
            raise DialError(f"Run {name} was written by a newer dialcli. Upgrade dialcli.")
        return Run(name, version, folder, msgspec.convert(fields, RunRecord))
    except (OSError, msgspec.DecodeError, TypeError, UnicodeDecodeError) as error:
        raise damaged(f"{name}@{version}", error) from error


def damaged(reference: str, error: Exception) -> DialError:
    return DialError(f"Run {reference} is damaged ({error}). Restore it, or `dialcli runs remove {reference}`.")
