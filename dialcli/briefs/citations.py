"""Tells citations from prose, and takes them out of it."""

import re
from collections.abc import Iterator

_SIGNAL = r"(?:see|cf\.|accord|e\.g\.|but see|but cf\.|contra|id\.|ibid\.|supra|infra|quoting|citing)(?!\w)"
_RECORD = (
    r"(?:Pet(?:rs?)?\.|Resp(?:ts?)?\.|App(?:x|\u2019x|'x)?\.?\s|J\.?A\.?[ -]?\d|[12]?-?S?ER[ -]?\d"
    r"|R\.|Tr\.|Br\.|Op\.|Dkt\.|Doc\.|ECF"
    r"|ROA\.|Ex\.|Compl\.|C\.A\.|Add\.|[AS]-?\d|U\.S\. Br|Fed\. R\.|\u00a7|\u00b6)"
)
_REPORTER = r"\d+ (?:[A-Z][\w\u2019']*\. ?[A-Z\d\u00a7a]|WL )"
OPENING = re.compile(rf"\(?(?:(?i:{_SIGNAL})|{_RECORD}|{_REPORTER})")

_SIGNALLED = re.compile(rf"\(?(?:{_SIGNAL}|compare\b.*\d)", re.IGNORECASE)
_ADDRESS = re.compile(r"\bavailable at \S+[./]\w|https?://")
# A comma before "Inc. v." or "Tex. v." is within the name.
_CASE_NAME = re.compile(r"(?!(?:[A-Z][a-z]{1,3}\.|[A-Z.]{2,6}) v\. )(?:[A-Z][\w.\u2019'&-]* ){1,6}v\. ")
_PARENTHESIS = re.compile(r"\([^()]*\)")
_SMALL_WORD = re.compile(r"(?<![\w.\u2019'-])[a-z][a-z\u2019']+")
_OF_CITATIONS = re.compile(
    r"of|the|and|at|in|re|et|al|ex|rel|for|on|to|de|seq|supra|infra|notes?|nn|pp|eds?|art|cl|ch|cmt|cert|denied|id|ibid"
    r"|see|also|cf|generally|slip|op|amend|para|pt|vs|ante|post|available|https?|www|(?:aff|rev).[dg]|other|grounds|advisory|committee(?:.s)?"
)
_PAUSE = re.compile(r"[,;][\u201d\u2019\"]* |(?<=[\u201d\"]) | (?=\()")

CASE_REPORTER = (
    r"\d{1,4} (?:U\. ?S\.(?! ?C)|US |S\. ?Ct\.|F\.(?! ?Reg)|Fed\. ?(?:App|Cl)|[NS]\.[A-Z]\.(?! ?[A-Z])|B\.R\.|WL "
    r"|(?:[A-Z][A-Za-z]{0,4}+\.? ?){1,3}\d(?:d|th)\b|(?:Wheat|Cranch|Pet|How|Wall|Dall)\b"
    r"|[A-Z][A-Za-z.]{0,5}\. (?:App\. )?\d+[\d, -]* \((?:1[89]|20)\d\d\))"
)
"""A volume of law reports and the beginning of their name."""

_BRACKETED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_TERM = (
    r"(?:[A-Z\d\u00a7\u00b6*&_\u2013-][^\s,;:()\u2014\u201c\u201d\"]*|at"
    r"|[np]{1,2}\.\d*|et seq\.|(?:art|cl|ch|id|ibid|op)\."
    r"|slip|supra|infra)(?![^\s,;:()\u2014\u201d\".])"
)
_LAST_TERM = rf"{_TERM}(?:(?<=\d)|(?<=\d[a-z])|(?<=[Ii]d\.)|(?<=supra|infra)|(?<=seq\.))"
_PLACE = rf"(?:(?>{_TERM}|{_BRACKETED}) ?+){{0,14}}(?:{_BRACKETED}|{_LAST_TERM})"
_NAME = r"(?:(?:[A-Z&][\w.\u2019'&-]*+|v\.|of|the|for|re|ex|rel\.|de)(?: ?,)? ){1,14}?"
_SIGNALS = rf"(?:(?i:{_SIGNAL}|also|generally),? )+"
_SOURCE = rf"(?=(?:{_RECORD}|{_REPORTER}|{CASE_REPORTER}|Nos?\. \d|\d+ CFR|pp?\. \d|(?i:id\.|ibid\.|supra|infra)))"
_HISTORY = r"(?:(?:aff|rev|reh)['\u2019][dg]|cert\.|vacated|modified|overruled|abrogated)[a-z ]{0,25},? "
_ONE_CITATION = (
    rf"{_SOURCE}{_PLACE}(?: ?, (?:{_HISTORY})?(?=[\d*\u00a7\u00b6]|at |supra|infra|slip op|n\.){_PLACE}){{0,8}}"
)
_CITED = re.compile(_ONE_CITATION)
_NAMED_AND_CITED = re.compile(rf"(?:{_SIGNALS})?(?:{_NAME})??{_ONE_CITATION}")
_SET_OFF = re.compile(r" ?[,;] |,?[\u201d\"],? |\u2014")
_ASIDE = re.compile(rf" {_BRACKETED}")
_EDITORIAL = re.compile(
    r"\((?:[\w ,;]*\b(?:emphas[ie]s|citations?|quotations?|quotes|footnotes?|alterations?|brackets)\b[\w ,;]*"
    r"\b(?:added|omitted|original|supplied|altered|removed|ours)|cleaned up|per curiam|en banc)\)",
    re.IGNORECASE,
)
_PINPOINT = re.compile(
    r"\u00b6|\bat \*?\d|\b[A-Z][A-Za-z]{0,5}\. ?\d|\bEx(?:h?s?\.|hibit) |^\(Complaint\b|\b(?:Br|Mem)\..*\d"
)
_CITES = re.compile(r"\d|\b(?:id\.|ibid\.|supra|infra)", re.IGNORECASE)
_DATE = re.compile(r"\((?:[A-Z][a-z]{2,3}\. \d{1,2}, )?\d{4}\)")


