"""A language model on a server: llama-server, vLLM or Ollama."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import Annotated, Any

import msgspec

from dialcli import progress
from dialcli.backends.llm import (
    WAITING,
    CannotScore,
    Message,
    Refused,
    Request,
    Sample,
    Sampling,
    among_options,
    folded,
    longest_prompt,
    side_by_side,
    usual_prompt_tokens,
)
from dialcli.backends.served import Served
from dialcli.errors import DialError

_BYTES_A_TOKEN = 3
"""English has more, so this errs towards a shorter prompt. The protocol cannot count."""
_TOKENS_AROUND_A_MESSAGE = 12
_MOST_ALTERNATIVES = 20
_CHAT = "/chat/completions"
_PIECE = re.compile(r"\s*\w+|\s*[^\w\s]|\s")
_OPEN_PIECE = re.compile(r"\s*\w*\Z")
"""The text that follows may still lengthen this end of a reply into another piece."""
_THINKING = re.compile(r"\s*(?:<think|\[THINK\]|<\|channel|<seed:think>)")
_MAYBE_THINKING = re.compile(r"\s*[<\[].{0,10}")
_NO_REASONING: dict[str, dict[str, Any]] = {
    "llamacpp": {"chat_template_kwargs": {"enable_thinking": False}},
    "vllm": {"chat_template_kwargs": {"enable_thinking": False}},
    "ollama": {"reasoning_effort": "none"},
}
_GOING_ON = {"continue_final_message": True, "add_generation_prompt": False}


class _Token(msgspec.Struct):
    token: str
    logprob: float | None = None
    top_logprobs: "list[_Token] | None" = None


class _Logprobs(msgspec.Struct):
    content: list[_Token] | None = None


class _Said(msgspec.Struct):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None


class _Choice(msgspec.Struct):
    message: _Said
    logprobs: _Logprobs | None = None


class _Usage(msgspec.Struct):
    prompt_tokens: int = 0


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Usage | None = None


class _Step(msgspec.Struct):
    delta: _Said | None = None
    message: _Said | None = None
    """A server that does not stream gives the whole reply here."""
    finish_reason: str | None = None


class _Chunk(msgspec.Struct):
    choices: list[_Step]


class Server:
    """This language model sends its prompts to a server that speaks OpenAI's chat protocol."""

    def __init__(self, url: str, *, streams: bool = False) -> None:
        self._streams = streams
        self._model = Served.at(url)
        self._client = self._model.client
        progress.note(self._model.destination.notice)
        self.name, self.key, self.at_once = url, self._model.key, self._client.at_once
        self._has_balked, self._takes_system = False, True
        self._continues = self._goes_on_with_a_reply()
        self.context_tokens = longest_prompt(self._model.window())
        self.prompt_tokens = min(usual_prompt_tokens(self._model.billions), self.context_tokens)

    @property
    def untuned(self) -> "Server":
        """Return this same model, since dialcli applies no adapter to a served one."""
        return self

    def count_tokens(self, messages: Sequence[Message]) -> int:
        """Estimate the prompt's tokens from its bytes, erring on the high side for English."""
        sizes = (len(each.content.encode(errors="replace")) for each in messages)
        return sum(size // _BYTES_A_TOKEN + _TOKENS_AROUND_A_MESSAGE for size in sizes)

    def complete(
        self,
        messages: Sequence[Message],
        samples: Sequence[Sample],
        sampling: Sampling,
        finished: Callable[[str], bool],
    ) -> list[str]:
        """Return one reply for each sample, opener included, with a request for each.

        The protocol's `n` is never used: each sample has its own seed and opener, and Ollama has no `n`.
        If the model `streams`, a single reply is given to `finished` as it grows, and again while it does not.
        """
        if self._streams and len(samples) == 1:
            return [self._streamed(Request(messages, samples[0]), sampling, finished)]
        return self.complete_each([Request(messages, each) for each in samples], sampling, finished)

    def complete_each(
        self, requests: Sequence[Request], sampling: Sampling, finished: Callable[[str], bool]
    ) -> list[str]:
        """Send the requests side by side, and cut each reply where it is first `finished`."""
        replies = side_by_side(self, lambda each: self._reply(each, sampling), requests)
        return [_until(finished, reply, each.sample.opener) for each, reply in zip(requests, replies, strict=True)]

    def choose(self, messages: Sequence[Message], options: Sequence[str]) -> list[float]:
        """Return the probability that the reply begins with each option, given that it begins with one.

        It is read from the server's list of the likeliest first tokens.
        """
        asked = {"max_tokens": 2, "temperature": 0, "logprobs": True, "top_logprobs": _MOST_ALTERNATIVES}
        choice = self._complete(messages, asked).choices[0]
        logprobs = choice.logprobs
        self._refuse_reasoning(choice.message, *(each.token for each in logprobs.content or ()) if logprobs else ())
        # SentencePiece spells a digit as a space and then the digit.
        tokens = sorted(logprobs.content or () if logprobs else (), key=lambda each: not each.token.strip())
        if not (tokens and (likeliest := tokens[0].top_logprobs)):
            raise DialError(
                f"{self._client.root} gives no token probabilities (`logprobs`), which judging and choosing need. "
                "Upgrade the server, or give a local model."
            )
        listed = [(each.token.strip(), math.exp(each.logprob)) for each in likeliest if each.logprob is not None]
        # An option that a full list leaves out may be as likely as its last.
        unlisted = min(probability for _, probability in listed) if len(listed) == _MOST_ALTERNATIVES else 0
        found = [sum(probability for token, probability in listed if token == option) for option in options]
        probabilities = among_options([probability or unlisted for probability in found])
        if len(set(probabilities)) < min(2, len(options)) and not self._has_balked:
            self._has_balked = True
            progress.note(f"{self._model.id} does not always begin with one of the options. All then count alike.")
        return probabilities

    def nll(self, messages: Sequence[Message], replies: Sequence[str]) -> list[float]:
        """Raise `CannotScore`, since a server gives no probabilities of a reply that it did not write."""
        raise CannotScore(
            "A server gives no probabilities of a reply that it did not write, which FED and turn_loss need. "
            "Give --llm a local model."
        )

    def _reply(self, request: Request, sampling: Sampling) -> str:
        return self._text(self._complete(*self._asking(request, sampling)).choices[0].message, request.sample.opener)

    def _streamed(self, request: Request, sampling: Sampling, finished: Callable[[str], bool]) -> str:
        """Return what `complete_each` would, and hang up as soon as that is known."""
        body, opener, seen = self._body(*self._asking(request, sampling)), request.sample.opener, ""
        with closing(self._client.stream(_CHAT, _Chunk, body)) as chunks:
            for reply, settled in self._growing(chunks, opener):
                fresh = [reply[:end] for end in _ends(reply, opener) if len(seen) < end <= settled]
                # An app cancels from within a report, so one is due even with nothing new. It keeps the draft shown.
                if not (fresh or seen):
                    progress.doing(WAITING)
                    continue
                for text in fresh or [seen]:
                    if finished(text):
                        return text
                seen = text
        return reply

    def _growing(self, chunks: Iterator[_Chunk | None], opener: str) -> Iterator[tuple[str, int]]:
        """Yield the reply so far after each chunk, with the length up to which no later chunk can change its pieces."""
        content = thought = ""
        for chunk in chunks:
            step = chunk.choices[0] if chunk and chunk.choices else _Step()
            said = step.message or step.delta or _Said()
            content += said.content or ""
            thought += said.reasoning or said.reasoning_content or ""
            if step.message or step.finish_reason:
                break
            reply = self._text(_Said(content), opener)
            is_unclear = opener.startswith(content) or _MAYBE_THINKING.fullmatch(content)
            yield reply, 0 if is_unclear else len(_OPEN_PIECE.sub("", reply))
        reply = self._text(_Said(content, thought), opener)
        yield reply, len(reply)

    def _asking(self, request: Request, sampling: Sampling) -> tuple[list[Message], dict[str, Any]]:
        messages, opener = list(request.messages), request.sample.opener
        asked = asdict(sampling) | {"seed": request.sample.seed % 2**31}
        if opener and self._continues:
            return [*messages, Message("assistant", opener)], asked | _GOING_ON
        if opener:
            last = messages.pop()
            messages.append(Message(last.role, f"{last.content}\n\nBegin with the words: {opener}"))
        return messages, asked

    def _text(self, said: _Said, opener: str) -> str:
        self._refuse_reasoning(said)
        text = said.content or ""
        # llama-server repeats the beginning, and the others do not.
        return opener + text.removeprefix(opener) if self._continues else text

    def _refuse_reasoning(self, said: _Said, *tokens: str) -> None:
        """Raise if the model reasons. A server may give that apart, as part of the reply, or only among the tokens."""
        apart = not said.content and (said.reasoning or said.reasoning_content)
        if apart or _THINKING.match(said.content or "".join(tokens)):
            raise DialError(f"{self._model.id} spends its tokens on reasoning. Turn that off, or serve another model.")

    def _complete(self, messages: Sequence[Message], asked: dict[str, Any]) -> _Completion:
        return self._client.ask(_CHAT, _Completion, self._body(messages, asked))

    def _body(self, messages: Sequence[Message], asked: dict[str, Any]) -> dict[str, Any]:
        # Always folded, since a template that drops a later system message does so in silence.
        sent = list(map(asdict, folded(messages, keeps_first=self._takes_system)))
        return {"model": self._model.id, "messages": sent} | _NO_REASONING.get(self._model.kind, {}) | asked

    def _goes_on_with_a_reply(self) -> bool:
        """Told from the prompt's length: a server that closes the prefill adds the marks of a new one."""
        question, once = [Message("system", "Be brief."), Message("user", "Is water wet?")], {"max_tokens": 1}
        try:
            alone = self._complete(question, once).usage
        except Refused:
            self._takes_system = False
            alone = self._complete(question, once).usage
        try:
            prefilled = self._complete([*question, Message("assistant", "Yes")], once | _GOING_ON).usage
        except Refused:
            prefilled = None
        # It may even be shorter, where the empty thought of a reasoning model is written in fewer tokens.
        if alone and prefilled and 0 != prefilled.prompt_tokens - alone.prompt_tokens <= 2:
            return True
        progress.note(f"{self._client.root} takes no prefill, so the model is asked to begin with it.")
        return False


def _until(finished: Callable[[str], bool], reply: str, opener: str) -> str:
    """Cut the reply where a local model would have stopped."""
    return reply[: next((end for end in _ends(reply, opener) if finished(reply[:end])), None)]


def _ends(reply: str, opener: str) -> Iterator[int]:
    return (piece.end() for piece in _PIECE.finditer(reply, len(opener) if reply.startswith(opener) else 0))
