"""How much of one text's vocabulary stands in another."""

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from dialcli import speech

_STEM = 6


def stems(text: str) -> set[str]:
    """Return the beginnings of the text's content words."""
    return {word[:_STEM] for word in speech.words(text) if len(word) > 2 and word not in ENGLISH_STOP_WORDS}


def share_in(text: str, known: set[str]) -> float:
    """Return the share of the text's stems that are known."""
    return len((own := stems(text)) & known) / max(len(own), 1)
