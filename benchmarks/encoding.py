"""Our encoder beside `SentenceTransformer.encode`."""

from collections.abc import Sequence

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.timing import in_turns
from dialcli.backends.encoder import DEFAULT_ENCODER, Encoder


def compare(texts: Sequence[str], device: str) -> dict[str, float]:
    ours, plain = (
        Encoder(DEFAULT_ENCODER, device),
        SentenceTransformer(DEFAULT_ENCODER, device=device, model_kwargs={"use_kernels": False}),
    )
    # A text that is too long keeps its end, in both.
    plain.tokenizer.truncation_side = "left"
    vectors = np.zeros((2, len(texts), ours.width), np.float32)

    def encode_plainly() -> None:
        vectors[0] = plain.encode(list(texts), normalize_embeddings=True)

    def encode() -> None:
        for rows, batch in ours.batches(texts):
            vectors[1, rows] = batch

    baseline, tuned = in_turns(encode_plainly, encode)
    cosine = float((vectors[0] * vectors[1]).sum(axis=1).mean())
    return {"ratio": baseline / tuned, "baseline_s": baseline, "tuned_s": tuned, "texts": len(texts), "cosine": cosine}
