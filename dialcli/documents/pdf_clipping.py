"""Tells the text that a PDF's page shows from text that is cut away."""

import ctypes

import pypdfium2.raw as raw


def is_clipped(text_page: object, index: int) -> bool:
    """Tell whether a character's run of text lies outside its clipping path, as the rest of a cropped picture does."""
    item = raw.FPDFText_GetTextObject(text_page, index)
    if not item or not (clip := raw.FPDFPageObj_GetClipPath(item)):
        return False
    left, bottom, right, top, x, y = (ctypes.c_float() for _ in range(6))
    raw.FPDFPageObj_GetBounds(item, left, bottom, right, top)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        xs, ys = [], []
        for segment in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, segment), x, y)
            xs.append(x.value)
            ys.append(y.value)
        if xs and (right.value < min(xs) or left.value > max(xs) or top.value < min(ys) or bottom.value > max(ys)):
            return True
    return False