def is_citation(sentence: str) -> bool:
    """Tell whether a sentence only cites: it opens with a signal like "See", gives a URL, or has hardly any prose."""
    if _SIGNALLED.match(sentence) or _ADDRESS.search(sentence):
        return True
    words = _prose_words(sentence)
    numbers = sum(any(map(str.isdigit, word)) for word in sentence.split())
    return not words or (len(words) == 1 and numbers > 1 and not sentence.endswith(f"{words[0]}."))


def without_trailing_citation(sentence: str) -> str:
    """Cut off any citation that ends the sentence. What is left has no full stop, since the page has none there."""
    for pause in _PAUSE.finditer(sentence):
        head, tail = sentence[: pause.end()], sentence[pause.end() :]
        cited_case = pause[0] != " " and head.count(" ") > 4 and _CASE_NAME.match(tail)
        if not (OPENING.match(tail) or cited_case) or head.count("(") != head.count(")"):
            continue
        cites = any(map(str.isdigit, tail)) or "id." in tail.lower()
        if cites and not _prose_words(tail) and ", and " not in _PARENTHESIS.sub("", tail):
            return head.rstrip(",; ")
    return sentence


def spoken(text: str) -> str:
    """Return a sentence as a judge would read it aloud, with an ellipsis for each citation inside it.

    A case's name or a statute stays if the sentence needs it. What stands between ellipses is still word for word.
    """
    runs, position = [], 0
    for start, end in sorted([*_cited_asides(text), *_set_off_citations(text)]):
        if start >= position:
            runs.append(text[position:start])
        position = max(position, end)
    if not runs:
        return text
    runs = [run.strip(", ") for run in (*runs, text[position:])]
    worded = [run.lstrip("; ") for run in runs if any(map(str.isalnum, run))]
    # A closing quotation mark is kept, but a stop is not.
    ending = "" if any(map(str.isalnum, runs[-1])) else " \u2026" + runs[-1].strip(".; ")
    return " \u2026 ".join(worded) + ending


def _cited_asides(text: str) -> Iterator[tuple[int, int]]:
    """Find parentheses such as "(Br. 23)" and "(emphasis added)"."""
    for found in _ASIDE.finditer(text):
        aside = found[0].lstrip()
        points = _PINPOINT.search(aside) or re.search(CASE_REPORTER, aside) or OPENING.match(aside)
        bare = points and not _prose_words(aside[1:-1]) and not _DATE.fullmatch(aside)
        if bare or (_SIGNALLED.match(aside) and _CITES.search(aside)) or _EDITORIAL.fullmatch(aside):
            yield found.span()


def _set_off_citations(text: str) -> Iterator[tuple[int, int]]:
    """Find citations that follow a comma, a semicolon, a dash or a quotation."""
    for pause in _SET_OFF.finditer(text):
        start, after_quotation = pause.end(), bool(re.search(r"[\u201d\"]", pause[0]))
        signalled = _SIGNALLED.match(text, start)
        # After a mere comma, a name may be the sentence's subject.
        found = (_NAMED_AND_CITED if signalled or after_quotation or ";" in pause[0] else _CITED).match(text, start)
        if not found or not _CITES.search(found[0]):
            continue
        closed = re.match(r" ?(?:[,;:.\u2014)\u201d\"]|$)", text[found.end() :])
        reporter = re.match(CASE_REPORTER, found[0]) and pause[0] != "\u2014"
        if reporter or (closed and (signalled or after_quotation or not _is_needed(text[: pause.start()], found[0]))):
            yield found.span()


def _is_needed(before: str, citation: str) -> bool:
    """A statute is needed in "Thus, 9 U.S.C. 1, which", but not in "the Harbor Act, 9 U.S.C. 1, which"."""
    statute = re.search(r"\u00a7|U\. ?S\. ?C|C\.?F\.?R|Fed\. R\.", citation)
    return bool(statute) and not re.search(r" (?:[A-Z]\S*|of \d{4}|\([^()]*\))$", before)


def _prose_words(text: str) -> list[str]:
    for _ in range(3):
        text = _PARENTHESIS.sub("", text)
    return [word for word in _SMALL_WORD.findall(text) if not _OF_CITATIONS.fullmatch(word)]
