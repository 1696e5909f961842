"""A language model whose writing can be followed, and stopped."""

from collections.abc import Callable, Sequence

from dialcli import progress
from dialcli.backends.llm import LanguageModel, Message, Sample, Sampling


class Watched:
    """It reports progress at each token. A listener that raises ends the writing there."""

    def __init__(self, model: LanguageModel) -> None:
        self._model = model
        self.name, self.key = model.name, model.key
        self.prompt_tokens, self.context_tokens = model.prompt_tokens, model.context_tokens
        self.count_tokens, self.choose = model.count_tokens, model.choose

    def complete(
        self,
        messages: Sequence[Message],
        samples: Sequence[Sample],
        sampling: Sampling,
        finished: Callable[[str], bool],
    ) -> list[str]:
        label = f"Drafting {len(samples)} questions" if len(samples) > 1 else "Drafting"
        with progress.track(label, len(samples) * sampling.max_tokens * 0.6) as advance:

            def watch(text: str) -> bool:
                advance(1)
                return finished(text)

            return self._model.complete(messages, samples, sampling, watch)
