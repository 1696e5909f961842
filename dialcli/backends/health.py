"""Whether each backend loads, and which device it would take."""

from collections.abc import Callable
from dataclasses import dataclass

from dialcli.backends import device
from dialcli.errors import DialError


@dataclass(frozen=True)
class Health:
    version: str = ""
    device: str | None = None
    problem: str | None = None


def check_backends(flag: str | None) -> dict[str, Health]:
    checks = {"torch": _torch, "onnxruntime": _onnxruntime, "llama.cpp": _llama}
    return {name: _guarded(check, flag) for name, check in checks.items()}


def _guarded(check: Callable[[str | None], Health], flag: str | None) -> Health:
    try:
        return check(flag)
    except DialError as error:
        return Health(problem=str(error))
    except (ImportError, OSError, RuntimeError) as error:
        return Health(problem=f"{error}. Install it again.")


def _torch(flag: str | None) -> Health:
    import torch

    return Health(str(torch.__version__), torch.ones(1, device=device.torch_device(flag)).device.type)


def _onnxruntime(flag: str | None) -> Health:
    import onnxruntime

    from dialcli.backends import onnx_model

    return Health(onnxruntime.__version__, onnx_model.choose_device(flag))


def _llama(flag: str | None) -> Health:
    import llama_cpp

    from dialcli.backends import llama

    return Health(llama_cpp.__version__, llama.choose_device(flag))
