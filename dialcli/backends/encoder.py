"""The sentence encoder."""

from collections.abc import Iterator, Sequence

import numpy as np

from dialcli.backends.onnx_model import OnnxModel

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_TOKENS_A_BATCH = {"cpu": 512, "cuda": 32768}
_TEXTS_SORTED_TOGETHER = 4096


class Encoder(OnnxModel):
    """Texts to unit vectors."""

    def __init__(self, name: str = DEFAULT_ENCODER, device_flag: str | None = None) -> None:
        super().__init__("encoder", name, device_flag)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield positions in `texts` with their vectors. Texts of like length go together, to spare padding."""
        for start in range(0, len(texts), _TEXTS_SORTED_TOGETHER):
            chunk = list(texts[start : start + _TEXTS_SORTED_TOGETHER])
            tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(chunk)]
            order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
            groups = []
            while order:
                count = max(1, _TOKENS_A_BATCH[self.device] // max(1, len(tokens[order[0]])))
                groups.append(order[:count])
                order = order[count:]
            vectors = self._run_each([[tokens[row] for row in rows] for rows in groups])
            yield from zip(([start + row for row in rows] for rows in groups), vectors, strict=True)
