"""PARL's backbone: a fixed language model that replies as it is prompted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from dialcli.backends.llm import LanguageModel, Message, Sampling
from dialcli.dialogue import State
from dialcli.files import digest
from dialcli.methods.parl.decoding import MessageRequest, conversation, instructed, written
from dialcli.taskspec.empathy import EmpathyTask
from dialcli.taskspec.prompt_actions import NONE, Behaviour, Prompts

_SAMPLING = Sampling(max_tokens=40, temperature=0.5)


@dataclass(frozen=True)
class Backbone:
    """The backbone is the fixed language model that writes the listener's replies, under the prompts of an act."""

    task: EmpathyTask
    prompts: Prompts
    model: LanguageModel
    seed: int = 0

    @cached_property
    def key(self) -> str:
        """Return a digest of all that shapes a reply, apart from the state and the act."""
        return digest(self.task.prompt, self.task.guards, self.prompts, self.model.key, _SAMPLING, self.seed)

    def replies(self, states: Sequence[State], acts: Sequence[str]) -> list[str]:
        """Write a reply in each state, under the prompts of its act.

        Each behaviour with openers adds a part that begins with one, since a small model ignores a bare prompt.
        """
        messages = [self.messages(state, act) for state, act in zip(states, acts, strict=True)]
        chosen = list(map(self.prompts.behaviours, acts))
        parts = [[each for each in its if each.openers] or [Behaviour()] for its in chosen]
        texts = [""] * len(states)
        for step in range(max(map(len, parts), default=0)):
            due = [row for row, its in enumerate(parts) if its[step:] and not its[step].shows_in(texts[row])]
            orders = [self._order(states[row], messages[row], texts[row], parts[row][step], chosen[row]) for row in due]
            for row, text in zip(due, written(orders, self.task, self.model, _SAMPLING), strict=True):
                texts[row] = text
        return texts

    def messages(self, state: State, act: str) -> list[Message]:
        """Return the chat to complete: the system prompt, the examples, and the history with the act's prompts."""
        instruction = " ".join(filter(None, self.prompts.prompts(act).values()))
        return conversation(self._preamble, state.history, "agent", self.model, instruction)

    @cached_property
    def _preamble(self) -> list[Message]:
        """The examples are prompt-augmented too, so that the model does not take a prompt for the subject."""
        named = [pair for choices in self.prompts.dimensions.values() for pair in choices.items()]
        messages = [Message("system", self.task.prompt.system)]
        for _, each in sorted(named, key=lambda pair: pair[0] == NONE):
            if each.example:
                messages += [*instructed(each.prompt, each.example[0]), Message("assistant", each.example[1])]
        return messages

    def _order(
        self, state: State, messages: Sequence[Message], begun: str, part: Behaviour, chosen: Sequence[Behaviour]
    ) -> MessageRequest:
        seed, said = (state, begun, self.seed), " ".join(state.agent_texts[-4:])
        to_show = [each for each in chosen if each.pattern and (each is part or not each.openers)]
        return MessageRequest(messages, seed, begun, part.openers, said, partial(_fits, state, to_show))


def _fits(state: State, to_show: Sequence[Behaviour], text: str) -> bool:
    return all(text != turn.text for turn in state.history) and all(each.shows_in(text) for each in to_show)
