"""Users' own tasks, as `tasks/NAME@HASH.toml`. None ever changes, so a run keeps the task that it was trained on."""

import re
from collections.abc import Iterable
from pathlib import Path

from dialcli.errors import DialError
from dialcli.files import digest, drop_unfinished, lock_beside, staged

_REFERENCE = re.compile(r"[\w-]+@[0-9a-f]{8}")


class TaskFiles:
    """This store keeps users' own task files, each under a reference that holds a digest of its text."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def put(self, name: str, text: str) -> str:
        """Store a task's TOML, and return its reference."""
        reference = reference_of(name, text)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with lock_beside(self._folder), staged(self._folder / f"{reference}.toml") as building:
            building.write_text(text, encoding="utf-8")
        return reference

    def text(self, reference: str) -> str:
        """Return a stored file's TOML, or raise if it is missing or was edited."""
        if not (path := self._folder / f"{reference}.toml").is_file():
            raise DialError(f"The workspace lacks tasks/{reference}.toml. Restore it, or see `dialcli corpora task`.")
        text = path.read_text(encoding="utf-8", errors="replace")
        if reference_of(reference.partition("@")[0], text) != reference:
            raise DialError(
                f"{path} was changed. Copy it elsewhere, restore it, and give the copy to `dialcli corpora task`."
            )
        return text

    def references(self) -> set[str]:
        """Return `NAME@HASH` for every stored file."""
        return {path.stem for path in self._folder.glob("*@*.toml") if is_reference(path.stem)}

    def has_acts(self, reference: str) -> bool:
        """Tell whether this is a stored task that defines acts. An act's examples are often turns of a corpus."""
        return (
            reference in self.references() and b"[repertoire.acts." in (self._folder / f"{reference}.toml").read_bytes()
        )

    def remove(self, references: Iterable[str]) -> None:
        """Delete these task files, and any that was left half-written."""
        with lock_beside(self._folder):
            drop_unfinished(self._folder)
            for reference in references:
                (self._folder / f"{reference}.toml").unlink(missing_ok=True)


def reference_of(name: str, text: str) -> str:
    """Return `NAME@HASH` for a task's text, with the name made safe for a file."""
    plain = re.sub(r"[^\w-]+", "-", name)[:60] or "task"
    return f"{plain}@{digest(text)[:8]}"


def is_reference(name: str) -> bool:
    """Tell whether a name has the form `NAME@HASH`, as a stored task's does and a built-in one's does not."""
    return _REFERENCE.fullmatch(name) is not None
