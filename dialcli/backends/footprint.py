"""The memory and the time that tuning a model takes, told from its size alone, before anything is downloaded."""

import math
import time

import psutil
import torch

from dialcli.backends import catalog
from dialcli.errors import DialError

# Across the Llama family, both grow with the root of the size.
_LAYERS_TIMES_WIDTH = 47_000
_ADAPTER_WEIGHTS_A_RANK = 0.9e6
_BYTES_AN_ADAPTER_WEIGHT = 28
"""Itself, its gradient, two moments, and copies for checkpoints."""
_LIBRARIES_GIGABYTES = 1.0
_SHARE_OF_PEAK = {"cpu": 0.6, "cuda": 0.3}
_LEAST_SECONDS_A_TURN = {"cpu": 0, "cuda": 0.6}
"""A fast GPU waits for Python to launch its work."""
_PROBE_SIDE = {"cpu": 768, "cuda": 4096}


def gigabytes(billions: float, tokens: int, rank: int, device: str) -> float:
    """Estimate the memory that fine-tuning takes, for sequences of `tokens` and a LoRA adapter of this rank.

    A CPU keeps 32-bit weights and every activation; a GPU keeps 16 bits, and computes activations again.
    """
    a_weight, an_activation = (2, 16) if device == "cuda" else (4, 130)
    grown = _LAYERS_TIMES_WIDTH * tokens * an_activation + _ADAPTER_WEIGHTS_A_RANK * rank * _BYTES_AN_ADAPTER_WEIGHT
    return _LIBRARIES_GIGABYTES + a_weight * billions + grown * math.sqrt(billions) / 1e9


def minutes(billions: float, turns: int, tokens: int, device: str) -> float:
    """Estimate the time that fine-tuning takes on `turns` of `tokens` each, by timing a matrix product on the device.

    Frozen weights need no gradient of their own, so a token costs two passes, and three on a GPU.
    """
    operations = 2e9 * billions * tokens * (3 if device == "cuda" else 2)
    seconds = operations / (_SHARE_OF_PEAK[device] * _operations_a_second(device))
    return turns * max(seconds, _LEAST_SECONDS_A_TURN[device]) / 60


def require_room(name: str, billions: float, tokens: int, rank: int, device: str) -> float:
    """Return the gigabytes that fine-tuning needs. If they are not free, raise, naming the largest model that fits."""
    needed, free = gigabytes(billions, tokens, rank, device), free_gigabytes(device)
    if needed <= free:
        return needed
    fitting = [
        (each.billions, each.name)
        for each in catalog.catalog().values()
        if each.billions and gigabytes(each.billions, each.usual_prompt(each.billions), rank, device) <= free
        if each.billions < billions
    ]
    remedy = f"Give --llm {max(fitting)[1]}, the largest that fits." if fitting else "No smaller model fits either."
    memory = "GPU memory" if device == "cuda" else "memory"
    raise DialError(f"Tuning {name} takes about {needed:.1f} GB of {memory}, and {free:.1f} GB are free. {remedy}")


def free_gigabytes(device: str) -> float:
    """Return the GPU's free memory for `cuda`, and otherwise the system's available memory."""
    return (torch.cuda.mem_get_info()[0] if device == "cuda" else psutil.virtual_memory().available) / 1e9


def _operations_a_second(device: str) -> float:
    side, seconds = _PROBE_SIDE[device], []
    matrix = torch.ones(side, side, device=device, dtype=torch.bfloat16 if device == "cuda" else torch.float32)
    for _ in range(5):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * side**3 / min(seconds)
