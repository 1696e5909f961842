"""A llama.cpp context: its memory of sequences, and tokens fed to it and drawn from it."""

import ctypes
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from difflib import Match
from itertools import takewhile
from typing import Any, NamedTuple

import llama_cpp
import numpy as np

from dialcli.backends import device
from dialcli.backends.llama_vocabulary import Vocabulary
from dialcli.backends.llm import Sample, Sampling
from dialcli.errors import DialError

BATCH = 512


class Token(NamedTuple):
    """This is one entry of a batch: a token, its position in a sequence, and whether its logits are wanted."""

    id: int
    position: int
    sequence: int
    wants_logits: bool = False


@dataclass
class Draft:
    """A draft is a reply being written. Its sequence holds the first `fed` of its tokens."""

    sample: Sample
    tokens: list[int]
    fed: int


class Context:
    """A context holds the KV cache of numbered sequences, evaluates their tokens, and samples their replies."""

    def __init__(self, weights: Any, vocabulary: Vocabulary, where: str, resources: ExitStack, **shape: int) -> None:
        """Open a context with llama.cpp's own parameters in `shape`. Closing `resources` frees it."""
        parameters = llama_cpp.llama_context_default_params()
        parameters.n_batch = parameters.n_ubatch = BATCH
        parameters.kv_unified = True
        parameters.n_threads = parameters.n_threads_batch = device.cores()
        parameters.offload_kqv = parameters.op_offload = where != "cpu"
        for name, value in shape.items():
            setattr(parameters, name, value)
        self._context = llama_cpp.llama_init_from_model(weights, parameters)
        if not self._context:
            raise DialError("There is too little memory to run the language model. Give --llm a smaller one.")
        resources.callback(llama_cpp.llama_free, self._context)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, 1)
        resources.callback(llama_cpp.llama_batch_free, self._batch)
        self._vocabulary = vocabulary
        self.tokens_evaluated = 0

    def adapt(self, adapter: Any) -> None:
        """Apply a loaded LoRA adapter, at a scale of 1."""
        adapters = (llama_cpp.llama_adapter_lora_p_ctypes * 1)(adapter)
        llama_cpp.llama_set_adapters_lora(self._context, adapters, 1, (ctypes.c_float * 1)(1))

    def forget(self, sequence: int, start: int = -1) -> None:
        """Drop a sequence from the KV cache, from position `start` on, or whole by default."""
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, start, -1)

    def share(self, source: int, sequence: int, end: int = -1) -> None:
        """Let `sequence` share the KV cache of `source`, before position `end`, or whole by default."""
        llama_cpp.llama_memory_seq_cp(self._memory, source, sequence, -1, end)

    def shift_cache(self, sequence: int, spare: int, tokens: Sequence[int], kept: int, match: Match) -> None:
        """Make the sequence hold the tokens up to the match's end, by moving what it holds of the match."""
        end = match.a + match.size
        llama_cpp.llama_memory_seq_cp(self._memory, sequence, spare, match.a, end)
        try:
            self.forget(sequence, kept)
            llama_cpp.llama_memory_seq_add(self._memory, spare, match.a, end, match.b - match.a)
            self.extend(sequence, tokens[: match.b], kept)
            self.share(spare, sequence)
        finally:
            self.forget(spare)

    @property
    def can_shift(self) -> bool:
        """Tell whether the model allows a KV-cache shift."""
        return bool(llama_cpp.llama_memory_can_shift(self._memory))

    def extend(self, sequence: int, tokens: Sequence[int], start: int) -> None:
        """Feed the sequence its tokens from `start` on."""
        entries = [Token(token, position, sequence) for position, token in enumerate(tokens)]
        for first in range(start, len(tokens), BATCH):
            self.feed(entries[first : first + BATCH])

    def feed(self, entries: Sequence[Token]) -> None:
        """Evaluate at most `BATCH` entries in one pass, and add them to the KV cache."""
        batch = self._batch
        batch.n_tokens = len(entries)
        for index, (token, position, sequence, wants_logits) in enumerate(entries):
            batch.token[index], batch.pos[index], batch.logits[index] = token, position, wants_logits
            batch.n_seq_id[index], batch.seq_id[index][0] = 1, sequence
        if status := llama_cpp.llama_decode(self._context, batch):
            raise DialError(f"llama.cpp failed to decode (status {status}). Give --llm a smaller model.")
        self.tokens_evaluated += len(entries)

    def logits(self, index: int) -> np.ndarray:
        """Return the logits after that entry of the last feed. They are valid until the next feed."""
        return np.ctypeslib.as_array(llama_cpp.llama_get_logits_ith(self._context, index), (self._vocabulary.size,))

    def logits_after_each(self, entries: Sequence[Token]) -> Iterator[np.ndarray]:
        """Feed any number of entries, and yield the logits after each. A row is valid until the next is taken."""
        for first in range(0, len(entries), BATCH):
            self.feed(batch := entries[first : first + BATCH])
            yield from map(self.logits, range(len(batch)))

    def write(
        self, drafts: Mapping[int, Draft], steps: int, sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        """Sample up to `steps` tokens for each sequence's draft, and return the replies with their openers.

        Each step is one batch for all the drafts.
        """
        replies = {number: draft.sample.opener.encode() for number, draft in drafts.items()}
        with ExitStack() as cleanup:
            samplers = {number: _sampler(draft.sample.seed, sampling, cleanup) for number, draft in drafts.items()}
            for _ in range(steps):
                entries, logits_at = list[Token](), {}
                for number, draft in drafts.items():
                    for position in range(draft.fed, len(draft.tokens)):
                        entries.append(
                            Token(draft.tokens[position], position, number, position + 1 == len(draft.tokens))
                        )
                        logits_at[number] = len(entries) - 1
                if not entries:
                    break
                self.feed(entries)
                for number, index in logits_at.items():
                    draft = drafts[number]
                    draft.fed = len(draft.tokens)
                    token = llama_cpp.llama_sampler_sample(samplers[number], self._context, index)
                    if not self._vocabulary.ends_reply(token):
                        replies[number] += self._vocabulary.piece(token)
                        if not finished(replies[number].decode(errors="ignore")):
                            draft.tokens.append(token)
        return [reply.decode(errors="ignore") for reply in replies.values()]


def shared_beginning(one: Sequence[int], other: Sequence[int]) -> int:
    """Return the length of the longest prefix that the two share."""
    return sum(takewhile(bool, map(operator.eq, one, other)))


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
