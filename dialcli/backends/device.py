"""The choice of device."""

from collections.abc import Callable
from functools import cache

import joblib

from dialcli.errors import DialError, unknown
from dialcli.settings import setting

DEVICES = ("auto", "cpu", "cuda")


def choose(flag: str | None, *, has_cuda: Callable[[], bool], backend: str) -> str:
    """`cuda` or `cpu`. Asking for CUDA and not getting it is an error."""
    wanted = setting("device", flag) or "auto"
    if wanted not in DEVICES:
        raise unknown("device", wanted, DEVICES)
    if wanted != "cpu" and has_cuda():
        return "cuda"
    if wanted == "cuda":
        raise DialError(f"{backend} cannot use CUDA here. `dialcli doctor` says why; or use --device cpu.")
    return "cpu"


def torch_device(flag: str | None) -> str:
    import torch

    torch.set_num_threads(cores())
    return choose(flag, has_cuda=torch.cuda.is_available, backend="torch")


@cache
def cores() -> int:
    """The physical cores that this process may use: a container's limit counts."""
    return int(joblib.cpu_count(only_physical_cores=True))
