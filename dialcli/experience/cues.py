"""Turns as a linear model reads them: hashed phrases, marked by where they stand."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from math import log2

import numpy as np
from scipy import sparse

from dialcli import speech

_TOKEN = re.compile(r"\w+(?:'\w+)*|[?.,:\"]")
_FILLERS = frozenset({",", ".", "well", "so", "and", "but", "now", "okay", "oh", "your", "honor", "counsel"})
_ADDRESS = re.compile(r"\b(?:Mr\. Chief Justice|(?:Justice|Mr\.|Ms\.|General) [A-Z]\w+)")


def tokens(text: str) -> list[str]:
    plain = _ADDRESS.sub("counsel", speech.fluent(text)).lower().replace("\u2019", "'")
    return ["0" if token[0].isdigit() else token for token in _TOKEN.findall(plain)]


def phrases(place: str, said: Sequence[str], longest: int) -> Iterator[str]:
    for length in range(1, longest + 1):
        for start in range(len(said) - length + 1):
            yield " ".join([place, *said[start : start + length]])


def beginnings(place: str, said: Sequence[str], longest: int) -> Iterator[str]:
    """The first words, once the throat has been cleared."""
    start = next((at for at, token in enumerate(said) if token not in _FILLERS), len(said))
    return (" ".join([place, *said[start : start + length]]) for length in range(1, longest + 1))


def shape(place: str, text: str) -> list[str]:
    fluent = speech.fluent(text)
    size, cut = round(1.5 * log2(1 + len(fluent.split()))), speech.is_cut_off(text)
    asks = 2 if fluent.rstrip('"\u201d').endswith("?") else int("?" in fluent)
    facts = [f"size {size}", f"cut {cut}", f"asks {asks}", f"cuts in {speech.cuts_in(text)}"]
    return [f"{place} {fact}" for fact in (*facts, f"{size} {cut}", f"{size // 2} {cut} {asks}")]


def hashed(rows: Iterable[Iterable[tuple[Iterable[str], float]]], columns: int) -> sparse.csr_array:
    """A row for each item, from its groups of cues. Each group has the length that it is given."""
    indices, values, starts = list[int](), list[float](), [0]
    for groups in rows:
        for cues, length in groups:
            found = {zlib.crc32(cue.encode(errors="replace")) % columns for cue in cues}
            indices += found
            values += [length / max(1, len(found)) ** 0.5] * len(found)
        starts.append(len(indices))
    return sparse.csr_array(
        (np.array(values, np.float32), np.array(indices, np.int32), starts), (len(starts) - 1, columns)
    )
