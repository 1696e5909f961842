"""ONNX Runtime in fp16, against sentence-transformers on the same card."""

from collections.abc import Iterator

from benchmarks.speed.gpu import Finding
from dialcli.backends import onnx_model


def findings() -> Iterator[Finding]:
    if onnx_model.choose_device("auto") != "cuda":
        yield Finding("ONNX Runtime", "not run: this build is for the CPU")
        return
    from benchmarks.speed.encoding import compare
    from benchmarks.speed.texts import hearings, utterances

    found = compare(utterances(hearings(None, 0)) * 10, "cuda")
    yield Finding("encoding in fp16", f"{found['ratio']:.1f}x; cosine {found['cosine']:.4f}", found["cosine"] > 0.98)
