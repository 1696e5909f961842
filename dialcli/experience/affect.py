"""Small classifiers of feeling: a text's emotion and sentiment, a speaker's mood, and the empathy of a reply."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

import numpy as np
import safetensors.numpy
from scipy import sparse

from dialcli.dialogue import Dialogue, Label, State
from dialcli.experience import cues
from dialcli.experience.embeddings import Embedder
from dialcli.experience.labeller import Moment
from dialcli.experience.linear import Linear, beside, shipped_heads
from dialcli.experience.rewards import polarity
from dialcli.files import digest
from dialcli.tasks import Task
from dialcli.tasks.steering import MOODS, Prompts
from dialcli.workspace.labels import PROMPTS

EMPATHY = ("reaction", "interpretation", "exploration")
SEEN = "seen.safetensors"
_COLUMNS = 1 << 12
Heard = tuple[str, str]
"""What the speaker said last, and before that."""


@dataclass
class Affect:
    task: Task
    embedder: Embedder
    """The default encoder's: the heads were fitted to it."""
    heads: dict[str, Linear]

    @classmethod
    def shipped(cls, task: Task, embedder: Embedder) -> "Affect":
        return cls(task, embedder, shipped_heads(task.extends, "affect"))

    @cached_property
    def key(self) -> str:
        return digest(
            {name: zlib.crc32(head.weights.tobytes()) for name, head in self.heads.items()}, self.embedder.encoder.key
        )

    def emotions(self, texts: Sequence[str]) -> np.ndarray:
        """[text, emotion]: probabilities, in the task's order."""
        return self.heads["emotion"].probabilities(self.of_texts(texts))

    def sentiment(self, texts: Sequence[str]) -> np.ndarray:
        """From -1 to 1: whether each belongs in a conversation about bad news or good."""
        return self.heads["sentiment"].probabilities(self.of_replies(texts)) @ [-1, 1]

    def moods(self, heard: Sequence[Heard]) -> np.ndarray:
        """[speaker, mood]: probabilities."""
        return self.heads["mood"].probabilities(self.of_speakers(heard))

    def empathy(self, replies: Sequence[str]) -> np.ndarray:
        """[reply, mechanism]: the level 0, 1 or 2."""
        features = self.of_replies(replies)
        return np.column_stack([self.heads[name].probabilities(features).argmax(axis=1) for name in EMPATHY])

    def of_texts(self, texts: Sequence[str]) -> sparse.csr_array:
        return sparse.csr_array(self._meaning(texts))

    def of_speakers(self, heard: Sequence[Heard]) -> sparse.csr_array:
        last, before = zip(*heard, strict=True)
        valence = np.array(list(self.task.emotions.values()))
        felt = [self.emotions(texts) @ valence * np.array([bool(text) for text in texts]) for texts in (last, before)]
        return beside(_words(last), self._meaning(last), 2 * felt[0], felt[1], [polarity(text) / 2 for text in before])

    def of_replies(self, replies: Sequence[str]) -> sparse.csr_array:
        return beside(_words(replies), self._meaning(replies), [float("?" in text) for text in replies])

    def _meaning(self, texts: Sequence[str]) -> np.ndarray:
        signs = np.array([polarity(text) for text in texts], np.float32)
        return np.column_stack([self.embedder.embed(texts).of(texts), signs / 2, np.abs(signs) / 2])


@dataclass(frozen=True)
class PromptLabeller:
    """Section 3.3 of the PARL paper: the prompts that would have led to each reply. Its appraisal is the mood."""

    affect: Affect
    name = PROMPTS

    @property
    def key(self) -> str:
        return digest(self.affect.key, self.affect.task.dimensions)

    def prepare(self, dialogues: Sequence[Dialogue]) -> None:
        self.affect.embedder.embed(turn.text for dialogue in dialogues for turn in dialogue.turns)

    def label(self, moments: Sequence[Moment]) -> list[Label]:
        if not moments:
            return []
        prompts = Prompts(self.affect.task.dimensions)
        moods = likeliest(self.affect.moods([(each.before, each.before_earlier) for each in moments]))
        return [Label(prompts.called_for(mood, each.text), mood, "") for each, mood in zip(moments, moods, strict=True)]


def learnt_cases(task: Task) -> Callable[[str], bool]:
    """Tells the cases that the shipped heads learnt from. In the data sets' own splits these are held out."""
    seen = set(safetensors.numpy.load((files("dialcli_models") / task.extends / SEEN).read_bytes())["cases"].tolist())
    return lambda case: zlib.crc32(case.encode()) in seen


def heard_in(state: State) -> Heard:
    said = ["", "", *(turn.text for turn in state.history if turn.role != "agent")]
    return said[-1], said[-2]


def likeliest(moods: np.ndarray) -> list[str]:
    return [MOODS[number] for number in moods.argmax(axis=1)]


def _words(texts: Sequence[str]) -> sparse.csr_array:
    return cues.hashed(([(cues.phrases("", cues.tokens(text), 2), 1.0)] for text in texts), _COLUMNS)
