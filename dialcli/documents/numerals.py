"""Numbers as headings and front matter write them."""

_ROMAN_TENS = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
ROMAN = tuple(tens + units for tens in _ROMAN_TENS for units in _ROMAN_UNITS)
"""Each stands at the index of its value."""


def numeral(count: int, form: str | None) -> str:
    """Write a count in `form`, one of Word's names such as "upperRoman", or in digits if that cannot be done."""
    if form in ("upperRoman", "lowerRoman") and 0 < count < len(ROMAN):
        written = ROMAN[count]
    elif form in ("upperLetter", "lowerLetter") and 0 < count <= 26:
        written = chr(ord("a") + count - 1)
    else:
        return str(count)
    return written.upper() if form.startswith("upper") else written
