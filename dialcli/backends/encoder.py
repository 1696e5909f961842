"""The sentence encoder, run by ONNX Runtime: fp32 on CUDA, int8 on a CPU."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from dialcli import progress
from dialcli.backends import device
from dialcli.errors import DialError
from dialcli.files import digest, lock_beside, staged
from dialcli.settings import cache_folder

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_EXPORT_VERSION = 1
_TOKENS_A_BATCH = {"cpu": 512, "cuda": 32768}
_TEXTS_SORTED_TOGETHER = 4096
_CUDA = "CUDAExecutionProvider"


class Encoder:
    """Texts to unit vectors. A text that is too long keeps its end."""

    def __init__(self, name: str = DEFAULT_ENCODER, device_flag: str | None = None) -> None:
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self.device = choose_device(device_flag)
        self._folder = _exported(self.name)
        facts = json.loads((self._folder / "encoder.json").read_text())
        self.width: int = facts["width"]
        self._pad_id: int = facts["pad_id"]
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(facts["max_tokens"], direction="left")
        self._tokenizer.encode_special_tokens = True
        self.precision = "fp32" if self.device == "cuda" else "int8"
        self._session = _open(self._folder / f"{self.precision}.onnx", self.device)

    @cached_property
    def key(self) -> str:
        return digest(self._folder.name, self.precision)

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        """Yield positions in `texts` with their vectors. Texts of like length go together, to spare padding."""
        for start in range(0, len(texts), _TEXTS_SORTED_TOGETHER):
            chunk = list(texts[start : start + _TEXTS_SORTED_TOGETHER])
            tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(chunk)]
            order = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
            while order:
                count = max(1, _TOKENS_A_BATCH[self.device] // max(1, len(tokens[order[0]])))
                rows, order = order[:count], order[count:]
                yield [start + row for row in rows], self._run([tokens[row] for row in rows])

    def _run(self, tokens: list[list[int]]) -> np.ndarray:
        ids = np.full((len(tokens), max(1, len(tokens[0]))), self._pad_id, dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, text in enumerate(tokens):
            ids[row, : len(text)] = text
            mask[row, : len(text)] = 1
        return self._session.run(None, {"input_ids": ids, "attention_mask": mask})[0]


def choose_device(flag: str | None) -> str:
    return device.choose(flag, has_cuda=_runs_on_cuda, backend="ONNX Runtime")


@cache
def _runs_on_cuda() -> bool:
    """The GPU build lists CUDA even with no card or libraries, so only an open session tells."""
    if _CUDA not in onnxruntime.get_available_providers() or not shutil.which("nvidia-smi"):
        return False
    import onnx.parser

    onnxruntime.preload_dlls()
    probe = '<ir_version: 8, opset_import: ["" : 17]> probe (float[2] x) => (float[2] y) { y = Relu(x) }'
    return _CUDA in _open(onnx.parser.parse_model(probe).SerializeToString(), "cuda").get_providers()


def _open(model: Path | bytes, where: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    options.intra_op_num_threads = device.cores()
    # Idle threads that spin would starve torch and llama.cpp between calls.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    providers = [_CUDA] * (where == "cuda") + ["CPUExecutionProvider"]
    # ONNX Runtime prints its fallback notice on stdout, where only results may go.
    with redirect_stdout(sys.stderr):
        return onnxruntime.InferenceSession(model, options, providers=providers)


def _exported(name: str) -> Path:
    local_files = sorted((str(path), path.stat().st_mtime) for path in Path(name).glob("*.*"))
    folder = cache_folder() / "encoders" / f"{Path(name).name}-{digest(name, local_files, _EXPORT_VERSION)[:12]}"
    with lock_beside(folder):
        if not folder.exists():
            progress.note(f"Exporting the encoder {name}. This happens once, and takes under a minute.")
            with staged(folder) as building, progress.track("Exporting", None):
                # In a process of its own, which gives the exporter's gigabyte back when it ends.
                command = [sys.executable, "-P", "-m", "dialcli.backends.encoder_export", name, os.fspath(building)]
                done = subprocess.run(command, capture_output=True, text=True)
                if done.returncode:
                    cause = (done.stderr.strip().splitlines() or ["the exporter was killed"])[-1]
                    raise DialError(
                        f"Cannot prepare the encoder '{name}': {cause}\nCheck the name and the network. "
                        "Any sentence-transformers model or BERT serves, by hub name or as a folder."
                    )
    return folder
