"""A state as a prompt that fits the model."""

from dialcli import speech
from dialcli.backends.llm import LanguageModel, Message
from dialcli.dialogue import State
from dialcli.errors import DialError
from dialcli.tasks import Task

_CONTEXT_SHARE = 0.35
_FEWEST_WORDS = 8


def fitted_prompt(state: State, task: Task, model: LanguageModel) -> list[Message]:
    """The newest turns and the gist of the context, as much of both as fits."""
    context_words = round(_CONTEXT_SHARE * 0.6 * model.prompt_tokens)
    history_words = round((1 - _CONTEXT_SHARE) * 0.6 * model.prompt_tokens)
    while history_words >= _FEWEST_WORDS:
        parts = _gist(state.context, context_words), _transcript(state, task, history_words), task.prompt.request
        messages = [Message("system", task.prompt.system), Message("user", "\n\n".join(filter(None, parts)))]
        if model.count_tokens(messages) <= model.prompt_tokens:
            return messages
        history_words = int(history_words * 0.8)
        # The context gives way last, so that the states of one case share the prompt's beginning.
        context_words = min(context_words, history_words)
    return _without_state(task, model)


def _without_state(task: Task, model: LanguageModel) -> list[Message]:
    messages = [Message("system", task.prompt.system), Message("user", task.prompt.request)]
    if model.count_tokens(messages) > model.prompt_tokens:
        raise DialError(f"The context of {model.name} is too short for any prompt. Choose another --llm.")
    return messages


def _gist(context: str, length: int) -> str:
    """A context ends with its question, which comes first; the facts fill what is left."""
    facts, _, question = context.strip().rpartition("\n\n")
    question = speech.opening(question, length)
    kept, room = [], length - len(question.split())
    for sentence in speech.sentences(facts):
        room -= len(sentence.split())
        if room < 0:
            break
        kept.append(sentence)
    return "\n".join(filter(None, [" ".join(kept), question]))


def _transcript(state: State, task: Task, length: int) -> str:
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
