"""Tells a hyphen that only breaks a word from one that belongs to it."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]{1,40})-$")
_RESUMED = re.compile(r"[^\W\d_]+")
_HYPHENATED_STARTS = {"self", "ill", "well", "quasi", "cross", "half", "post", "all"}
_SOLID_STARTS = re.compile(r"with|there|where|here|over|under|out|for|fore|how|any|some|not|can|the|pro|per|counter")
_SOLID_ENDS = re.compile(r"able|less|ship|ally|ever|self|selves|ward|wise|hood|age|ate|ant|ion|ions|ties|red|led")
_ADVERB = re.compile(r"\w{3,}(?<!p)ly")
_STEM = 3


class Hyphens:
    """This class decides whether a hyphen at a line's end stays, by how the document spells the word elsewhere."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._spellings: Counter[str] = Counter()
        breaks = []
        for above, line in pairwise(["", *(line.lower() for line in lines)]):
            words = _WORD.findall(line)
            if above.endswith("-") and (start := _BROKEN.search(above)) and (end := _RESUMED.match(line)):
                breaks.append(start[1] + end[0])
                words = words[1:]
            for word in words[:-1] if line.endswith("-") else words:
                parts = word.split("-")
                self._spellings.update(parts + ["-".join(pair) for pair in pairwise(parts)] if parts[1:] else parts)
        self._stems = {word[: len(word) - cut] for word in self._spellings for cut in range(_STEM + 1)}
        # A word processor that does not hyphenate breaks lines only at real hyphens.
        self._breaks_words = sum(word in self._spellings for word in breaks) > 0.2 * len(breaks)

    def joined(self, above: str, line: str, between: str = "") -> str:
        """Return `above`, ready to have `line` put after it, with `between` at its end.

        A hyphen that only breaks a word is dropped, and a space is added where the words are separate.
        """
        if re.search(r"\S[-\u2013\u2014/]$", above[-2:]) or line.startswith("\u2014"):
            start, end = _BROKEN.search(above[-42:]), _RESUMED.match(line)
            if start and end and end[0] in ("and", "or") and start[1] + end[0] not in self._stems:
                return f"{above} {between}"
            # As in "separation-of-" and "powers".
            in_compound = start and above.endswith(f"-{start[0]}") and start[1] in ("of", "to", "and", "the", "by")
            rejoins = start and end and not in_compound and self._only_breaks(start[1], end[0])
            return (above[:-1] if rejoins else above) + between
        return f"{above} {between}"

    def _only_breaks(self, start: str, end: str) -> bool:
        new_word = end[0].isupper() and not (start + end).isupper()
        start, end = start.lower(), end.lower()
        solid, hyphenated = self._spellings[start + end], self._spellings[f"{start}-{end}"]
        if solid or hyphenated:
            return solid > hyphenated
        if new_word or not self._breaks_words or len(start) < 2 or len(end) < 2:
            return False
        if _SOLID_ENDS.fullmatch(end) or (start + end)[: max(len(start) + 2, len(start + end) - _STEM)] in self._stems:
            return True
        if (start in _HYPHENATED_STARTS or _ADVERB.fullmatch(start)) and len(end) > 3:
            return False
        two_words = all(len(half) > 2 and half in self._spellings for half in (start, end))
        return not two_words or _SOLID_STARTS.fullmatch(start) is not None
