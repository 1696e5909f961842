"""Short chat messages, written for many conversations at once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Message, Request, Sample, Sampling
from dialcli.data.prompts import shrunk
from dialcli.dialogue import Role, Turn
from dialcli.files import digest
from dialcli.taskspec.empathy import EmpathyTask

_ATTEMPTS = 3
_SENTENCES = 2
_LONG_ENOUGH = 14
_FEWEST_TURNS = 3
_MOST_TURNS = 40


@dataclass(frozen=True)
class MessageRequest:
    """An order asks for a message to be written, or for one more sentence of it."""

    messages: Sequence[Message]
    seed: object
    begun: str = ""
    openers: Sequence[str] = ()
    """One begins it."""
    stale: str = ""
    """Openers that stand in this text are tried last."""
    accepts: Callable[[str], bool] = bool


def written(orders: Sequence[MessageRequest], task: EmpathyTask, model: LanguageModel, sampling: Sampling) -> list[str]:
    """Write a message for each order, in one batch, and cut it to whole sentences.

    One that is unfinished, refused or out of role is drawn again, and the last attempt stands.
    """
    out_of_role = re.compile("|".join(task.guards.out_of_role) or "(?!)", re.IGNORECASE)
    texts, waiting = [""] * len(orders), list(range(len(orders)))
    for attempt in range(_ATTEMPTS):
        requests = [Request(orders[number].messages, _sample(orders[number], attempt)) for number in waiting]
        for number, reply in zip(waiting, model.complete_each(requests, sampling, _finished), strict=True):
            line = " ".join(reply.strip().partition("\n")[0].split())
            whole = speech.finished_sentences(line)
            texts[number] = whole if len(whole) > len(orders[number].begun) else line
        waiting = [
            number
            for number in waiting
            if not speech.is_finished(text := texts[number])
            or out_of_role.search(text)
            or not orders[number].accepts(text)
        ]
        if not waiting:
            break
    return texts


def conversation(
    preamble: Sequence[Message], turns: Sequence[Turn], speaker: Role, model: LanguageModel, instruction: str = ""
) -> list[Message]:
    """Return the preamble and the newest turns that fit, as a chat in which `speaker` is the assistant.

    Each turn is a message as it was said, and a side's turns in a row are joined.
    The instruction stands before the last message, apart.
    """
    roles = [Message("assistant" if turn.role == speaker else "user", turn.text) for turn in turns]
    said = [
        Message(role, " ".join(each.content for each in run)) for role, run in groupby(roles, attrgetter("role"))
    ] or [Message("user", "")]
    said = said[-_MOST_TURNS:]
    if said[0].role == preamble[-1].role:
        said = said[1:] or said

    def prompt(words: int | None = None) -> list[Message]:
        kept = [
            Message(each.role, each.content if words is None else speech.ending(each.content, words)) for each in said
        ]
        return [*preamble, *kept[:-1], *instructed(instruction, kept[-1].content)]

    room = min(model.prompt_tokens + model.count_tokens(preamble), model.context_tokens)
    while len(said) > _FEWEST_TURNS + 1 and model.count_tokens(prompt()) > room:
        said = said[2:]
    if model.count_tokens(prompt()) <= model.context_tokens:
        return prompt()
    return shrunk(prompt, model.context_tokens, model)


def instructed(instruction: str, text: str) -> list[Message]:
    """Return the text as a user message, after the instruction as a system message if there is one."""
    if instruction:
        return [Message("system", instruction), Message("user", text)]
    return [Message("user", text)]


def _sample(order: MessageRequest, attempt: int) -> Sample:
    openers = sorted(order.openers, key=lambda opener: (opener in order.stale, digest(order.seed, opener)))
    opener = openers[attempt % len(openers)] if openers else ""
    return Sample.seeded_by(order.seed, attempt, opener=f"{order.begun} {opener}".strip())


def _finished(text: str) -> bool:
    if "\n" in text.lstrip():
        return True
    enough = len(speech.sentences(text)) >= _SENTENCES or len(text.split()) >= _LONG_ENOUGH or text.endswith("?")
    return enough and speech.is_finished(text) and not text.endswith(("Mr.", "Mrs.", "Ms.", "Dr."))
