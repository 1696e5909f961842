"""Models in llama.cpp's memory. On a GPU, those used longest ago make way for one that would not fit beside them."""

import ctypes
import logging
import math
import time
import weakref
from collections.abc import MutableMapping
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import llama_cpp
import psutil

from dialcli import progress
from dialcli.backends import catalog, device, llama_batch
from dialcli.backends.llama_context import Context
from dialcli.backends.llama_vocabulary import Vocabulary
from dialcli.errors import DialError

REPLIES_AT_ONCE = 8
KEPT_PROMPTS = 2
"""A simulation alternates between two speakers, each with a beginning of its own."""
_FEWEST_CELLS = 1024
_LEAST_CONTEXT_GIGABYTES = 0.5
_CARDS = 1, 2
"""GGML_BACKEND_DEVICE_TYPE_GPU, and _IGPU for one that shares the system's memory."""

logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
llama_cpp.llama_backend_init()


_GGML = llama_cpp.llama_cpp._lib
"""llama-cpp-python does not wrap ggml's functions for devices."""
_GGML.ggml_backend_dev_by_type.restype = _GGML.ggml_backend_dev_backend_reg.restype = ctypes.c_void_p
_GGML.ggml_backend_reg_name.restype = ctypes.c_char_p


def _card() -> ctypes.c_void_p | None:
    """There is one only with both a GPU build and a card that it can see."""
    return next(map(ctypes.c_void_p, filter(None, map(_GGML.ggml_backend_dev_by_type, _CARDS))), None)


@cache
def _gpu() -> str | None:
    """Its kind, such as `cuda`, `metal` or `vulkan`."""
    if not (card := _card()):
        return None
    name = _GGML.ggml_backend_reg_name(ctypes.c_void_p(_GGML.ggml_backend_dev_backend_reg(card))).decode().lower()
    return "metal" if name == "mtl" else str(name)


def choose_device(flag: str | None) -> str:
    """Return `cpu`, or the kind of GPU that llama.cpp will use, such as `cuda` or `metal`."""
    return device.choose(flag, gpu=_gpu, backend="llama.cpp")


def free_on_card() -> int:
    """Return the bytes that llama.cpp finds free on its GPU. There must be one."""
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    _GGML.ggml_backend_dev_memory(_card(), ctypes.byref(free), ctypes.byref(total))
    return free.value


def free_gigabytes(where: str) -> float:
    """Return the free memory on the GPU, or 0 for `cpu`.

    A Mac's GPU counts the system's memory as free whatever other programs hold of it, so what the system has available
    is the limit there.
    """
    if where == "cpu":
        return 0
    return min(free_on_card(), psutil.virtual_memory().available if where == "metal" else math.inf) / 1e9


def device_for(model: catalog.Model, flag: str | None) -> str:
    """Return where the model will run. Under `auto`, one that the GPU has no room for runs on the CPU.

    If our other models are on the GPU, it is chosen anyway, since they would make way.
    """
    where = choose_device(flag)
    if where == "cpu" or device.wanted(flag) != "auto" or any(each.device == where for each in _LOADED.values()):
        return where
    if model.size / 1e9 + _LEAST_CONTEXT_GIGABYTES <= free_gigabytes(where):
        return where
    progress.note(
        f"{model.label} does not fit in the GPU's {free_gigabytes(where):.1f} GB of free memory. It runs on the CPU."
    )
    return "cpu"


class LlamaWeights:
    """This holds a GGUF file's weights, all on the CPU or all on the GPU. Dropping it frees them."""

    def __init__(self, path: Path, where: str) -> None:
        loading = llama_cpp.llama_model_default_params()
        loading.n_gpu_layers = 0 if where == "cpu" else -1
        self.pointer = llama_cpp.llama_model_load_from_file(bytes(path), loading)
        if not self.pointer:
            raise DialError(
                f"llama.cpp cannot load {path}: it is no whole GGUF file, or does not fit in memory. "
                f"Fetch it again, or give --llm one of {', '.join(catalog.known())}."
            )
        weakref.finalize(self, llama_cpp.llama_model_free, self.pointer)
        # Their memory cannot be cut back to a shared beginning.
        if llama_cpp.llama_model_is_recurrent(self.pointer) or llama_cpp.llama_model_is_hybrid(self.pointer):
            raise DialError(f"{path} is a recurrent or hybrid model. Run it in llama-server, and give --llm that URL.")


