"""Word overlap between a reply and its reference."""

from dataclasses import dataclass

from rouge_score.rouge_scorer import RougeScorer

TOP_SELECTION_THRESHOLD = 0.8
_SCORER = RougeScorer(["rouge2", "rougeL"])


@dataclass(frozen=True)
class Overlap:
    """An overlap holds the ROUGE-2 and ROUGE-L F-measures of a reply against its reference."""

    rouge_2: float
    rouge_l: float

    @property
    def top_selection(self) -> float:
        """Return the ROL paper's measure: 1 if the longest common subsequence all but matches the reference, or 0."""
        return float(self.rouge_l >= TOP_SELECTION_THRESHOLD)


def overlap(reference: str, reply: str) -> Overlap:
    """Score a reply against its reference by ROUGE-2 and ROUGE-L, without stemming."""
    scores = _SCORER.score(reference, reply)
    return Overlap(scores["rouge2"].fmeasure, scores["rougeL"].fmeasure)
