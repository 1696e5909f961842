"""The time and memory of a round of `train rol` after encoding, on a corpus's training split and on copies of it.

python -m benchmarks.speed.training_growth WORKSPACE COPIES

Random vectors stand in for the encoder, whose time is a fixed cost for each text.
"""

import json
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.speed.training import transitions_of
from dialcli.backends.encoder import Encoder
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Dialogue
from dialcli.methods.rankers.batches import fit_scales
from dialcli.methods.rankers.rol import RewardOnTheLine
from dialcli.workspace import Workspace

_AT_ONCE = 4096


class RandomEncoder(Encoder):
    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        rng = np.random.default_rng(0)
        for start in range(0, len(texts), _AT_ONCE):
            rows = list(range(start, min(start + _AT_ONCE, len(texts))))
            yield rows, rng.standard_normal((len(rows), self.width), np.float32) / self.width**0.5


def copied(dialogue: Dialogue, copy: int) -> Dialogue:
    turns = tuple(replace(turn, text=turn.text.replace(" the ", f" th{copy} ", 1)) for turn in dialogue.turns)
    return replace(dialogue, id=f"{dialogue.id}/{copy}", case=f"{dialogue.case}/{copy}", turns=turns)


def main(folder: str, copies: str) -> None:
    held = [0]

    def watch() -> None:
        """Mapped pages are left out: the system takes those back when it needs them."""
        while True:
            memory = psutil.Process().memory_info()
            held[0] = max(held[0], memory.rss - memory.shared)
            time.sleep(0.2)

    threading.Thread(target=watch, daemon=True).start()
    store = Workspace(Path(folder)).corpora
    corpus = store.get("oyez")
    dialogues = [
        copied(each, copy) for copy in range(int(copies)) for each in store.read(corpus, corpus.select("train"))
    ]
    started = time.process_time()
    transitions = transitions_of(dialogues, Embedder(RandomEncoder()))
    built = time.process_time()
    with TemporaryDirectory() as scratch:
        RewardOnTheLine().learn_from(transitions, fit_scales(transitions.inputs), 0, "cpu", Path(scratch) / "run")
    seconds = {"transitions_s": round(built - started), "training_s": round(time.process_time() - built)}
    print(
        json.dumps(
            {"dialogues": len(dialogues), "transitions": len(transitions.rewards), "peak_mb": held[0] >> 20} | seconds
        )
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
