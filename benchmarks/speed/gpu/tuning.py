"""LoRA on the card, against 32 bits and against the estimates that `train` gives."""

import gc
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.speed.gpu import Finding
from benchmarks.speed.gpu.stand_ins import SHAPES, write_checkpoint
from benchmarks.speed.timing import timed
from dialcli.backends import catalog, footprint
from dialcli.backends.lora import LoraModel
from dialcli.methods.finetune.base import Example, FineTuning

_STEPS = 10


def findings() -> Iterator[Finding]:
    for name in SHAPES:
        with TemporaryDirectory() as folder:
            checkpoint = str(write_checkpoint(name, Path(folder)))
            if name == "smollm2-135m":
                yield _against_the_cpu(checkpoint)
            yield _against_the_estimate(catalog.find(name), checkpoint)


def _against_the_cpu(checkpoint: str) -> Finding:
    gradients = []
    for device in ("cpu", "cuda"):
        lora = LoraModel(checkpoint, 16, device, frugal=device == "cuda")
        torch.manual_seed(0)
        for weights in lora.weights:
            weights.data.copy_(torch.randn(weights.shape) / 100)
        lora.nll(range(100, 400), range(500, 540)).sum().backward()
        gradients.append(torch.cat([each.grad.flatten().cpu() for each in lora.weights]).double())
    cosine = float(torch.cosine_similarity(gradients[0], gradients[1], dim=0))
    return Finding("LoRA's gradient in bf16, against the CPU's in fp32", f"cosine {cosine:.4f}", cosine > 0.98)


def _against_the_estimate(model: catalog.Model, checkpoint: str) -> Finding:
    assert model.billions
    gc.collect()
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    method, tokens = FineTuning(), model.usual_prompt(model.billions or 0)
    turns = _STEPS * method.batch
    examples = [Example(list(range(turn, tokens - 1 - turn)), list(range(500, 540)), 1) for turn in range(turns)]
    lora = LoraModel(checkpoint, method.rank, "cuda", frugal=True)
    lora.nll(examples[0].prompt, examples[0].reply).sum().backward()
    seconds, losses = timed(lambda: method.learn(lora, examples, _STEPS, 0, Path(checkpoint) / "tuned" / "adapter"))
    peak, told = torch.cuda.max_memory_reserved() / 1e9, footprint.gigabytes(model.billions, tokens, 16, "cuda")
    told_seconds = 60 * footprint.minutes(model.billions, turns, tokens, "cuda")
    result = (
        f"{peak:.1f} GB (estimated {told:.1f}), {seconds / turns:.2f} s a turn (estimated {told_seconds / turns:.2f})"
    )
    return Finding(f"LoRA in the shape of `{model.name}`", result, peak <= told and bool(losses[-1] < losses[0]))
