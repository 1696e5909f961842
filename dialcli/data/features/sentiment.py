"""VADER's polarity of a text, which several rewards use."""

from functools import cache

import numpy as np
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from dialcli import speech
from dialcli.data.decisions import Decision


def polarity_of_reply(decision: Decision) -> float:
    """Return the polarity of the next turn, or NaN if that is missing or not the partner's."""
    for reply in decision.dialogue.turns[decision.turn + 1 : decision.turn + 2]:
        if reply.role == "partner":
            return polarity(reply.text)
    return np.nan


def polarity(text: str) -> float:
    """Return VADER's compound score of the fluent text, from -1 to 1."""
    return _vader().polarity_scores(speech.fluent(text))["compound"]


@cache
def _vader() -> SentimentIntensityAnalyzer:
    return SentimentIntensityAnalyzer()
