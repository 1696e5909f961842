"""What the rest of dialcli asks of a language model."""

import math
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import NamedTuple, Protocol, TypeVar

from dialcli import progress
from dialcli.errors import DialError
from dialcli.files import digest

WAITING = "Waiting for the server"
SECONDS_A_LOOK = 0.2
_REPLY_SHARE = 0.25
_NEGLIGIBLE = 1e-4
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Refused(DialError):
    """A server does not take this request, however often it is sent."""


class CannotScore(DialError):
    """The model gives no negative log-likelihoods."""


@dataclass(frozen=True)
class Message:
    """A message is one part of a chat prompt, from `system`, `user` or `assistant`."""

    role: str
    content: str


@dataclass(frozen=True)
class Sample:
    """A sample asks for one reply, with a seed of its own."""

    seed: int
    opener: str = ""
    """The reply is begun with these words."""

    @classmethod
    def seeded_by(cls, *parts: object, opener: str = "") -> "Sample":
        """Return a sample whose seed comes from a digest of the parts, so that the same parts give the same seed."""
        return cls(int(digest(*parts)[:8], 16), opener)


class Request(NamedTuple):
    """A request pairs a prompt with the one sample to draw for it."""

    messages: Sequence[Message]
    sample: Sample


@dataclass(frozen=True)
class Sampling:
    """These settings say how a reply's tokens are drawn, and how many there may be."""

    max_tokens: int = 64
    temperature: float = 0.8
    top_k: int = 50
    top_p: float = 0.9


class LanguageModel(Protocol):
    """A language model writes and scores replies to chat prompts, in this process or on a server."""

    name: str
    key: str
    prompt_tokens: int
    """The length of prompt that the model writes best from."""
    context_tokens: int
    """The most that a prompt may hold."""
    at_once: int
    """How many threads may use it together."""

    @property
    def untuned(self) -> "LanguageModel":
        """Return the model without its adapter. One fine-tuned to be the agent makes a poor partner or judge."""

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """Return the prompt's length in tokens, which for a server is an estimate."""

    def complete(
        self,
        messages: Sequence[Message],
        samples: Sequence[Sample],
        sampling: Sampling,
        finished: Callable[[str], bool],
    ) -> list[str]:
        """Return one reply for each sample, opener included. A reply ends early once it is `finished`."""

    def complete_each(
        self, requests: Sequence[Request], sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        """Return one reply for each request, as `complete` does, but for prompts that differ, decoded in batches."""

    def nll(self, messages: Sequence[Message], replies: Sequence[str]) -> list[float]:
        """Return the mean negative log-likelihood of each short reply's tokens, or raise `CannotScore`."""

    def choose(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        """Return the probability that the reply begins with each option, given that it begins with one.

        An option is one capital letter or one digit.
        """


def usual_prompt_tokens(billions: float) -> int:
    """Return a prompt length that grows with the model's size: about 1,200 tokens for 3B, and 2,000 for 8B.

    A larger model makes use of a longer prompt.
    """
    return max(400, round(700 * math.sqrt(billions)))


def longest_prompt(window: int) -> int:
    """Return the most tokens that a prompt may hold. A quarter of the context window is kept for the reply."""
    return window - math.ceil(_REPLY_SHARE * window)


def among_options(probabilities: Sequence[float]) -> list[float]:
    """Normalise the options' probabilities, given that the reply begins with one.

    If it hardly could, their ratio is noise, and all count alike.
    """
    total = sum(probabilities)
    return [each / total if total >= _NEGLIGIBLE else 1 / len(probabilities) for each in probabilities]


def folded(messages: Sequence[Message], *, keeps_first: bool) -> list[Message]:
    """Return the messages with each system message merged into the start of the next, or made a user's at the end.

    Many chat templates take a system message only at the start, or not at all. `keeps_first` leaves one there.
    """
    kept = list(messages[: keeps_first and messages[0].role == "system"])
    waiting = list[str]()
    for each in messages[len(kept) :]:
        waiting.append(each.content)
        if each.role != "system":
            kept.append(Message(each.role, "\n\n".join(waiting)))
            waiting = []
    if waiting:
        kept.append(Message("user", "\n\n".join(waiting)))
    return kept


def side_by_side(
    model: LanguageModel, work: Callable[[_Item], _Result], items: Sequence[_Item], *, in_order: bool = True
) -> Iterator[_Result]:
    """Yield the result of `work` for each item, working on as many at once as the model takes."""
    return map(work, items) if model.at_once == 1 else in_threads(model.at_once, work, items, in_order=in_order)


def in_threads(
    count: int, work: Callable[[_Item], _Result], items: Sequence[_Item], *, in_order: bool = True
) -> Iterator[_Result]:
    """Yield the result of `work` for each item, from a pool of at most `count` threads.

    Neither Ctrl-C nor an app's cancelling waits for this pool's threads.
    """
    with ThreadPool(max(1, min(count, len(items)))) as pool:
        results, given = (pool.imap if in_order else pool.imap_unordered)(work, items), 0
        while given < len(items):
            try:
                result = results.next(SECONDS_A_LOOK)
            except multiprocessing.TimeoutError:
                progress.doing(WAITING)
            else:
                given += 1
                yield result
