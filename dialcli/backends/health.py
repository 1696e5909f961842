"""Where each backend really runs, told from a real operation."""

import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import msgspec

from dialcli.backends import device
from dialcli.errors import DialError

_REINSTALL = "pip install --force-reinstall --no-cache-dir"
_FOR_CUDA = {
    "torch": f"{_REINSTALL} torch (on Windows, the CUDA build from PyTorch's own site)",
    "onnxruntime": 'pip uninstall -y onnxruntime onnxruntime-gpu; pip install "onnxruntime-gpu[cuda,cudnn]"',
    "llama.cpp": f"CMAKE_ARGS=-DGGML_CUDA=on {_REINSTALL} --no-deps --no-binary llama-cpp-python "
    f"llama-cpp-python=={version('llama-cpp-python')} (it needs the CUDA toolkit's nvcc)",
}
_WIDTH = 64


@dataclass(frozen=True)
class Health:
    """This holds what the check of one backend found: its version and device, or its problem."""

    version: str = ""
    device: str | None = None
    problem: str | None = None
    remedy: str | None = None
    """The command that puts it on the card, if there is one that it does not use."""
    free_gigabytes: float | None = None
    """On llama.cpp's GPU."""


def check_backends(flag: str | None) -> dict[str, Health]:
    """Run a small operation in torch, ONNX Runtime and llama.cpp, and return the health of each by name."""
    wanted = device.wanted(flag)
    with ThreadPoolExecutor() as pool:
        found = dict(zip(_CHECKS, pool.map(lambda name: _apart(name, wanted), _CHECKS), strict=True))
    if wanted == "cpu" or not shutil.which("nvidia-smi"):
        return found
    return {
        name: each if each.device == "cuda" else replace(each, remedy=_FOR_CUDA[name]) for name, each in found.items()
    }


def _apart(name: str, wanted: str) -> Health:
    """In a process of its own: a build for another card or processor aborts at its first operation."""
    done = subprocess.run([sys.executable, "-P", "-m", __name__, name, wanted], capture_output=True, text=True)
    if done.returncode:
        cause = (done.stderr.strip().splitlines() or [f"it ended with status {done.returncode}"])[-1]
        return Health(problem=f"{cause}. Install it again.")
    return msgspec.json.decode(done.stdout.splitlines()[-1], type=Health)


def _torch(wanted: str) -> Health:
    import torch

    matrix = torch.eye(2, device=device.torch_device(wanted))
    product = matrix @ matrix
    assert product.trace().item() == 2, "a matrix product came out wrong"
    return Health(str(torch.__version__), product.device.type)


def _onnxruntime(wanted: str) -> Health:
    import numpy as np
    import onnxruntime

    from dialcli.backends import onnx_model

    session = onnx_model.probe_session(where := onnx_model.choose_device(wanted))
    assert session.run(None, {"x": np.eye(2, dtype=np.float32)})[0].trace() == 2, "a matrix product came out wrong"
    return Health(onnxruntime.__version__, where)


def _llama(wanted: str) -> Health:
    import llama_cpp

    from dialcli.backends.llama_loading import LlamaWeights, choose_device, free_gigabytes

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        weights = LlamaWeights(_one_layer(Path(folder) / "probe.gguf"), where := choose_device(wanted))
        parameters = llama_cpp.llama_context_default_params()
        parameters.offload_kqv = parameters.op_offload = where != "cpu"
        context = llama_cpp.llama_init_from_model(weights.pointer, parameters)
        tokens = (llama_cpp.llama_token * 1)(0)
        assert context and not llama_cpp.llama_decode(context, llama_cpp.llama_batch_get_one(tokens, 1)), "no decoding"
        assert llama_cpp.llama_get_logits_ith(context, -1)[0] > 0, "a token was decoded wrongly"
        llama_cpp.llama_free(context)
    return Health(llama_cpp.__version__, where, free_gigabytes=round(free_gigabytes(where), 1) or None)


def _one_layer(path: Path) -> Path:
    """A Llama whose every weight is 0.1."""
    import gguf
    import numpy as np

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("none")
    for add in (writer.add_vocab_size, writer.add_context_length, writer.add_embedding_length):
        add(_WIDTH)
    writer.add_feed_forward_length(_WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    layer = ["attn_norm", "attn_q", "attn_k", "attn_v", "attn_output", "ffn_norm", "ffn_gate", "ffn_up", "ffn_down"]
    for name in ["token_embd", "output_norm", *(f"blk.0.{part}" for part in layer)]:
        writer.add_tensor(f"{name}.weight", np.full([_WIDTH] * (1 if "norm" in name else 2), 0.1, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


_CHECKS = {"torch": _torch, "onnxruntime": _onnxruntime, "llama.cpp": _llama}

if __name__ == "__main__":
    try:
        health = _CHECKS[sys.argv[1]](sys.argv[2])
    except DialError as error:
        health = Health(problem=str(error))
    print(msgspec.json.encode(health).decode())
