"""llama.cpp on the card: against the CPU, with an adapter, and with two large models where only one fits."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import torch

from benchmarks.speed.gpu import Finding
from benchmarks.speed.gpu.stand_ins import write_checkpoint
from benchmarks.speed.timing import timed
from dialcli.backends import catalog, llama_loading
from dialcli.backends.gguf_convert import convert
from dialcli.backends.llama import Llama
from dialcli.backends.llm import Message, Request, Sample, Sampling
from dialcli.backends.lora import LoraModel
from dialcli.demo import FICTIONAL_ARGUMENTS

_TEXT = FICTIONAL_ARGUMENTS.read_text(encoding="utf-8")
_ASKED = [Message("user", _TEXT[:1500])]
_REPLIES = [_TEXT[start : start + 60] for start in range(2000, 2480, 60)]
_CARD_BYTES = 12e9


def findings() -> Iterator[Finding]:
    if llama_loading.choose_device("auto") != "cuda":
        yield Finding("llama.cpp", "not run: this build is for the CPU")
        return
    with TemporaryDirectory() as folder:
        yield from _small(Path(folder))
    with TemporaryDirectory() as folder:
        yield from _large(Path(folder))


def _converted(name: str, folder: Path) -> catalog.Model:
    convert(write_checkpoint(name, folder), folder / "model.gguf")
    return catalog.find(str(folder / "model.gguf"))


def _small(folder: Path) -> Iterator[Finding]:
    model = _converted("smollm2-135m", folder)
    lora = LoraModel(str(folder), 16, "cuda", frugal=True)
    for weights in lora.weights:
        weights.data.normal_(0, 0.02)
    lora.adapter().save(folder)
    tuned = msgspec.structs.replace(model, tuning=catalog.Tuning("tuned", folder))
    (cpu, card), (tuned_cpu, tuned_card) = (
        [np.array(Llama(each, device).nll(_ASKED, _REPLIES)) for device in ("cpu", "cuda")] for each in (model, tuned)
    )
    apart, moved = np.abs([cpu - card, tuned_cpu - tuned_card]).max(), np.abs(tuned_card - card).max()
    result = f"a token's loss differs by at most {apart:.3f}; the adapter moves it by {moved:.3f}"
    yield Finding("llama.cpp against the CPU, with and without an adapter", result, apart < min(0.05, moved / 2))


def _large(folder: Path) -> Iterator[Finding]:
    model = _converted("llama-3.1-8b", folder)
    os.link(model.path, folder / "other.gguf")
    ballast = torch.empty(max(0, llama_loading.free_on_card() - int(_CARD_BYTES)), dtype=torch.uint8, device="cuda")
    free, llm = llama_loading.free_on_card(), Llama(model, "cuda")
    _write(llm, 1)
    llm.complete_each([Request(_ASKED, Sample(seed)) for seed in range(16)], Sampling(), lambda _: False)
    taken, size = (free - llama_loading.free_on_card()) / 1e9, model.path.stat().st_size / 1e9
    yield Finding("an 8B model in Q8_0, with 12 GB free", f"takes {size:.1f} GB and {taken - size:.1f} GB of contexts")
    together, alone = (timed(partial(_write, llm, count))[0] for count in (8, 1))
    yield Finding("8 candidates decoded together", f"{together:.2f} s, against {alone:.2f} s for one")
    before, other = llm.nll(_ASKED, _REPLIES), Llama(catalog.find(str(folder / "other.gguf")), "cuda")
    _write(other, 1)
    seconds, after = timed(partial(llm.nll, _ASKED, _REPLIES))
    same = np.allclose(before, after, atol=0.05)
    yield Finding("two such models in turn, with 12 GB free", f"a change of model takes {seconds:.1f} s", same)
    del ballast


def _write(llm: Llama, count: int) -> list[str]:
    return llm.complete(_ASKED, [Sample(seed) for seed in range(count)], Sampling(max_tokens=32), lambda _: False)
