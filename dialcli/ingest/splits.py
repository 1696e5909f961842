"""The split that a data set's file is named for."""

import re

from dialcli.dialogue import Split

_PARTS: dict[str, Split] = {
    "train": "train",
    "dev": "validation",
    "val": "validation",
    "valid": "validation",
    "validation": "validation",
    "test": "test",
}


def named_in(file_name: str) -> Split | None:
    return next((_PARTS[word] for word in re.findall("[a-z]+", file_name.lower()) if word in _PARTS), None)
