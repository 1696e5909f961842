"""Our encoder beside `SentenceTransformer.encode`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from sentence_transformers import SentenceTransformer

from benchmarks.speed.timing import in_turns
from dialcli.agents.names import shipped_folder
from dialcli.backends.encoder import DEFAULT_ENCODER, Encoder
from dialcli.data.features.embeddings import Embedder
from dialcli.dialogue import Dialogue
from dialcli.evaluation.ranking import RankingEval
from dialcli.methods.load import load_model
from dialcli.methods.rankers.model import RankingModel
from dialcli.workspace.runs import read_run


class PlainEncoder(Encoder):
    def __init__(self, device: str) -> None:
        super().__init__(DEFAULT_ENCODER, device)
        self._model = SentenceTransformer(DEFAULT_ENCODER, device=device, model_kwargs={"use_kernels": False})
        # A text that is too long keeps its end, in both.
        self._model.tokenizer.truncation_side = "left"

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], np.ndarray]]:
        yield list(range(len(texts))), self._model.encode(list(texts), normalize_embeddings=True)


def compare(texts: Sequence[str], device: str) -> dict[str, float]:
    encoders = PlainEncoder(device), Encoder(DEFAULT_ENCODER, device)
    vectors = np.zeros((2, len(texts), encoders[0].width), np.float32)

    def encode(place: int) -> None:
        for rows, batch in encoders[place].batches(texts):
            vectors[place, rows] = batch

    baseline, tuned = (len(texts) / seconds for seconds in in_turns(lambda: encode(0), lambda: encode(1)))
    cosine = float((vectors[0] * vectors[1]).sum(axis=1).mean())
    return {"ratio": tuned / baseline, "baseline": baseline, "tuned": tuned, "texts": len(texts), "cosine": cosine}


def hit_rates(dialogues: Sequence[Dialogue], ours: Embedder) -> dict[str, float]:
    """Of the shipped ranker, with each encoder."""
    ranker = load_model(None, read_run("bench", 1, shipped_folder() / "ranker"), None, "cpu")
    assert isinstance(ranker, RankingModel)
    ranking = RankingEval(dialogues, {}, ranker.task, ours, hits_only=True)
    baseline, tuned = (
        ranking.earned("hit_at_1", ranking.picks(replace(ranker, embedder=each)))
        for each in (Embedder(PlainEncoder("cpu")), ours)
    )
    margin = 2 * float(np.std(tuned - baseline)) / len(tuned) ** 0.5
    return {"hit_at_1": tuned.mean(), "baseline_hit_at_1": baseline.mean(), "hit_margin": margin, "pools": len(tuned)}
