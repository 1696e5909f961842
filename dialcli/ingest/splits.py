"""The split that a file's name, or a cell, stands for."""

import re

from dialcli.dialogue import Split

_PARTS: dict[str, Split] = {
    "train": "train",
    "training": "train",
    "dev": "validation",
    "development": "validation",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
    "testing": "test",
}


def named_in(file_name: str) -> Split | None:
    """Return the split that a word of the name stands for, such as `dev` for validation, or None."""
    return next((_PARTS[word] for word in re.findall("[a-z]+", file_name.lower()) if word in _PARTS), None)
