"""Tables that grow with the corpus. Large ones are mapped from a nameless file, which the system may page out."""

import math
import tempfile
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from dialcli.settings import scratch_folder

_HELD_BYTES = 32 << 20


def zeros(shape: tuple[int, ...], kind: DTypeLike) -> np.ndarray:
    """Return an array of zeros, which is mapped from a temporary file if it is large."""
    if (size := math.prod(shape) * np.dtype(kind).itemsize) <= _HELD_BYTES:
        return np.zeros(shape, kind)
    with tempfile.TemporaryFile(dir=scratch_folder()) as file:
        # Written out, so that a full disk is an error here and not a crash at some later page.
        for start in range(0, size, _HELD_BYTES):
            file.write(bytes(min(_HELD_BYTES, size - start)))
        file.flush()
        return np.asarray(np.memmap(file, kind, "r+", shape=shape))


def spool() -> IO[bytes]:
    """Open a temporary file that stays in memory until it grows large."""
    return tempfile.SpooledTemporaryFile(_HELD_BYTES, dir=scratch_folder())
