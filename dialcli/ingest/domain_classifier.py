"""Guesses a case's domain from its words, for cases that the Supreme Court Database does not cover."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from dialcli.dialogue import Dialogue

DOMAINS = ("civil-rights", "commerce", "criminal", "environment", "immigration", "ip", "labor", "others", "regulatory")
WEIGHTS = "domains.safetensors"
_HASHER = HashingVectorizer(n_features=1 << 15, alternate_sign=False, norm=None, token_pattern=r"\b[a-z]{3,}\b")


@dataclass(frozen=True)
class DomainClassifier:
    """The classifier is a logistic regression on TF-IDF of hashed words, so its weights hold no text."""

    idf: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, dialogues: Sequence[Dialogue]) -> "DomainClassifier":
        """Train on dialogues whose domains are known, with balanced classes, and keep the weights as float16."""
        counts = _HASHER.transform([_all_text(dialogue) for dialogue in dialogues])
        idf = np.log((1 + len(dialogues)) / (1 + np.asarray((counts > 0).sum(axis=0)).ravel()))
        labels = [DOMAINS.index(dialogue.domain) for dialogue in dialogues]
        model = LogisticRegression(C=30, class_weight="balanced", max_iter=500).fit(_features(dialogues, idf), labels)
        return cls(*(np.ascontiguousarray(array, np.float16) for array in (idf, model.coef_, model.intercept_)))

    def predict(self, dialogue: Dialogue) -> str:
        """Return the likeliest of `DOMAINS`, from the dialogue's context and turns."""
        features = _features([dialogue], self.idf.astype(np.float32))
        return DOMAINS[int(np.argmax(self.weights[:, features.indices] @ features.data + self.bias))]

    def save(self, path: Path) -> None:
        """Write the three arrays as a safetensors file."""
        path.write_bytes(safetensors.numpy.save(vars(self)))


@cache
def shipped_classifier() -> DomainClassifier:
    """Return the classifier whose weights come with dialcli, loading it only once."""
    return DomainClassifier(**safetensors.numpy.load((files("dialcli_models") / WEIGHTS).read_bytes()))


def _all_text(dialogue: Dialogue) -> str:
    return " ".join([dialogue.context, *(turn.text for turn in dialogue.turns)])


def _features(dialogues: Sequence[Dialogue], idf: np.ndarray) -> sparse.csr_matrix:
    """The summary and the whole argument count equally; most old cases have only the argument."""
    views = [dialogue.context for dialogue in dialogues], [_all_text(dialogue) for dialogue in dialogues]
    summary, argument = (normalize(_HASHER.transform(texts).log1p().multiply(idf).tocsr()) for texts in views)
    return normalize(summary + argument)
