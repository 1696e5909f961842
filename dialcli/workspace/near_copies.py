"""Dialogues that are nearly the same, found by MinHash sketches of their word triples."""

import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from dialcli.dialogue import Turn

_SKETCH_SIZE = 64
_FEWEST_TRIPLES = 7
"""Fewer can be alike by chance."""
_MOST_COPIES = 8
"""A triple that more dialogues share is a set phrase, or a script's."""
_SHARED, _SHARED_OF_RARE = 0.6, 0.5
_WORD = re.compile(r"\w+")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_Key = TypeVar("_Key", bound=Hashable)


def sketch(turns: Iterable[Turn]) -> bytes:
    """Return the lowest hashes of the word triples, whatever the capitals, punctuation and breaks between turns."""
    text = unicodedata.normalize("NFKC", " ".join(turn.text for turn in turns)).casefold()
    words = np.fromiter(map(zlib.crc32, map(str.encode, _WORD.findall(text))), np.uint64)
    triples = ((words[:-2] * _MULTIPLIER + words[1:-1]) * _MULTIPLIER + words[2:]) * _MULTIPLIER
    return np.unique(triples >> np.uint64(32))[:_SKETCH_SIZE].astype("<u4").tobytes()


def overlap(one: bytes, other: bytes) -> float:
    """Return the share of the smaller sketch that the larger one holds too."""
    first, second = _hashes(one), _hashes(other)
    return len(set(first) & set(second)) / max(1, min(len(first), len(second)))


def linked(sketches: Sequence[tuple[_Key, bytes]]) -> dict[_Key, _Key]:
    """Return, for each key, the earliest one that it is joined to by near copies. A key may have several sketches."""
    order = {key: place for place, key in enumerate(dict.fromkeys(key for key, _ in sketches))}
    leaders = {key: key for key in order}

    def leader(key: _Key) -> _Key:
        while leaders[key] != key:
            leaders[key] = leaders[leaders[key]]
            key = leaders[key]
        return key

    for pair in _near_pairs([its for _, its in sketches]):
        first, second = sorted((leader(sketches[row][0]) for row in pair), key=order.__getitem__)
        leaders[second] = first
    return {key: leader(key) for key in order}


def _near_pairs(sketches: Sequence[bytes]) -> Iterator[tuple[int, int]]:
    firsts, holders = dict[bytes, int](), defaultdict[int, list[int]](list)
    for row, each in enumerate(sketches):
        if len(hashes := _hashes(each)) < _FEWEST_TRIPLES:
            continue
        if (first := firsts.setdefault(each, row)) != row:
            yield first, row
            continue
        for triple in hashes:
            holders[triple].append(row)
    # Scripted interviews are alike throughout, so copies must also share what is particular to them.
    most = min(_MOST_COPIES, max(2, len(firsts) // 2))
    rare = [rows for rows in holders.values() if len(rows) <= most]
    particular = Counter(row for rows in rare for row in rows)
    for (one, other), shared in Counter(pair for rows in rare for pair in combinations(rows, 2)).items():
        fewer, more = sorted((particular[one], particular[other]))
        # One may be a part of the other, but not a mere sentence of it.
        enough = max(_FEWEST_TRIPLES, _SHARED_OF_RARE * fewer, _SHARED_OF_RARE * more / 2)
        if shared >= enough and overlap(sketches[one], sketches[other]) >= _SHARED:
            yield one, other


def _hashes(sketch: bytes) -> list[int]:
    hashes: list[int] = np.frombuffer(sketch, "<u4", len(sketch) // 4).tolist()
    return hashes
