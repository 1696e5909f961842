"""The simulated user of an everyday conversation, and episodes with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise

from dialcli.backends.llm import LanguageModel, Message, Sampling
from dialcli.data.decisions import Decision
from dialcli.dialogue import Dialogue, State, Turn
from dialcli.files import digest
from dialcli.methods.parl.decoding import MessageRequest, conversation, written
from dialcli.taskspec.empathy import EmpathyTask

TURNS = 5
_SAMPLING = Sampling(max_tokens=40, temperature=0.7)
Speaking = Callable[[Sequence[State]], list[str]]


@dataclass(frozen=True)
class UserSimulator:
    """The simulated user is a language model that is prompted to play the partner."""

    task: EmpathyTask
    model: LanguageModel
    seed: int = 0

    @cached_property
    def key(self) -> str:
        """Return a digest of all that shapes an answer, apart from the state."""
        return digest(self.task.partner, self.task.guards, self.model.key, _SAMPLING, self.seed)

    def answers(self, states: Sequence[State]) -> list[str]:
        """Write the partner's next turn in each state. One that repeats an earlier turn is drawn again."""
        openers = self.task.partner.openers
        orders = [
            MessageRequest(self.messages(each), (each, self.seed), openers=openers, accepts=partial(_is_new, each))
            for each in states
        ]
        return written(orders, self.task, self.model, _SAMPLING)

    def messages(self, state: State) -> list[Message]:
        """Return the chat to complete, with the partner as the assistant: system prompt, example and history."""
        words = self.task.partner
        example = [Message("assistant" if at % 2 else "user", text) for at, text in enumerate(words.example)]
        return conversation([Message("system", words.system), *example], state.history, "partner", self.model)


def opening(dialogue: Dialogue) -> State | None:
    """Return the state after the dialogue's first turn, or None if that turn is not the partner's."""
    return dialogue.state_before(1) if dialogue.turns[0].role == "partner" else None


def real_replies(dialogues: Sequence[Dialogue], most: int | None = None) -> list[Decision]:
    """Return the decisions at which the agent answered the partner. `most` bounds those of one dialogue."""
    found = []
    for each in dialogues:
        answering = [
            at for at, pair in enumerate(pairwise(each.turns), start=1) if pair[0].role != pair[1].role == "agent"
        ]
        found += [Decision(each, at) for at in answering[:most]]
    return found


def episodes(openings: Sequence[State], reply: Speaking, answer: Speaking, turns: int = TURNS) -> list[State]:
    """Roll out `turns` replies of the agent from each opening, and return the states after the last reply.

    All go on a turn at a time, so that each side is decoded in batches.
    """
    states = list(openings)
    for turn in range(2 * turns - 1):
        said = (
            [Turn("partner", text) for text in answer(states)]
            if turn % 2
            else [Turn("agent", text) for text in reply(states)]
        )
        states = [State(state.context, (*state.history, new)) for state, new in zip(states, said, strict=True)]
    return states


def steps_of(episode: State) -> list[tuple[State, str]]:
    """Return each state in which the agent spoke, with its reply."""
    turns = episode.history
    return [(State(episode.context, turns[:at]), turn.text) for at, turn in enumerate(turns) if turn.role == "agent"]


def _is_new(state: State, text: str) -> bool:
    return all(text != turn.text for turn in state.history)