class Loaded:
    """A loaded model holds its weights, adapter and contexts. Dropping it frees them."""

    def __init__(self, model: catalog.Model, where: str) -> None:
        place, self.device = (model.untuned.key, where), where
        _WEIGHTS[place] = self.weights = _WEIGHTS.get(place) or LlamaWeights(model.path, where)
        self._resources = ExitStack()
        weakref.finalize(self, _free, self._resources, self.weights)
        pointer = self.weights.pointer
        self.vocabulary = Vocabulary(pointer, model.name, self.weights)
        self.billions: float = llama_cpp.llama_model_n_params(pointer) / 1e9
        self.window: int = llama_cpp.llama_model_n_ctx_train(pointer)
        """The most tokens that a prompt and its reply may have together."""
        self._adapter = self._load_adapter(model.name, model.tuning) if model.tuning else None
        self._for_context, self._for_batches = (self._resources.enter_context(ExitStack()) for _ in range(2))
        self.contexts = list[Context]()
        self._batch_decoder: llama_batch.BatchDecoder | None = None
        self._room, self.last_used = (0, 0), 0.0
        self.prompts: dict[int, list[int]] = {}
        """By sequence number, the least recently used first."""
        self.make_room(min(2 * model.usual_prompt(self.billions), self.window), 0)

    def make_room(self, prompt: int, replies: int) -> None:
        """Make the KV cache large enough for a prompt, and for the tokens of the replies that are decoded together.

        A KV cache for the whole window would take many gigabytes, so it is opened anew, empty, when more is needed.
        """
        if prompt > self._room[0] or replies > self._room[1]:
            room = max(_rounded(prompt), self._room[0]), max(_rounded(replies), self._room[1])
            self._room = 0, 0
            self.context = self._open(
                self._for_context, KEPT_PROMPTS * room[0] + room[1], REPLIES_AT_ONCE + KEPT_PROMPTS
            )
            self._room, self.prompts = room, {number: [] for number in range(KEPT_PROMPTS)}

    def batch_decoder(self, longest: int) -> llama_batch.BatchDecoder:
        """Return a batch decoder with room for a conversation of `longest` tokens.

        Its memory is taken only when it is first needed.
        """
        if self._batch_decoder is None or longest > self._batch_decoder.cells:
            self._batch_decoder, cells = None, llama_batch.CELLS if longest <= llama_batch.CELLS else _rounded(longest)
            self._batch_decoder = llama_batch.BatchDecoder(
                self._open(self._for_batches, cells, llama_batch.SEQUENCES), cells
            )
        return self._batch_decoder

    def _load_adapter(self, base: str, tuning: catalog.Tuning) -> Any:
        adapter = llama_cpp.llama_adapter_lora_init(self.weights.pointer, bytes(tuning.folder / catalog.ADAPTER))
        if not adapter:
            raise DialError(
                f"The adapter of {tuning.name} is damaged, or {base} is no longer the model that it was "
                "tuned from. Restore the one or the other, or train again."
            )
        self._resources.callback(llama_cpp.llama_adapter_lora_free, adapter)
        return adapter

    def _open(self, resources: ExitStack, cells: int, sequences: int) -> Context:
        """Open a context in place of the one that `resources` holds."""
        resources.close()
        shape = {"n_ctx": cells, "n_seq_max": sequences}
        self.contexts.append(Context(self.weights.pointer, self.vocabulary, self.device, resources, **shape))
        if self._adapter:
            self.contexts[-1].adapt(self._adapter)
        return self.contexts[-1]


_WEIGHTS: MutableMapping[tuple[str, str], LlamaWeights] = weakref.WeakValueDictionary()
"""All tunings of a model share its weights."""
_LOADED: MutableMapping[object, Loaded] = weakref.WeakKeyDictionary()
"""By its user."""


def loaded_for(user: object, model: catalog.Model, where: str) -> Loaded:
    """Return the model that `user` holds, and load it if need be.

    It stays loaded for as long as its user lives, or until it must make way.
    """
    if not (loaded := _LOADED.get(user)):
        if where != "cpu":
            # Held, so that making way does not drop the very weights that are wanted.
            shared = _WEIGHTS.get((model.untuned.key, where))
            make_way(1e9 * catalog.CONTEXT_GIGABYTES + (0 if shared else model.size))
        loaded = _LOADED[user] = Loaded(model, where)
    loaded.last_used = time.monotonic()
    return loaded


def make_way(size: float) -> None:
    """Unload models from the card until this many bytes are free. Each comes back when it is next used."""
    for user in sorted(_LOADED, key=lambda user: _LOADED[user].last_used):
        if _LOADED[user].device != "cpu" and free_on_card() < size:
            del _LOADED[user]


def _rounded(tokens: int) -> int:
    """Round up to a power of two, so that a context is seldom opened anew."""
    return max(_FEWEST_CELLS, 1 << (tokens - 1).bit_length())


def _free(resources: ExitStack, weights: LlamaWeights) -> None:
    """Takes the weights so that they outlive what was made from them."""
    resources.close()
