"""A state as a prompt that fits the model."""

import re
from collections.abc import Callable

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Message
from dialcli.dialogue import State
from dialcli.errors import DialError
from dialcli.taskspec.task import Task

_CONTEXT_SHARE = 0.35
_WORDS_A_TOKEN = 0.6
_FEWEST_WORDS = 8
_TELLING_WORDS = 7
_HEADING = re.compile(r"^Questions? presented: *", re.IGNORECASE)


def fitted_prompt(
    state: State, task: Task, model: LanguageModel, *, system: str | None = None, request: str | None = None
) -> list[Message]:
    """Return a prompt of the newest turns and the context's gist, as much of both as the model writes best from."""
    system, request = system or task.prompt.system, request or task.prompt.request
    context_words = round(_CONTEXT_SHARE * _WORDS_A_TOKEN * model.prompt_tokens)

    def prompt(words: int) -> list[Message]:
        # The context gives way last, so that the states of one case share the prompt's beginning.
        parts = gist(state.context, min(context_words, words)), transcript(state, task, words), request
        return [Message("system", system), Message("user", "\n\n".join(filter(None, parts)))]

    # A long request must not crowd out the conversation.
    extra = model.count_tokens([Message("user", request)]) - model.count_tokens([Message("user", task.prompt.request)])
    history_words = round((1 - _CONTEXT_SHARE) * _WORDS_A_TOKEN * model.prompt_tokens)
    return shrunk(prompt, history_words, model, model.prompt_tokens + max(extra, 0))


def shrunk(
    prompt: Callable[[int], list[Message]], words: int, model: LanguageModel, tokens: int | None = None
) -> list[Message]:
    """Return the prompt with the most words, up to `words`, that fits in `tokens` and in the model's context."""
    while model.count_tokens(messages := prompt(words)) > min(tokens or model.context_tokens, model.context_tokens):
        if not words:
            raise DialError(f"The context of {model.name} is too short for this prompt. Choose another --llm.")
        words = int(words * 0.8)
    return messages


def question_of(context: str) -> str:
    """Return the question that ends a context, after a blank line and perhaps a heading."""
    return _HEADING.sub("", context.strip().rpartition("\n\n")[2])


def facts_of(context: str) -> str:
    """Return all of a context that comes before its question."""
    return context.strip().rpartition("\n\n")[0]


def with_question(facts: str, question: str) -> str:
    """Return a context made of these facts and, under a heading, this question."""
    return f"{facts}\n\nQuestion presented: {' '.join(question.split())}".strip()


def gist(context: str, length: int) -> str:
    """Shorten a context to `length` words. The question that ends it has priority, and the facts fill what is left."""
    facts, _, question = context.strip().rpartition("\n\n")
    question = speech.opening(question, length)
    kept, room = [], length - len(question.split())
    for sentence in speech.sentences(facts):
        room -= len(sentence.split())
        if room < 0:
            break
        kept.append(sentence)
    return "\n".join(filter(None, [" ".join(kept), question]))


def transcript(state: State, task: Task, length: int) -> str:
    """Return the newest turns that fit in `length` words, one a line, without the agent's turns that are no moves."""
    lines: list[str] = []
    for turn in reversed(state.history):
        if turn.role == "agent" and not task.is_action(turn):
            continue
        text = speech.fluent(turn.text)
        if len(text.split()) > length:
            if length >= _FEWEST_WORDS:
                lines.append(f"{task.roles[turn.role]}: ... {speech.ending(text, length)}")
            break
        lines.append(f"{task.roles[turn.role]}: {text}")
        length -= len(text.split()) + 1
    return "\n".join(reversed(lines))


def same_case(known: str, at_hand: str) -> bool:
    """Tell whether two contexts are of one case.

    One shared long line is enough, even if the user has reworded the question or added a side.
    """
    return any(line in at_hand for line in known.splitlines() if len(line.split()) >= _TELLING_WORDS)
