"""Restores the ligatures that a PDF's font gives no letters for."""

import re
from dataclasses import replace

from dialcli.documents.document import LOST, Line

_WORD = re.compile(rf"[A-Za-z{LOST}]+")
_LIGATURES = ("ffi", "ffl", "ff", "fi", "fl", "ti", "tt", "ft")
# Parts of the words in which each ligature is usual. A space stands for a word's edge.
_USUAL = re.compile(
    r"offic|uffic|effic|diffic|affi[dlnrx]|traffic|suffix|[a-z]ffing|baffl|affl[iu]|(?:[hmrc]u|[nh]i)ffle|offline"
    r"|eff[eou]|diff[eu]|aff[aeor]|off[es ]|suff[eor]|(?:t|r|l|st)iffs? |staff|[cbtl]uff|uff[a-z]*ed|coffe"
    r"| (?:un|re|pre|mis)?fi(?:[cdeflnrstvx]|gu|at|b)|[a-z]ifi[ace]|efi[cnt]|[no]fi[dlnrst]|sfi[ce]|lfi[ls]|bfi|efi[ae]"
    r"| fl[aeiouy]|[ne]fl[aeiou]|[it]fl[eiy]|erfl[ou]"
)


def with_ligatures(pages: list[list[Line]]) -> list[list[Line]]:
    """Return the pages with a ligature for each `LOST` letter where the document or common spelling tells which."""
    if not any(LOST in line.text for lines in pages for line in lines):
        return pages
    words = {word for lines in pages for line in lines for word in _WORD.findall(line.text)}
    known = {word.lower() for word in words}
    mended = {word: _mended(word, known) for word in words if word.count(LOST) == 1 and len(word) > 1}

    def restore(line: Line) -> Line:
        return replace(line, text=_WORD.sub(lambda word: mended.get(word[0], word[0]), line.text))

    return [[restore(line) if LOST in line.text else line for line in lines] for lines in pages]


def _mended(word: str, known: set[str]) -> str:
    before, after = word.split(LOST)
    if (before + after).isupper() and word != f"O{LOST}":
        return word
    # "Th" only begins a word. Within one, it would make "other" of "offer".
    for ligature in _LIGATURES if before else (*_LIGATURES, "Th"):
        if (before + ligature + after).lower() in known:
            return before + ligature + after
    start = len(before) + 1
    for ligature in _LIGATURES:
        spelled = f" {before}{ligature}{after} ".lower()
        usual = (_USUAL.match(spelled, index) for index in range(start + 1))
        if any(found and found.end() >= start + len(ligature) for found in usual):
            return before + ligature + after
    return word
