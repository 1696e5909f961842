"""Hudeček and Dušek's pipeline (2023): find the domain, track the state, retrieve real exchanges, and reply."""

import string
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice

import numpy as np

from dialcli import speech
from dialcli.agents.prompted import said
from dialcli.backends.llm import LanguageModel, Message, Sample, Sampling
from dialcli.data.decisions import Decision
from dialcli.data.features.embeddings import Embedder
from dialcli.data.lm_examples import drawn, whole_turns
from dialcli.data.prompts import fitted_prompt, same_case
from dialcli.dialogue import Move, State
from dialcli.errors import DialError
from dialcli.files import digest
from dialcli.taskspec.loading import load_task
from dialcli.taskspec.task import Task
from dialcli.workspace import Workspace
from dialcli.workspace.entries import Corpus, spread

_EXCHANGES = 2000
_DIALOGUES = 1000
_TURNS_IN_VIEW = 3
_RETRIEVED = 20
_SHOWN = 2
_SHOWN_WORDS = 25
_UPDATES_KEPT = 2
_SLOT_SAMPLING = Sampling(max_tokens=24, temperature=0.3)


@dataclass(frozen=True)
class ExchangeIndex:
    """An index holds training exchanges, each with the embedding of the turns that led to it."""

    task: Task
    exchanges: Sequence[Decision]
    vectors: np.ndarray

    @classmethod
    def gather(cls, workspace: Workspace, corpus: Corpus, embedder: Embedder) -> "ExchangeIndex":
        """Index a sample of the agent's whole turns in the training split, or raise if there is none."""
        task = load_task(corpus.task, workspace)
        dialogues = workspace.corpora.read(corpus, spread(corpus.select("train"), _DIALOGUES))
        exchanges = [each for each in drawn(dialogues, partial(whole_turns, task=task), _EXCHANGES) if each.turn]
        if not exchanges:
            raise DialError(f"The training split of {corpus.name} has no whole turn to show. Ingest more dialogues.")
        return cls(task, exchanges, _meanings([each.state for each in exchanges], task, embedder))

    def nearest(self, state: State, embedder: Embedder) -> list[Decision]:
        """Return the exchanges most similar to the state, nearest first, and never from the case at hand."""
        order = np.argsort(-self.vectors @ _meanings([state], self.task, embedder)[0], kind="stable")
        others = (self.exchanges[row] for row in order)
        return list(
            islice((each for each in others if not same_case(each.dialogue.context, state.context)), _RETRIEVED)
        )


@dataclass(frozen=True)
class FewShot:
    """This baseline prompts a language model with similar real exchanges and with its own notes on the dialogue."""

    task: Task
    model: LanguageModel
    index: ExchangeIndex
    embedder: Embedder
    seed: int = 0
    _read: dict[State, tuple[list[Decision], list[str]]] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """Return a digest of all that shapes the replies: the task, the model, the indexed exchanges and the seed."""
        shown = [(self._shown(each), each.dialogue.domain) for each in self.index.exchanges]
        return digest(self.task.key, self.model.key, shown, zlib.crc32(self.index.vectors.tobytes()), self.seed)

    def respond(self, state: State) -> Move:
        """Return the model's reply, with the tracked dialogue state as the move's focus."""
        shown, notes = self._reading(state)[0][:_SHOWN], self._tracked(state)
        words = self.task.tracking
        parts = []
        if shown:
            parts.append("\n".join([words.examples, *map(self._shown, shown)]))
        if notes:
            parts.append(f"{words.notes} {notes}")
        parts.append(self.task.baselines.request or self.task.prompt.request)
        request = "\n\n".join(parts)
        messages = fitted_prompt(state, self.task, self.model, system=self.task.baselines.vanilla, request=request)
        # Shown exchanges, a model may write the partner's line too.
        text = said(messages, state, self.model, self.seed).partition(f" {self.task.roles['partner']}: ")[0]
        return Move(text, focus=notes or None)

    def replies(self, states: Sequence[State], acts: Sequence[str]) -> list[str]:
        """Return a reply in each state, in place of a PARL backbone. It takes no prompts, so `acts` is ignored."""
        return [self.respond(state).text for state in states]

    def _tracked(self, state: State) -> str:
        """The last few updates, merged. Each depends on its own state alone, so it is made once."""
        answered = [at + 1 for at, turn in enumerate(state.history) if turn.role == "partner"][-_UPDATES_KEPT:]
        updates = [self._reading(State(state.context, state.history[:end]))[1] for end in answered]
        return " ".join(dict.fromkeys(value for slot in zip(*updates, strict=True) for value in slot if value))

    def _reading(self, state: State) -> tuple[list[Decision], list[str]]:
        """The nearest exchanges of the state's domain, and what it adds to each slot."""
        if state not in self._read:
            nearest = self.index.nearest(state, self.embedder)
            domain = self._domain(state, list(dict.fromkeys(each.dialogue.domain for each in nearest)))
            self._read[state] = (
                [each for each in nearest if each.dialogue.domain == domain],
                self._update(state, domain),
            )
        return self._read[state]

    def _domain(self, state: State, domains: Sequence[str]) -> str:
        """Have the model choose a domain. The nearest exchange's is first, where an unsure model tends to land."""
        if len(domains) < 2:
            return next(iter(domains), "")
        letters = string.ascii_uppercase[: len(domains)]
        listed = "\n".join(f"{letter}: {domain}" for letter, domain in zip(letters, domains, strict=True))
        request = f"{self.task.tracking.domain}\n{listed}\nReply with one letter."
        return domains[int(np.argmax(self.model.choose(self._asking(state, request), letters)))]

    def _update(self, state: State, domain: str) -> list[str]:
        words = self.task.tracking
        samples = [Sample.seeded_by(state, opener, self.seed, opener=opener) for opener in words.slots]
        messages = self._asking(state, words.update.format(domain=domain))
        replies = self.model.complete(messages, samples, _SLOT_SAMPLING, lambda text: "\n" in text or text[-1:] == ".")
        return [speech.whole_sentences(reply) for reply in replies]

    def _asking(self, state: State, request: str) -> list[Message]:
        """Under the reply's own system prompt and context, so that these are evaluated once."""
        recent = State(state.context, state.history[-_TURNS_IN_VIEW:])
        return fitted_prompt(recent, self.task, self.model, system=self.task.baselines.vanilla, request=request)

    def _shown(self, exchange: Decision) -> str:
        before, roles = exchange.dialogue.turns[exchange.turn - 1], self.task.roles
        heard = speech.ending(self.task.plain(before.text), _SHOWN_WORDS)
        return f"{roles[before.role]}: {heard}\n{roles['agent']}: {self.task.plain(exchange.text)}"


def _meanings(states: Sequence[State], task: Task, embedder: Embedder) -> np.ndarray:
    recent = [[task.plain(turn.text) for turn in each.history[-_TURNS_IN_VIEW:]] or [each.context] for each in states]
    vectors = embedder.embed(text for texts in recent for text in texts)
    sums = np.array([vectors.of(texts).sum(axis=0) for texts in recent])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
