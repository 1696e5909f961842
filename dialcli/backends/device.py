"""The choice of device."""

import joblib

from dialcli.errors import DialError, unknown
from dialcli.settings import setting

DEVICES = ("auto", "cpu", "cuda")


def choose(flag: str | None, *, has_cuda: bool, backend: str) -> str:
    """`cuda` or `cpu`. Asking for CUDA and not getting it is an error."""
    wanted = requested(flag)
    if wanted == "cuda" and not has_cuda:
        raise DialError(f"{backend} cannot use CUDA here. See `dialcli doctor`, or use --device cpu.")
    return "cuda" if has_cuda and wanted != "cpu" else "cpu"


def requested(flag: str | None) -> str:
    wanted = setting("device", flag) or "auto"
    if wanted not in DEVICES:
        raise unknown("device", wanted, DEVICES)
    return wanted


def torch_device(flag: str | None) -> str:
    import torch

    return choose(flag, has_cuda=torch.cuda.is_available(), backend="torch")


def cores() -> int:
    """The physical cores that this process may use: a container's limit counts."""
    return int(joblib.cpu_count(only_physical_cores=True))
