"""Users' own tasks, as `tasks/NAME@HASH.toml`. None ever changes, so a run keeps the task that it was trained on."""

import re
from collections.abc import Iterable
from pathlib import Path

from dialcli.errors import DialError
from dialcli.files import digest, drop_unfinished, lock_beside, staged

_REFERENCE = re.compile(r"[\w-]+@[0-9a-f]{8}")
_OPENED: dict[Path, None] = {}
"""A reference is a hash of its file, so whichever workspace holds it will do."""


class TaskFiles:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        _OPENED[folder] = None

    def put(self, name: str, text: str) -> str:
        """Return its reference."""
        reference = reference_of(name, text)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with lock_beside(self._folder), staged(self._folder / f"{reference}.toml") as building:
            building.write_text(text, encoding="utf-8")
        return reference

    def references(self) -> set[str]:
        return {path.stem for path in self._folder.glob("*@*.toml") if is_reference(path.stem)}

    def has_acts(self, reference: str) -> bool:
        """An act's examples are often turns of a corpus."""
        return (
            reference in self.references() and b"[repertoire.acts." in (self._folder / f"{reference}.toml").read_bytes()
        )

    def remove(self, references: Iterable[str]) -> None:
        with lock_beside(self._folder):
            drop_unfinished(self._folder)
            for reference in references:
                (self._folder / f"{reference}.toml").unlink(missing_ok=True)


def reference_of(name: str, text: str) -> str:
    plain = re.sub(r"[^\w-]+", "-", name)[:60] or "task"
    return f"{plain}@{digest(text)[:8]}"


def is_reference(name: str) -> bool:
    return _REFERENCE.fullmatch(name) is not None


def stored_text(reference: str) -> str:
    for path in (path for folder in reversed(_OPENED) if (path := folder / f"{reference}.toml").is_file()):
        text = path.read_text(encoding="utf-8", errors="replace")
        if reference_of(reference.partition("@")[0], text) != reference:
            raise DialError(
                f"{path} was changed. Copy it elsewhere, restore it, and give the copy to `dialcli corpora task`."
            )
        return text
    raise DialError(f"The workspace lacks tasks/{reference}.toml. Restore it, or see `dialcli corpora task`.")
