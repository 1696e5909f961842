"""What a ranker's network is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from dialcli.data import memmap
from dialcli.data.choice_batches import ChoiceBatch
from dialcli.data.features.embeddings import Embedder, Vectors
from dialcli.data.window import Window
from dialcli.dialogue import Dialogue


@dataclass(frozen=True)
class Inputs:
    """Inputs hold the features of states, of candidates and of their pairs, as a ranker's network takes them."""

    states: np.ndarray
    """[state, feature]"""
    actions: np.ndarray
    """[text, feature]: what depends on a candidate alone."""
    relations: np.ndarray
    """[state, place, feature]: what depends on both."""
    pools: np.ndarray
    """[state, place] to a row of `actions`, or -1."""
    texts: Sequence[str] = ()
    """The candidate of each row of `actions`. Never saved."""
    topics: np.ndarray | None = None
    """[text, topic], for a method with sub-goals."""


def joined(parts: Iterable[Inputs]) -> Inputs:
    """Join many batches' inputs into one table, with every pool padded to the widest.

    The parts wait on disk until that width is known.
    """
    texts, sizes, topics = list[str](), [], []
    with memmap.spool() as waiting:
        for part in parts:
            for array in (part.states, part.actions, part.relations, part.pools):
                np.save(waiting, array)
            texts += part.texts
            topics += [] if part.topics is None else [part.topics]
            sizes.append((*part.pools.shape, len(part.actions)))
        (count, _, rows), width = map(sum, zip(*sizes, strict=True)), max(size[1] for size in sizes)
        states = memmap.zeros((count, part.states.shape[1]), part.states.dtype)
        actions = memmap.zeros((rows, part.actions.shape[1]), part.actions.dtype)
        relations = memmap.zeros((count, width, part.relations.shape[2]), np.float16)
        pools = memmap.zeros((count, width), np.int64)
        pools[:] = -1
        waiting.seek(0)
        state = text = 0
        for length, places, candidates in sizes:
            block = np.s_[state : state + length, :places]
            states[block[0]], actions[text : text + candidates], relations[block], its = (
                np.load(waiting) for _ in range(4)
            )
            pools[block] = np.where(its < 0, -1, its + text)
            state, text = state + length, text + candidates
    return Inputs(states, actions, relations, pools, texts, np.concatenate(topics) if topics else None)


class Features(Protocol):
    """Features turn batches of choices into a ranker's inputs."""

    def texts(self, batch: ChoiceBatch) -> Iterable[str]:
        """Return the texts that `compute` needs embedded."""

    def compute(self, batch: ChoiceBatch, vectors: Vectors) -> Inputs:
        """Return the batch's inputs, given the embeddings of its `texts`."""

    def without(self, dialogue: Dialogue) -> "Features":
        """Return the features as they would be had this training dialogue not been fitted on."""

    def arrays(self) -> dict[str, np.ndarray]:
        """Return what was fitted, to be saved with the run."""


def vectors_for(prepared: Iterable[ChoiceBatch], features: Features, embedder: Embedder) -> Vectors:
    """Embed every text that the features need for these batches, and the empty one."""
    return embedder.embed(["", *(text for batch in prepared for text in features.texts(batch))])


def embedded_window(window: Window, vectors: Vectors) -> np.ndarray:
    """Concatenate the embeddings of the context and the last turn, and the mean of those of recent turns."""
    recent = vectors.of([text for text in window.turns if text] or [""]).mean(axis=0)
    return np.concatenate([*vectors.of([window.context, window.last]), recent])


def inputs_of(batch: ChoiceBatch, features: Features, vectors: Vectors) -> Inputs:
    """Return a batch's inputs for training: with the candidates' words, which some methods read."""
    return replace(features.compute(batch, vectors), texts=batch.candidates)


class EmbeddingFeatures:
    """These features are the paper's inputs: the embedded state beside the embedded candidate."""

    def texts(self, batch: ChoiceBatch) -> Iterable[str]:
        """Return all the batch's texts, to be embedded as they are."""
        return batch.texts

    def compute(self, batch: ChoiceBatch, vectors: Vectors) -> Inputs:
        """Return the embedded windows and candidates, with no feature that relates the two."""
        states = [embedded_window(each, vectors) for each in batch.windows]
        actions = vectors.of(batch.candidates).astype(np.float16)
        return Inputs(np.array(states, np.float16), actions, np.zeros((*batch.pools.shape, 0), np.float16), batch.pools)

    def without(self, dialogue: Dialogue) -> "EmbeddingFeatures":
        """Return the same features, since nothing is fitted."""
        return self

    def arrays(self) -> dict[str, np.ndarray]:
        """Return no arrays, since nothing is fitted."""
        return {}
