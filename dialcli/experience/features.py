"""What a ranker's network is given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from dialcli.dialogue import Dialogue
from dialcli.experience import mapping
from dialcli.experience.embeddings import Embedder, Vectors
from dialcli.experience.scenes import Scene
from dialcli.experience.window import Window


@dataclass(frozen=True)
class Inputs:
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
    """One table for many scenes, with every pool padded to the widest. The parts wait on disk until that is known."""
    texts, sizes, topics = list[str](), [], []
    with mapping.spool() as waiting:
        for part in parts:
            for array in (part.states, part.actions, part.relations, part.pools):
                np.save(waiting, array)
            texts += part.texts
            topics += [] if part.topics is None else [part.topics]
            sizes.append((*part.pools.shape, len(part.actions)))
        (count, _, rows), width = map(sum, zip(*sizes, strict=True)), max(size[1] for size in sizes)
        states = mapping.zeros((count, part.states.shape[1]), part.states.dtype)
        actions = mapping.zeros((rows, part.actions.shape[1]), part.actions.dtype)
        relations = mapping.zeros((count, width, part.relations.shape[2]), np.float16)
        pools = mapping.zeros((count, width), np.int64)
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
    def texts(self, scene: Scene) -> Iterable[str]:
        """What `compute` needs embedded."""

    def compute(self, scene: Scene, vectors: Vectors) -> Inputs: ...

    def without(self, dialogue: Dialogue) -> "Features":
        """The features as they would be had this training dialogue not been fitted on."""

    def arrays(self) -> dict[str, np.ndarray]:
        """What was fitted, to be saved with the run."""


def vectors_for(prepared: Iterable[Scene], features: Features, embedder: Embedder) -> Vectors:
    return embedder.embed(["", *(text for scene in prepared for text in features.texts(scene))])


def embedded_window(window: Window, vectors: Vectors) -> np.ndarray:
    """The context, the last turn and the mean of recent turns."""
    recent = vectors.of([text for text in window.turns if text] or [""]).mean(axis=0)
    return np.concatenate([*vectors.of([window.context, window.last]), recent])


def inputs_of(scene: Scene, features: Features, vectors: Vectors) -> Inputs:
    """To be trained on: with the candidates' words, which some methods read."""
    return replace(features.compute(scene, vectors), texts=scene.candidates)


class EmbeddingFeatures:
    """The paper's inputs: the embedded state beside the embedded candidate."""

    def texts(self, scene: Scene) -> Iterable[str]:
        return scene.texts

    def compute(self, scene: Scene, vectors: Vectors) -> Inputs:
        states = [embedded_window(each, vectors) for each in scene.windows]
        actions = vectors.of(scene.candidates).astype(np.float16)
        return Inputs(np.array(states, np.float16), actions, np.zeros((*scene.pools.shape, 0), np.float16), scene.pools)

    def without(self, dialogue: Dialogue) -> "EmbeddingFeatures":
        return self

    def arrays(self) -> dict[str, np.ndarray]:
        return {}
