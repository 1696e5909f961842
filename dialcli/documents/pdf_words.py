"""The words of a PDF page, each with its place and its font."""

import ctypes
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from dialcli.documents.document import LOST
from dialcli.documents.pdf_clipping import is_clipped

# PDFium puts U+FFFE or U+0002 for a hyphen that ends a line. Digits stand apart, since they may be a footnote's mark.
_PIECE = re.compile(r"\d+|[*\u2020\u2021]+|[^\s\d*\u2020\u2021\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
# A ligature with no letters comes as U+FFFE too, as its place in TeX's fonts, or as a private character.
_TEX_OR_PRIVATE = r"[\x0b\x0c\x0e\x0f\x1b-\x1f\ue000-\uefff\uf100-\uf8ff]"
_UNNAMED = re.compile(rf"\ufffe|{_TEX_OR_PRIVATE}(?:(?=[a-z])|(?<=[a-z].))")
_BOLD_NAME = re.compile(rb"bold|black|demi|heavy|cmbx|-medi\b", re.IGNORECASE)
_ITALIC_NAME = re.compile(rb"ital|oblique|-it\b|cmti", re.IGNORECASE)
_ITALIC_FLAG, _BOLD_FLAG = 1 << 6, 1 << 18


class Word(NamedTuple):
    """A word is a run of characters with its place and font. Digits and footnote signs are words of their own."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    italic: bool
    spaced: bool
    """A space comes before it."""


def page_words(text_page: pdfium.PdfTextPage, *, heed_clipping: bool = False) -> Iterator[Word]:
    """Yield a page's words in the file's order. Text at an angle to the rest, such as a watermark, is left out.

    With `heed_clipping`, which is slow, so is text that is cut away.
    """
    handle = text_page.raw
    text = _UNNAMED.sub(lambda found: _hyphen_or_lost(handle, found), _characters(text_page))
    pieces = list(_PIECE.finditer(text))
    if not pieces:
        return
    x, y, matrix, box = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX(), raw.FS_RECTF()
    name, flags = ctypes.create_string_buffer(256), ctypes.c_int()
    across, up = _direction(handle, [piece.start() for piece in pieces[:: 1 + len(pieces) // 9]])
    for piece in pieces:
        first, end = piece.span()
        raw.FPDFText_GetMatrix(handle, first, matrix)
        a, b = matrix.a, matrix.b
        if a * across + b * up <= 0.98 * math.hypot(a, b) or (heed_clipping and is_clipped(handle, first)):
            continue
        raw.FPDFText_GetCharOrigin(handle, first, x, y)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        raw.FPDFText_GetFontInfo(handle, first, name, 256, flags)
        yield Word(
            piece[0].replace("\ufffe", "-").replace("\x02", "-"),
            x.value * across + y.value * up,
            max(box.right * across + box.top * up, box.left * across + box.bottom * up),
            x.value * up - y.value * across,
            abs(raw.FPDFText_GetFontSize(handle, first) * (matrix.d * across - matrix.c * up)) or 1.0,
            *_style(name.value, flags.value),
            first > 0 and text[first - 1] in " \t\xa0",
        )


def _characters(text_page: pdfium.PdfTextPage) -> str:
    """One character for each of PDFium's indexes."""
    text, count = text_page.get_text_range(), text_page.count_chars()
    if len(text) == count:
        return text
    codes = (raw.FPDFText_GetUnicode(text_page.raw, index) for index in range(count))
    return "".join(chr(code) if 0 < code <= 0x10FFFF else LOST for code in codes)


def _hyphen_or_lost(handle: object, found: re.Match[str]) -> str:
    return found[0] if found[0] == "\ufffe" and raw.FPDFText_GetUnicode(handle, found.start()) else LOST


def _direction(handle: object, samples: list[int]) -> tuple[int, int]:
    """The way that most of the text runs, to a quarter turn."""
    turns = [round(raw.FPDFText_GetCharAngle(handle, index) / (math.pi / 2)) % 4 for index in samples]
    return ((1, 0), (0, -1), (-1, 0), (0, 1))[max(range(4), key=turns.count)]


@lru_cache(maxsize=256)
def _style(name: bytes, flags: int) -> tuple[bool, bool]:
    return bool(flags & _BOLD_FLAG or _BOLD_NAME.search(name)), bool(flags & _ITALIC_FLAG or _ITALIC_NAME.search(name))
