"""Closes the gaps that some PDF extractors leave within words and before punctuation."""

import re
from collections import Counter

_BEFORE_PUNCTUATION = re.compile(
    r"(?<=[^\s.]) {1,2}(?=[,;:\u201d)\]]|\u2019s\b|\.(?! ?\.))|(?<=\.) (?=[\u201d,;)])|(?<=\w) (?=-(?:\w|\s*$))"
    r"|(?<=[(\u201c]) (?=\w)",
    re.MULTILINE,
)
_WORD = re.compile(r"(?<![\w\u2019'])[A-Za-z]+")
_PAIR = re.compile(r"(?<![\w\u2019'])([A-Za-z]+) (?=([a-z]+)\b(?!-\s*\n))")
_ENDING = re.compile(r"[b-uw-z]|e[ds]|ly|ing|ers?|ions?")
_PREFIX_AND_WORD = {"a", "an", "in", "be", "for", "with", "out", "over", "under", "up", "any", "some", "there", "to"}


def without_stray_spaces(text: str) -> str:
    """Return the text with its broken words and punctuation closed up, if it is full of such gaps, or else as it is."""
    if len(re.findall(r"\w ,", text)) < max(10, 0.05 * text.count(",")):
        return text
    text = _BEFORE_PUNCTUATION.sub("", text)
    words = Counter(word.lower() for word in _WORD.findall(text))
    pairs = [(found[1].lower(), found[2]) for found in _PAIR.finditer(text)]
    joinable = Counter(piece for pair in pairs if "".join(pair) in words for piece in pair)

    def closed(found: re.Match[str]) -> str:
        start, end = found[1].lower(), found[2]
        if start + end not in words or (start in _PREFIX_AND_WORD and len(end) > 2):
            return found[0]
        onwards = _PAIR.match(found.string, found.end())
        if onwards and len(onwards[2]) > 3 and end + onwards[2] in words:
            # As in "the r eference".
            return found[0]
        # A piece that is seldom seen except beside its other half is no word.
        broken = _ENDING.fullmatch(end) or any(joinable[piece] > 0.6 * words[piece] for piece in (start, end))
        return found[1] if broken else found[0]

    return _PAIR.sub(closed, text)
