"""llama.cpp in process. A prompt is evaluated once, and all its replies are decoded together."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from difflib import SequenceMatcher
from functools import cached_property
from statistics import fmean

import numpy as np
from scipy.special import softmax

from dialcli.backends import catalog, llama_loading, pulling
from dialcli.backends.llama_context import Draft, Token, shared_beginning
from dialcli.backends.llama_loading import KEPT_PROMPTS, REPLIES_AT_ONCE, Loaded, choose_device, device_for
from dialcli.backends.llama_vocabulary import Vocabulary
from dialcli.backends.llm import Message, Request, Sample, Sampling, among_options, longest_prompt
from dialcli.errors import DialError

_SHARED_BY_ANY_TWO = 16
_WORTH_SHIFTING = 24


class Llama:
    """This language model runs a GGUF file in this process, through llama.cpp."""

    at_once = 1

    def __init__(self, model: catalog.Model, device_flag: str | None = None, *, shifts_cache: bool = False) -> None:
        """Load the model, after fetching it if it is not here.

        With `shifts_cache`, a KV-cache shift keeps the turns that stay in view when older ones leave it. Its replies
        then depend a little on its earlier prompts: this is for chat, never for what is measured.
        """
        self._shifts_cache = shifts_cache
        # A device that cannot be had is refused before the download.
        choose_device(device_flag)
        pulling.pull(model)
        self._device_flag, self.device = device_flag, device_for(model, device_flag)
        self.name, self.key, self._model = model.label, model.key, model
        self.billions, self.context_tokens = self._loaded.billions, longest_prompt(self._loaded.window)
        self.prompt_tokens = min(model.usual_prompt(self.billions), self.context_tokens)

    @property
    def untuned(self) -> "Llama":
        """Return the model without its adapter. The two share their weights on one device."""
        return self._base if self._model.tuning else self

    @property
    def vocabulary(self) -> Vocabulary:
        """Return the GGUF file's own tokenizer and chat template."""
        return self._loaded.vocabulary

    @property
    def tokens_evaluated(self) -> int:
        """Return how many tokens have been fed to the model since it was last loaded."""
        return sum(context.tokens_evaluated for context in self._loaded.contexts)

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """Count the prompt's tokens exactly, with those of the chat template."""
        return len(self.vocabulary.prompt(messages))

    def complete(
        self,
        messages: Sequence[Message],
        samples: Sequence[Sample],
        sampling: Sampling,
        finished: Callable[[str], bool],
    ) -> list[str]:
        """Return one reply for each sample, opener included. The prompt is evaluated once for all of them."""
        opener = max((len(self.vocabulary.plain(each.opener)) for each in samples), default=0)
        room = min(len(samples), REPLIES_AT_ONCE) * (1 + opener + sampling.max_tokens)
        source, prompt = self._evaluate_prompt(messages, room)
        replies: list[str] = []
        for start in range(0, len(samples), REPLIES_AT_ONCE):
            together = samples[start : start + REPLIES_AT_ONCE]
            drafts = [Draft(each, prompt + self.vocabulary.plain(each.opener), len(prompt) - 1) for each in together]
            steps = min(sampling.max_tokens, self._loaded.window - max(len(each.tokens) for each in drafts))
            with self._branches(source, len(drafts)) as sequences:
                replies += self._loaded.context.write(
                    dict(zip(sequences, drafts, strict=True)), steps, sampling, finished
                )
        return replies

    def complete_each(
        self, requests: Sequence[Request], sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        """Return one reply for each request, opener included, decoding several conversations in a batch."""
        if len(requests) == 1:
            return self.complete(requests[0].messages, [requests[0].sample], sampling, finished)
        prompts = [(self._prompt(messages) + self.vocabulary.plain(each.opener), each) for messages, each in requests]
        longest = max((len(tokens) for tokens, _ in prompts), default=0) + sampling.max_tokens
        return self._loaded.batch_decoder(longest).complete(prompts, sampling, finished)

    def choose(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        """Return the probability that the reply begins with each option, given that it begins with one."""
        source, prompt = self._evaluate_prompt(messages)
        # SentencePiece spells a digit as a space and then the digit.
        *before, _ = self.vocabulary.plain(options[0])
        fed = enumerate([prompt[-1], *before], start=len(prompt) - 1)
        self._loaded.context.feed([Token(token, position, source, True) for position, token in fed])
        probabilities = softmax(self._loaded.context.logits(-1).astype(float))
        return among_options(probabilities[[self.vocabulary.plain(each)[-1] for each in options]].tolist())

    def nll(self, messages: Sequence[Message], replies: Sequence[str]) -> list[float]:
        """Return the mean negative log-likelihood of each reply's tokens, as far as they fit in the window."""
        most = self._loaded.window - self.count_tokens(messages)
        tokenised, found = [self.vocabulary.plain(reply)[:most] for reply in replies], list[float]()
        source, prompt = self._evaluate_prompt(messages, sum(sorted(map(len, tokenised))[-REPLIES_AT_ONCE:]))
        for start in range(0, len(tokenised), REPLIES_AT_ONCE):
            together = tokenised[start : start + REPLIES_AT_ONCE]
            with self._branches(source, len(together)) as sequences:
                fed = [
                    Token(token, position, sequence, True)
                    for sequence, reply in zip(sequences, together, strict=True)
                    for position, token in enumerate([prompt[-1], *reply[:-1]], start=len(prompt) - 1)
                ]
                rows = self._loaded.context.logits_after_each(fed)
                found += [fmean(_nll(next(rows), token) for token in reply) for reply in together]
        return found

    @property
    def _loaded(self) -> Loaded:
        return llama_loading.loaded_for(self, self._model, self.device)

    @cached_property
    def _base(self) -> "Llama":
        return Llama(self._model.untuned, self._device_flag)

    def _prompt(self, messages: Sequence[Message]) -> list[int]:
        if len(tokens := self.vocabulary.prompt(messages)) > self.context_tokens:
            raise DialError(f"The prompt is longer than the {self.context_tokens} tokens of {self.name}.")
        return tokens

    def _evaluate_prompt(self, messages: Sequence[Message], room: int = 2) -> tuple[int, list[int]]:
        """Its sequence and its tokens, with `room` for replies. Only what differs from a recent prompt is evaluated.

        The last token is held back: each reply feeds it again, and so gets logits of its own.
        """
        *tokens, last = self._prompt(messages)
        self._loaded.make_room(len(tokens) + 1, room)
        shared = {number: shared_beginning(old, tokens) for number, old in self._loaded.prompts.items()}
        sequence = max(shared, key=lambda number: max(shared[number], _SHARED_BY_ANY_TWO))
        kept, old, context = shared[sequence], self._loaded.prompts.pop(sequence), self._loaded.context
        self._loaded.prompts[sequence] = tokens[:kept]
        if self._shifts_cache and context.can_shift and kept > _SHARED_BY_ANY_TWO:
            match = SequenceMatcher(None, old, tokens, autojunk=False).find_longest_match(kept, len(old), kept)
            if match.size >= _WORTH_SHIFTING:
                context.shift_cache(sequence, KEPT_PROMPTS, tokens, kept, match)
                kept = match.b + match.size
        context.forget(sequence, kept)
        context.extend(sequence, tokens, kept)
        self._loaded.prompts[sequence] = tokens
        return sequence, [*tokens, last]

    @contextmanager
    def _branches(self, source: int, count: int) -> Iterator[range]:
        """Sequences that go on from a prompt."""
        sequences = range(KEPT_PROMPTS, KEPT_PROMPTS + count)
        try:
            for number in sequences:
                self._loaded.context.share(source, number)
            yield sequences
        finally:
            for number in sequences:
                self._loaded.context.forget(number)


def _nll(logits: np.ndarray, token: int) -> float:
    shifted = logits - logits.max()
    return float(np.log(np.exp(shifted).sum()) - shifted[token])
