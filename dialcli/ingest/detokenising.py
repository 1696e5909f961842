"""Undoes DailyDialog's tokenisation, which put spaces around punctuation and lost some after full stops."""

import re

_PLAIN_MARKS = str.maketrans({"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u3002": "."})
_CONTRACTION = re.compile(r"(?<=\w) (?:\\ )?' ?(s|t|m|d|ll|re|ve)\b", re.IGNORECASE)
_MENDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b([Oo]|[Mm]a) ' (?=\w)", r"\1'"),  # o'clock, O'Neal, ma'am
        (r" ' (?=em\b)", " '"),
        (r"(?<!\S)' ([^']+?) '(?!\S)", r"'\1'"),
        (r" '(?!\S)", "'"),
        (r'" ?([^"]*?) ?"', r'"\1"'),
        (r"(?<![\w'])([A-Za-z]|Ph) \. (?=[A-Za-z] ?\.(?!\.)|[B-HJ-Zb-z]\b)", r"\1."),  # p.m., U.S.
        (r"\bwww \. ", "www."),
        (r" (?=[,?!;:%)]|\.(?!\d))", ""),
        (r"(?<=[($\u00a5]) ", ""),
        (r"(?<=\d): (?=\d\d\b)", ":"),
        (r" / ", "/"),
        (r"- -", "--"),
        # A full stop within a word ends a sentence, unless it is part of an abbreviation or an address.
        (r"(?<!\b[A-Za-z])(?<!\bPh)(?<!\bwww)\.(?=[A-Za-z])(?!(?:com|net|org|edu|gov|cn)\b)", ". "),
        (r"(?<=\b[A-Za-z])\.(?=[A-Za-z]{2}|[AI][ '])", ". "),
        (r"(?<='[a-z])\.(?=[A-Za-z])", ". "),
    )
]


def as_typed(tokenised: str) -> str:
    """Return tokenised text with ordinary spacing around its punctuation, and with plain quotes."""
    text = " ".join(tokenised.translate(_PLAIN_MARKS).split())
    text = _CONTRACTION.sub(lambda ending: f"'{ending[1].lower()}", text)
    for pattern, replacement in _MENDS:
        text = pattern.sub(replacement, text)
    return text
