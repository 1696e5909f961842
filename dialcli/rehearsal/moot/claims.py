"""Which sentences make sense when quoted alone, and how much they ask for an answer."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from dialcli.taskspec.moot import Signs, sign

_WORDS = range(9, 41)
_BEST_LENGTH = 24
_ENOUGH_SUBSTANCE = 8
_TERM_USES = 4
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
# Brackets, ellipses, lists and citations cannot be read aloud.
_UNSPEAKABLE = re.compile(
    r"[\[\]¶•:;?]|\. ?\. ?\.|…|(?<![\w)])\(\w\)\s|\d+ [A-Z][\w. ]{0,12}\.\w* \d|\bat \d|\bApp\. |\(\d{4}\)|\d[a-z]\b"
)
_END = re.compile(r'[.,!]?([”"\u2019]*)$')


@dataclass(frozen=True)
class Claim:
    """A claim is a sentence that can be quoted alone, less any connective or words of granting that led into it."""

    quote: str
    grants: bool
    force: float
    """From its wording alone, on the scale of a cosine."""


def claim(sentence: str, signs: Signs, *, just_said: bool = False) -> Claim | None:
    """Return the sentence as a claim, or None if it would not make sense read aloud and alone.

    A sentence that was `just_said` may depend on its neighbours, as everyone has heard them.
    """
    text = sign(signs.connective).sub("", sentence)
    quote = sign(signs.granting).sub("", text)
    length, quoted = len(quote.split()), sum(len(part.split()) for part in re.findall('[“"]([^“”"]*)[”"]', quote))
    balanced = (
        quote.count("“") == quote.count("”") and quote.count('"') % 2 == 0 and quote.count("(") == quote.count(")")
    )
    if length not in _WORDS or not balanced or quoted > length / 2:
        return None
    dependent = bool(sign(signs.dependent).search(quote))
    if _UNSPEAKABLE.search(quote) or sign(signs.reported).search(quote) or (dependent and not just_said):
        return None
    force = 0.07 * min(len(sign(signs.contested).findall(quote)), 2)
    if sign(signs.attacking).search(quote):
        force += 0.08
    substance = len({word.lower() for word in _WORD.findall(quote)} - _stop_words())
    thin = 0.1 if dependent else 0.0
    if sign(signs.bare).search(quote):
        thin += 0.2
    thin += 0.03 * max(_ENOUGH_SUBSTANCE - substance, 0)
    return Claim(quote, quote != text, force - thin - 0.006 * max(length - _BEST_LENGTH, 0) - 0.15 * quoted / length)


def is_rule(quote: str, signs: Signs) -> bool:
    """Tell whether the quote is worded as a general rule, and not in the past tense."""
    return bool(sign(signs.general).search(quote)) and not sign(signs.past).search(quote)


def as_sentence(quote: str) -> str:
    """Return the quote with a capital and a full stop: it may have lost a connective, or a citation."""
    return _END.sub(r".\1", quote[:1].upper() + quote[1:], count=1)


class Usage:
    """A usage counts how a body of text capitalises and pairs its words."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self._inside, self._pairs = Counter[str](), Counter[str]()
        for sentence in sentences:
            self._inside.update(_WORD.findall(sentence)[1:])
            self._pairs.update(_pairs(sentence))

    def clause(self, quote: str) -> str:
        """Return the quote without its full stop, and without its capital unless that is a name's."""
        first = next(iter(_WORD.findall(quote)), "").partition("-")[0]
        common = first.lower() in _stop_words() or self._inside[first.lower()] > self._inside[first]
        text = quote.replace(first, first.lower(), 1) if common and first != "I" and first.istitle() else quote
        return _END.sub(r"\1", text, count=1)

    def term(self, quote: str) -> str:
        """Return the first term that the quote puts in quotation marks, or an empty string.

        A term of more than one word counts only if the writer uses it often.
        """
        marked = re.findall(r'[“"]([a-z][a-z -]{3,30})[.,]?[”"]', quote)
        return next((each for each in marked if " " not in each or self._pairs[each] >= _TERM_USES), "")


def _pairs(sentence: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(_WORD.findall(sentence))]


def _stop_words() -> frozenset[str]:
    # Its import takes a second, which the first screen must not wait for.
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return frozenset(ENGLISH_STOP_WORDS)
