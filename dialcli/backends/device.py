"""The choice of device."""

from collections.abc import Callable
from functools import cache

import joblib

from dialcli.errors import DialError, unknown
from dialcli.settings import setting

DEVICES = ("auto", "cpu", "cuda")


def wanted(flag: str | None) -> str:
    """Return the device that the flag or the settings ask for: `auto`, `cpu` or `cuda`."""
    if (name := setting("device", flag) or "auto") not in DEVICES:
        raise unknown("device", name, DEVICES)
    return name


def choose(flag: str | None, *, gpu: Callable[[], str | None], backend: str) -> str:
    """Return `cpu`, or the kind of GPU that the backend can use. Asking for CUDA and not getting it is an error."""
    found = None if wanted(flag) == "cpu" else gpu()
    if wanted(flag) == "cuda" and found != "cuda":
        raise DialError(f"{backend} cannot use CUDA here. `dialcli doctor` says why; or use --device cpu.")
    return found or "cpu"


def torch_device(flag: str | None) -> str:
    """Return `cpu` or `cuda` for torch, and give torch one thread for each physical core."""
    import torch

    torch.set_num_threads(cores())
    return choose(flag, gpu=lambda: "cuda" if torch.cuda.is_available() else None, backend="torch")


@cache
def cores() -> int:
    """Count the physical cores that this process may use, within any limit that a container sets."""
    return int(joblib.cpu_count(only_physical_cores=True))
