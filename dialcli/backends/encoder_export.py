"""Exports a sentence-transformers model, or a plain BERT, to ONNX with its pooling inside."""

import json
import sys
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer

MAX_TOKENS = 256


class _Pooled(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        pooled = self.model({"input_ids": input_ids, "attention_mask": attention_mask})["sentence_embedding"]
        return torch.nn.functional.normalize(pooled, dim=-1)


def export(name: str, folder: Path) -> None:
    """Write `fp32.onnx`, `int8.onnx`, `tokenizer.json` and `encoder.json` into a new folder."""
    folder.mkdir()
    try:
        model = SentenceTransformer(
            name, device="cpu", model_kwargs={"dtype": torch.float32, "attn_implementation": "eager"}
        ).eval()
    except (OSError, ValueError) as error:
        sys.exit(str(error).splitlines()[0])
    max_tokens = min(model.max_seq_length, MAX_TOKENS)
    sample = model.tokenizer(["A first sample to trace with.", "Another."], padding=True, return_tensors="pt")
    inputs = sample["input_ids"], sample["attention_mask"]
    shape = {0: torch.export.Dim("batch"), 1: torch.export.Dim("tokens", max=max_tokens)}
    pooled = _Pooled(model).eval()
    program = torch.onnx.export(pooled, inputs, dynamic_shapes=(shape, shape), dynamo=True, verbose=False)
    assert program is not None
    program.save(folder / "fp32.onnx")
    graph = onnx.load(folder / "fp32.onnx")
    # The quantiser infers shapes anew, and trips over the exporter's.
    del graph.graph.value_info[:]
    quantize_dynamic(
        graph, folder / "int8.onnx", ["MatMul"], per_channel=True, weight_type=QuantType.QInt8, reduce_range=True
    )
    model.tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    facts = {"max_tokens": max_tokens, "pad_id": model.tokenizer.pad_token_id, "width": pooled(*inputs).shape[1]}
    (folder / "encoder.json").write_text(json.dumps(facts | {"name": name}))


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
