"""The sentence encoder."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from dialcli.backends.onnx_model import OnnxModel, exported, facts_of

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_TEXTS_SORTED_TOGETHER = 4096


def encoder_checksum(name: str) -> str:
    """Return what tells an encoder's weights from others that may come to lie under its name.

    The encoder is exported first, if it has not been.
    """
    return str(facts_of(exported("encoder", name))["checksum"])


class Encoder(OnnxModel):
    """A sentence encoder turns texts into unit vectors."""

    def __init__(self, name: str = DEFAULT_ENCODER, device_flag: str | None = None) -> None:
        super().__init__("encoder", name, device_flag)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield positions in `texts` with their vectors. A text's vector does not depend on the other texts."""
        for start in range(0, len(texts), _TEXTS_SORTED_TOGETHER):
            chunk = list(texts[start : start + _TEXTS_SORTED_TOGETHER])
            tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(chunk)]
            by_length, groups = defaultdict[int, list[int]](list), list[list[int]]()
            for row, its in enumerate(tokens):
                by_length[self._padded(len(its))].append(row)
            for length, rows in sorted(by_length.items(), reverse=True):
                count = self._rows_a_batch(length)
                groups += [rows[first : first + count] for first in range(0, len(rows), count)]
            vectors = self._run_each([[tokens[row] for row in rows] for rows in groups])
            yield from zip(([start + row for row in rows] for rows in groups), vectors, strict=True)
