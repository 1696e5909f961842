"""Word overlap between a reply and its reference."""

from dataclasses import dataclass

from rouge_score.rouge_scorer import RougeScorer

TOP_SELECTION_THRESHOLD = 0.8
_SCORER = RougeScorer(["rouge2", "rougeL"])


@dataclass(frozen=True)
class Overlap:
    rouge_2: float
    rouge_l: float

    @property
    def top_selection(self) -> float:
        """The ROL paper's measure: 1 if the longest common subsequence all but matches the reference."""
        return float(self.rouge_l >= TOP_SELECTION_THRESHOLD)


def overlap(reference: str, reply: str) -> Overlap:
    scores = _SCORER.score(reference, reply)
    return Overlap(scores["rouge2"].fmeasure, scores["rougeL"].fmeasure)
