"""llama.cpp in process. A prompt is evaluated once, and all its replies are decoded together."""

import logging
import operator
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

import llama_cpp
from scipy.special import softmax

from dialcli.backends import catalog, device
from dialcli.backends.llama_vocabulary import Vocabulary
from dialcli.backends.llm import Message, Sample, Sampling
from dialcli.errors import DialError

_REPLIES_AT_ONCE = 8
_REPLY_TOKENS = 128
_CONTEXT_TOKENS = 2048
_BATCH = 512
_KEPT_PROMPTS = 2
"""A simulation alternates between two speakers, each with a beginning of its own."""
_SHARED_BY_ANY_TWO = 16

logging.getLogger("llama-cpp-python").setLevel(logging.CRITICAL + 1)
llama_cpp.llama_backend_init()


@cache
def _offloads_to_gpu() -> bool:
    """True only with both a GPU build and a card that it can see."""
    return bool(llama_cpp.llama_supports_gpu_offload())


def choose_device(flag: str | None) -> str:
    return device.choose(flag, has_cuda=_offloads_to_gpu, backend="llama.cpp")


class _Prompt(NamedTuple):
    sequence: int
    length: int
    last: int
    """Held back: each reply feeds this token again, and so gets logits of its own."""


class Llama:
    def __init__(self, model: catalog.Model, device_flag: str | None = None) -> None:
        self.device = choose_device(device_flag)
        path = catalog.pull(model)
        self.name, self.key = model.name, model.key
        self.tokens_evaluated = 0
        # By sequence number, the least recently used first.
        self._prompts: dict[int, list[int]] = {number: [] for number in range(_KEPT_PROMPTS)}
        resources = ExitStack()
        self.close = weakref.finalize(self, resources.close)

        loading = llama_cpp.llama_model_default_params()
        loading.n_gpu_layers = -1 if self.device == "cuda" else 0
        if not (weights := llama_cpp.llama_model_load_from_file(bytes(path), loading)):
            raise DialError(
                f"llama.cpp cannot load {path}: it is no whole GGUF file, or does not fit in memory. "
                f"Fetch it again, or give --llm one of {', '.join(catalog.known())}."
            )
        resources.callback(llama_cpp.llama_model_free, weights)
        self.vocabulary = Vocabulary(weights, model.name)
        self.context_tokens = min(_CONTEXT_TOKENS, llama_cpp.llama_model_n_ctx_train(weights) - _REPLY_TOKENS)
        self.prompt_tokens = min(model.prompt_tokens, self.context_tokens)

        self._context = llama_cpp.llama_init_from_model(weights, self._context_parameters())
        if not self._context:
            raise DialError(f"There is too little memory to run {model.name}. Give --llm a smaller model.")
        resources.callback(llama_cpp.llama_free, self._context)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._batch = llama_cpp.llama_batch_init(_BATCH, 0, 1)
        resources.callback(llama_cpp.llama_batch_free, self._batch)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        return len(self.vocabulary.prompt(messages))

    def complete(
        self,
        messages: Sequence[Message],
        samples: Sequence[Sample],
        sampling: Sampling,
        finished: Callable[[str], bool],
    ) -> list[str]:
        prompt = self._evaluate_prompt(messages)
        replies: list[str] = []
        for start in range(0, len(samples), _REPLIES_AT_ONCE):
            replies += self._decode_together(prompt, samples[start : start + _REPLIES_AT_ONCE], sampling, finished)
        return replies

    def choose(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        prompt = self._evaluate_prompt(messages)
        self._feed([(prompt.last, prompt.length, prompt.sequence, True)])
        logits = llama_cpp.llama_get_logits_ith(self._context, -1)
        return softmax([logits[self.vocabulary.plain(option)[-1]] for option in options]).tolist()

    def _context_parameters(self) -> Any:
        parameters = llama_cpp.llama_context_default_params()
        parameters.n_ctx = _KEPT_PROMPTS * self.context_tokens + _REPLIES_AT_ONCE * _REPLY_TOKENS
        parameters.n_batch = parameters.n_ubatch = _BATCH
        parameters.n_seq_max = _REPLIES_AT_ONCE + _KEPT_PROMPTS
        parameters.kv_unified = True
        parameters.n_threads = parameters.n_threads_batch = device.cores()
        parameters.offload_kqv = parameters.op_offload = self.device == "cuda"
        return parameters

    def _evaluate_prompt(self, messages: Sequence[Message]) -> _Prompt:
        """Evaluate only what differs from a recent prompt."""
        *tokens, last = self.vocabulary.prompt(messages)
        if len(tokens) >= self.context_tokens:
            raise DialError(f"The prompt is longer than the {self.context_tokens} tokens of {self.name}.")
        shared = {number: sum(takewhile(bool, map(operator.eq, old, tokens))) for number, old in self._prompts.items()}
        sequence = max(shared, key=lambda number: max(shared[number], _SHARED_BY_ANY_TWO))
        kept = shared[sequence]
        del self._prompts[sequence]
        self._prompts[sequence] = tokens[:kept]
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, kept, -1)
        entries = [(token, position, sequence, False) for position, token in enumerate(tokens)]
        for start in range(kept, len(tokens), _BATCH):
            self._feed(entries[start : start + _BATCH])
        self._prompts[sequence] = tokens
        return _Prompt(sequence, len(tokens), last)

    def _decode_together(
        self, prompt: _Prompt, samples: Sequence[Sample], sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        sequences = dict(enumerate(samples, start=_KEPT_PROMPTS))
        replies = {number: sample.opener.encode() for number, sample in sequences.items()}
        pending = {number: [prompt.last, *self.vocabulary.plain(sample.opener)] for number, sample in sequences.items()}
        positions = dict.fromkeys(sequences, prompt.length)
        with ExitStack() as cleanup:
            samplers = {number: _sampler(sample.seed, sampling, cleanup) for number, sample in sequences.items()}
            for number in sequences:
                llama_cpp.llama_memory_seq_cp(self._memory, prompt.sequence, number, -1, -1)
                cleanup.callback(llama_cpp.llama_memory_seq_rm, self._memory, number, -1, -1)
            for _ in range(min(sampling.max_tokens, _REPLY_TOKENS - max(map(len, pending.values())))):
                entries, logits_at = [], {}
                for number, tokens in pending.items():
                    for count, token in enumerate(tokens, start=1):
                        entries.append((token, positions[number], number, count == len(tokens)))
                        positions[number] += 1
                    logits_at[number] = len(entries) - 1
                self._feed(entries)
                pending = {}
                for number, index in logits_at.items():
                    token = llama_cpp.llama_sampler_sample(samplers[number], self._context, index)
                    if not self.vocabulary.ends_reply(token):
                        replies[number] += self.vocabulary.piece(token)
                        if not finished(replies[number].decode(errors="ignore")):
                            pending[number] = [token]
                if not pending:
                    break
        return [reply.decode(errors="ignore") for reply in replies.values()]

    def _feed(self, entries: list[tuple[int, int, int, bool]]) -> None:
        batch = self._batch
        batch.n_tokens = len(entries)
        for index, (token, position, sequence, wants_logits) in enumerate(entries):
            batch.token[index], batch.pos[index], batch.logits[index] = token, position, wants_logits
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, sequence
        if status := llama_cpp.llama_decode(self._context, batch):
            raise DialError(f"llama.cpp failed to decode (status {status}). Give --llm a smaller model.")
        self.tokens_evaluated += len(entries)


def _sampler(seed: int, sampling: Sampling, cleanup: ExitStack) -> Any:
    chain = llama_cpp.llama_sampler_chain_init(llama_cpp.llama_sampler_chain_default_params())
    cleanup.callback(llama_cpp.llama_sampler_free, chain)
    for step in (
        llama_cpp.llama_sampler_init_top_k(sampling.top_k),
        llama_cpp.llama_sampler_init_top_p(sampling.top_p, 1),
        llama_cpp.llama_sampler_init_temp(sampling.temperature),
        # llama.cpp takes the highest 32-bit value to mean "at random".
        llama_cpp.llama_sampler_init_dist(seed % 0xFFFFFFFF),
    ):
        llama_cpp.llama_sampler_chain_add(chain, step)
    return chain
