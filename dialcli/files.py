"""Files and folders that appear whole or not at all."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


def digest(*parts: object) -> str:
    """A cache key for everything that shapes a result."""
    return hashlib.sha256(json.dumps(parts, default=str, sort_keys=True).encode()).hexdigest()[:32]


@contextmanager
def staged(destination: Path) -> Iterator[Path]:
    """Yield a path to build at, and rename it to `destination` on success."""
    scratch = destination.with_name(f".{destination.name}.partial")
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        yield scratch / destination.name
        (scratch / destination.name).replace(destination)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def lock_beside(path: Path) -> FileLock:
    return FileLock(path.with_name(f".{path.name}.lock"))
