"""A language model whose writing can be followed, and stopped."""

import itertools
from collections.abc import Callable, Sequence

from dialcli import progress
from dialcli.backends.llm import LanguageModel, Message, Request, Sample, Sampling

_USUAL_SHARE = 0.6
"""Of the tokens that a reply may have."""


class StreamingLlm:
    """This wraps a language model to report progress at each token. A progress callback that raises ends decoding."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.name, self.key, self.at_once = model.name, model.key, model.at_once
        self.prompt_tokens, self.context_tokens = model.prompt_tokens, model.context_tokens
        self.count_tokens, self.choose, self.nll = model.count_tokens, model.choose, model.nll

    @property
    def untuned(self) -> LanguageModel:
        """Return the wrapped model without its adapter, which reports no progress."""
        return self._model.untuned

    def complete_each(
        self, requests: Sequence[Request], sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        """Return one reply for each request, and report progress at each token."""
        return self._model.complete_each(requests, sampling, _watching("Writing", len(requests), sampling, finished))

    def complete(
        self,
        messages: Sequence[Message],
        samples: Sequence[Sample],
        sampling: Sampling,
        finished: Callable[[str], bool],
    ) -> list[str]:
        """Return one reply to the messages for each sample, and report progress at each token."""
        label = f"Drafting {len(samples)} questions" if len(samples) > 1 else "Drafting"
        return self._model.complete(messages, samples, sampling, _watching(label, len(samples), sampling, finished))


def _watching(label: str, replies: int, sampling: Sampling, finished: Callable[[str], bool]) -> Callable[[str], bool]:
    """Report once for each token, under the label that `finished` sets if it sets one."""
    tokens = itertools.count(1)

    def watch(text: str) -> bool:
        labels = [label]
        with progress.shown_by(lambda said, _: labels.append(said)):
            is_finished = finished(text)
        progress.doing(labels[-1], next(tokens) / (_USUAL_SHARE * replies * sampling.max_tokens))
        return is_finished

    progress.doing(label)
    return watch
