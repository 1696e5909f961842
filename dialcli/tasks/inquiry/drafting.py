"""Candidate turns for a planned act."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Sample, Sampling
from dialcli.data.prompts import fitted_prompt
from dialcli.dialogue import State
from dialcli.taskspec.inquiry import InquiryTask

_SAMPLING = Sampling(max_tokens=56)


@dataclass(frozen=True)
class Intent:
    """An intent says what the next turn is to be: its act, the point to raise, and any examples to follow."""

    act: str | None = None
    point: str | None = None
    examples: Sequence[str] = ()


def drafts(
    state: State, intent: Intent, task: InquiryTask, model: LanguageModel, count: int, rng: random.Random
) -> Iterator[dict[str, str]]:
    """Yield batch after batch of `count` candidates, each with its opener. Openers not used lately come first."""
    act = task.repertoire.acts[intent.act] if intent.act else None
    messages = fitted_prompt(state, task, model, request=_request(intent, task))
    offered = act.beginnings if act else task.prompt.openers
    said = state.agent_texts
    unheard = [opener for opener in offered if not any(opener in text for text in said[-8:])]
    openers = rng.sample(unheard, len(unheard)) if len(unheard) > 1 else rng.sample(offered, len(offered))
    most = act.sentences if act else 2

    def finished(text: str) -> bool:
        return "?" in text or "\n" in text or len(speech.sentences(text)) > most

    while True:
        samples = [Sample(rng.getrandbits(32), openers[number % len(openers)]) for number in range(count)]
        replies = model.complete(messages, samples, _SAMPLING, finished)
        yield {
            _closed(reply, intent.act, most, task): each.opener for reply, each in zip(replies, samples, strict=True)
        }
        openers = rng.sample(offered, len(offered))


def _request(intent: Intent, task: InquiryTask) -> str | None:
    if intent.act is None:
        return None
    words = task.prompt
    examples = "\n".join([words.examples, *intent.examples]) if intent.examples else ""
    point = f"{words.focus} {intent.point}" if intent.point else ""
    does = task.repertoire.acts[intent.act].does
    request = words.planned.format(does=does)
    return "\n\n".join(filter(None, [examples, point, request]))


def _closed(reply: str, act: str | None, most: int, task: InquiryTask) -> str:
    """The reply's whole sentences, ending as its act should. One with none stays as it is, for the guards to see."""
    text = " ".join(speech.sentences(speech.whole_sentences(reply))[:most])
    if not text:
        return " ".join(reply.split())
    if act is None or "?" in text or not task.repertoire.asks(act):
        return text
    close = task.repertoire.acts[act].close
    return f"{text} {close}" if close else f"{text.removesuffix('.')}?"
