"""Tasks by name: those that are shipped, and users' own, which extend them."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from dialcli.errors import DialError, unknown
from dialcli.files import as_text
from dialcli.tasks.checking import FIXED, checked
from dialcli.tasks.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.task_files import is_reference, stored_text

USUAL_BASE = "interview"
_LARGEST_FILE = 1 << 20
_REPLACED_WHOLE = ("acts", "appraisals", "answers", "planted", "dimensions")
Tables = dict[str, Any]


@cache
def shipped() -> dict[str, Tables]:
    found = {}
    for folder in (each for each in files(__package__).iterdir() if (each / "task.toml").is_file()):
        parts = (tomllib.loads(path.read_text("utf-8")) for path in folder.iterdir() if path.name.endswith(".toml"))
        found[folder.name] = {key: value for part in parts for key, value in part.items()}
    return found


@cache
def load_task(name: str) -> Task:
    if is_reference(name):
        return _extended(name, own_tables(name))
    if name not in shipped():
        raise DialError(f"{unknown('task', name, shipped())} Or give the path of a TOML file.")
    return msgspec.convert(shipped()[name] | {"name": name, "extends": name}, Task)


def own_tables(name: str) -> Tables:
    """What a file must say to give this task."""
    return tomllib.loads(stored_text(name)) if is_reference(name) else {"extends": name}


def whole_tables(name: str) -> Tables:
    """With all that it inherits and may change."""
    own = own_tables(name)
    return {key: value for key, value in merged(shipped()[own["extends"]], own).items() if key not in FIXED}


@dataclass(frozen=True)
class GivenTask:
    """What `--task` names."""

    task: Task
    text: str = ""
    """Of a user's own, as it is stored."""

    @classmethod
    def named(cls, name: str) -> "GivenTask":
        if name in shipped() or not (name.lower().endswith(".toml") or Path(name).is_file()):
            return cls(load_task(name))
        return cls(*_read_file(Path(name)))

    def stored_in(self, workspace: Workspace) -> str:
        """Its name there."""
        return workspace.task_files.put(self.task.name, self.text) if self.text else self.task.name


def _read_file(path: Path) -> tuple[Task, str]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise DialError(f"is larger than {_LARGEST_FILE >> 20} MB, which no task is")
        tables = {"extends": USUAL_BASE} | tomllib.loads(as_text(path.read_bytes()))
        return _extended(path.stem, tables), as_toml(tables)
    except FileNotFoundError as error:
        raise DialError(f"{path} does not exist. Give a TOML file, or one of {', '.join(shipped())}.") from error
    except (ValueError, RecursionError) as error:
        raise DialError(f"{path} is not valid TOML: {error}.") from error
    except DialError as error:
        raise DialError(f"{path}: {error}") from error


def as_toml(tables: Tables) -> str:
    return tomli_w.dumps(msgspec.to_builtins(tables))


def merged(base: Mapping[str, Any], own: Mapping[str, Any]) -> Tables:
    tables = dict(base)
    for key, value in own.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict) and key not in _REPLACED_WHOLE
        tables[key] = merged(base[key], value) if both else value
    return tables


def _extended(name: str, own: Tables) -> Task:
    if not isinstance(base := own["extends"], str) or base not in shipped():
        raise DialError(f"extends: {unknown('task', str(base), shipped())}")
    return checked(merged(shipped()[base], own) | {"name": name}, own, load_task(base))
