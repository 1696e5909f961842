"""Embeddings on demand, through the workspace's cache."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dialcli import progress
from dialcli.backends.encoder import Encoder
from dialcli.data import memmap
from dialcli.workspace.caches import EmbeddingStore

_ROUNDING = 0.01


@dataclass(frozen=True)
class Vectors:
    """Vectors are a table of embeddings that is looked up by text."""

    rows: dict[str, int]
    table: np.ndarray

    def of(self, texts: Iterable[str]) -> np.ndarray:
        """Return the [text, dimension] embeddings, in single precision, of texts that are in the table."""
        return self.table[[self.rows[text] for text in texts]].astype(np.float32)


class Embedder:
    """An embedder encodes the texts that its store lacks. With no store, nothing about the texts is kept."""

    def __init__(self, encoder: Encoder, store: EmbeddingStore | None = None) -> None:
        self.encoder = encoder
        self._store = store

    def embed(self, texts: Iterable[str]) -> Vectors:
        """Return a unit vector for each text, and zeros for an empty one."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        # Half precision, as stored, so that a warm cache gives the very numbers that a cold one does.
        vectors = memmap.zeros((len(rows), self.encoder.width), np.float16)
        missing = []
        for text in filter(None, rows):
            stored = self._store.get(self._key(text)) if self._store else None
            if stored is not None and _is_whole(stored, self.encoder.width):
                vectors[rows[text]] = stored
            else:
                missing.append(text)
        with progress.track(f"Encoding {len(missing):,} texts", sum(map(len, missing))) as advance:
            for positions, batch in self.encoder.batches(missing):
                done = [missing[position] for position in positions]
                vectors[[rows[text] for text in done]] = batch
                if self._store:
                    self._store.put(zip(map(self._key, done), batch, strict=True))
                advance(sum(map(len, done)))
        return Vectors(rows, vectors)

    def using(self, encoder: str) -> "Embedder":
        """Return an embedder with the encoder of this name, on the same device and store."""
        return self if encoder == self.encoder.name else Embedder(Encoder(encoder, self.encoder.device), self._store)

    def _key(self, text: str) -> str:
        return hashlib.blake2b(f"{self.encoder.key}{text}".encode(), digest_size=16).hexdigest()


def _is_whole(vector: np.ndarray, width: int) -> bool:
    """A damaged one is seldom still a unit vector."""
    wide = vector.astype(np.float32)
    return len(wide) == width and bool(abs(wide @ wide - 1) < _ROUNDING)
