"""Turns capitals into ordinary case, with the brief's own spelling of names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from dialcli.documents.document import in_capitals, split_number

_WORD = re.compile(r"[^\W\d_]+(?:\.[^\W\d_](?![^\W\d_]))*")
_SMALL_IN_NAMES = {"of", "the", "and", "for", "in", "on", "ex", "rel", "de", "re", "to"}
_INITIALISM = re.compile(r"(?:\w\.)+\w|[B-DF-HJ-NP-TV-XZ]{2,5}|[IVX]+|USA")
_ABBREVIATED_WORDS = {"ltd", "st", "mr", "mrs", "dr", "jr", "sr", "mfg", "bd"}


class Casing:
    """A casing learns from a brief's prose how each word is capitalised, to rewrite text that is all in capitals."""

    def __init__(self, prose: Iterable[str]) -> None:
        self._prose = "\n".join(text for text in prose if not in_capitals(text))
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        # A capital that opens a sentence tells nothing, and nor do those of a run of capitals.
        for clause in re.split(
            r"[.?!:][\u201d\"]?\s+(?=[\u201c\"]?[A-Z])|\n|\b[A-Z]{2,}(?: [A-Z]{2,})+\b", self._prose
        ):
            words = _WORD.findall(clause)
            for word in words[0 if words and words[0][1:] != words[0][1:].lower() else 1 :]:
                self._spellings[word.lower()][word] += 1
            for pair in pairwise(words[1:]):
                self._spellings[" ".join(pair).lower()][" ".join(pair)] += 1

    def heading(self, text: str) -> str:
        """Return the text in sentence case if it was in capitals, or else unchanged."""
        if not in_capitals(text):
            return text
        number, text = split_number(text)
        words = ["", *_WORD.findall(text), ""]
        neighbours = iter(zip(words, words[1:], words[2:], strict=False))
        text = _WORD.sub(lambda found: self._among(found, *next(neighbours)), text)
        return f"{number} ".lstrip() + re.sub(r"^\W*\w", lambda start: start[0].upper(), text)

    def name(self, text: str) -> str:
        """Return a name that was in capitals as the prose spells it, or else capitalised word by word."""
        if not re.sub(r"\bMa?c(?=[A-Z])", "", text).isupper() and not in_capitals(text):
            return text
        for found in re.finditer(re.escape(text), self._prose, re.IGNORECASE):
            if found[0][0].isupper() and not in_capitals(found[0]) and not found[0].split()[-1].islower():
                return found[0]
        return _WORD.sub(self._in_name, text)

    def _among(self, found: re.Match[str], before: str, word: str, after: str) -> str:
        """A neighbour tells "Second Circuit" from "second reason"."""
        if _is_ending(found):
            return word.lower()
        if re.search(r"\d\w*\)?\($", found.string[: found.start()]):
            return word.lower() if len(word) == 1 else word
        for pair, place in sorted(((f"{word} {after}", 0), (f"{before} {word}", 1)), key=lambda pair: -len(pair[0])):
            if votes := self._spellings.get(pair.lower()):
                return votes.most_common(1)[0][0].split()[place]
        if word == "A":
            return "a"
        votes = self._spellings.get(word.lower())
        return votes.most_common(1)[0][0] if votes else word if _INITIALISM.fullmatch(word) else word.lower()

    def _in_name(self, found: re.Match[str]) -> str:
        word, small = found[0], found[0].lower()
        if _is_ending(found) or (small in _SMALL_IN_NAMES and found.start()):
            return small
        known = self._spellings.get(small)
        if known and not (spelling := known.most_common(1)[0][0]).islower():
            return spelling
        if _INITIALISM.fullmatch(word) and small not in _ABBREVIATED_WORDS:
            return word
        return re.sub(r"^Mc(\w)", lambda start: "Mc" + start[1].upper(), word.capitalize())


def _is_ending(found: re.Match[str]) -> bool:
    """The "S" of "COURT'S"."""
    return len(found[0]) == 1 and found.string[: found.start()].endswith(("'", "\u2019"))
