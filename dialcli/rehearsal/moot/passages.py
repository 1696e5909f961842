"""A document's passages: one to three sentences that can be read aloud alone, as the passage model sees them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np
from scipy.special import softmax

from dialcli import speech
from dialcli.briefs.brief import Brief, Section, Sentence
from dialcli.briefs.citations import spoken
from dialcli.dialogue import Source
from dialcli.rehearsal.moot.tags import KIND, KINDS, NEEDS, OWNER, OWNERS, WORTH, Kind, Owner

_FEWEST_WORDS, _FULL_WORDS, _EASY_WORDS, _MOST_WORDS = 12, 24, 45, 80
_COST_A_WORD = 0.012
_COST_A_MARK = 0.08
_COST_OF_DOUBT, _COST_OF_CONTEXT = 0.6, 0.07
_SURE_OF_KIND = 0.55
"""Below it a passage is a plain reason, whose asks fit anything."""
_HEADING_WORDS = 16
# These cannot be read aloud.
_MARKS = re.compile(r"[\[(§…]|\. ?\. ?\.|\* ?\* ?\*")
_REFERS_BACK = re.compile(
    r"(?i)(?:th(?:at|is|ese|ose|ey|eir)|such|its?|s?he|his|her|nor|neither)\b(?! (?:court|case)\b)"
)
_MAY_REFER_BACK = re.compile(
    r"(?i)\b(?:th[eo]se|such(?! as)|the same|this(?! court| case)|(?:to|of|in|on|with|for|under|from|by|…) that)\b"
)
_CONNECTIVE = re.compile(
    r"(?:(?:Moreover|Indeed|However|Thus|Therefore|Accordingly|Further(?:more)?|Finally|First|Second|Third|Fourth|Next"
    r"|Instead|Rather|Nevertheless|Nonetheless|Similarly|Likewise|Additionally|In (?:addition|fact|short|sum|any event)"
    r"|For (?:example|instance)|[BI][yn] contrast|To the contrary|As a result),|But|And|Yet) "
)


@dataclass(frozen=True, eq=False)
class Passage:
    """A passage ends with the sentence that it is about, after those that this needs."""

    brief: Brief
    section: Section
    sentences: tuple[Sentence, ...]
    kinds: dict[Kind, float]
    """The probability of each."""
    owner: Owner
    sure_of_owner: float
    against: float
    """Its worth, from 0 to 3, when it is read to the other side's counsel."""
    own: float
    """Its worth when it is read to its author's."""

    @property
    def kind(self) -> Kind:
        """Return the likeliest kind, or `reason` if none is likely enough."""
        likeliest = max(self.kinds, key=self.kinds.__getitem__)
        return likeliest if self.kinds[likeliest] > _SURE_OF_KIND else "reason"

    @cached_property
    def text(self) -> str:
        """Return the passage as it is read aloud."""
        return _aloud(self.sentences)

    @property
    def sources(self) -> list[Source]:
        """Return its words as they stand, with a source for each sentence on each page."""
        found = []
        for each in self.sentences:
            found.append(self._source(each.text[: each.page_break or None], each.page, each.printed_page))
            if each.last_page:
                found.append(self._source(each.text[each.page_break :], each.last_page, each.last_printed_page))
        return found

    def _source(self, words: str, page: int, printed: str | None) -> Source:
        if printed or self.brief.pages > 1:
            where = f"p. {printed}" if printed else f"page {page} of the file"
        elif self.section.headings:
            where = f"under “{speech.shortened(self.section.headings[-1].removesuffix('.'), _HEADING_WORDS)}”"
        else:
            where = self.section.part
        return Source(self.brief.file, page, printed, words.strip(), where)


def passages_of(brief: Brief, outputs: np.ndarray) -> Iterator[Passage]:
    """Yield the passage that ends with each sentence, with as many before it as make it easiest to follow."""
    ends = np.cumsum([len(section.sentences) for section in brief.sections])
    for section, rows in zip(brief.sections, np.split(outputs, ends[:-1]), strict=True):
        enough = np.array([softmax(row[NEEDS]).cumsum() for row in rows])
        # A view that the author only reports or grants must not run together with the author's own.
        views = [(row[OWNER].argmax(), KINDS[row[KIND].argmax()] == "concession") for row in rows]
        for last, row in enumerate(rows):
            readings = {}
            for first in range(last, max(last - 3, -1), -1):
                sentences = section.sentences[first : last + 1]
                if not all(starmap(_goes_on, pairwise(sentences))) or (
                    any(views[last]) and views[first] != views[last]
                ):
                    break
                doubt = 1 - enough[last, last - first] * enough[first, 0] ** (first < last)
                readings[sentences] = _cost(_aloud(sentences), doubt) + _COST_OF_CONTEXT * (last - first)
            sentences = min(readings, key=readings.__getitem__)
            if (cost := readings[sentences]) < math.inf:
                kinds = dict(zip(KINDS, softmax(row[KIND]).tolist(), strict=True))
                owner = OWNERS[row[OWNER].argmax()]
                sure = float(softmax(row[OWNER]).max())
                yield Passage(brief, section, sentences, kinds, owner, sure, *(row[WORTH] - cost).tolist())


def _cost(text: str, doubt: float) -> float:
    """What a reading loses in worth by being hard to follow, and by the `doubt` that it lacks its context."""
    if not _FEWEST_WORDS <= (words := len(text.split())) <= _MOST_WORDS or text.endswith(":"):
        return math.inf
    length = _COST_A_WORD * (max(words - _EASY_WORDS, 0) + max(_FULL_WORDS - words, 0))
    refers_back = 1 if _REFERS_BACK.match(text) else 0.5 if _MAY_REFER_BACK.search(speech.sentences(text)[0]) else 0
    return length + _COST_A_MARK * len(_MARKS.findall(text)) + _COST_OF_DOUBT * max(doubt, refers_back)


def _goes_on(before: Sentence, sentence: Sentence) -> bool:
    return sentence.follows or (sentence.in_block and before.text.endswith(":"))


def _aloud(sentences: tuple[Sentence, ...]) -> str:
    """A first word that only joins the passage to what went before is left out, and the rest stays as it stands."""
    said = " ".join(_stopped(spoken(each.text)) for each in sentences)
    return said[opening.end() :] if (opening := _CONNECTIVE.match(said)) else said


def _stopped(sentence: str) -> str:
    """A sentence may have lost its full stop with its citation."""
    bare = sentence.rstrip("”\u2019\"')")
    return sentence if bare.endswith((".", "?", "!", ":")) else f"{bare.rstrip(',;')}{sentence[len(bare) :]}."
