"""Tells citations from prose."""

import re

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
_CASE_NAME = re.compile(r"(?:[A-Z][\w.\u2019'&-]* ){1,6}v\. ")
_PARENTHESIS = re.compile(r"\([^()]*\)")
_SMALL_WORD = re.compile(r"(?<![\w.\u2019'-])[a-z][a-z\u2019']+")
_OF_CITATIONS = re.compile(
    r"of|the|and|at|in|re|et|al|ex|rel|for|on|to|de|seq|supra|infra|notes?|nn|pp|eds?|art|cl|ch|cmt|cert|denied|id|ibid"
    r"|see|also|cf|generally|slip|op|amend|para|pt|vs|ante|post|available|https?|www|(?:aff|rev).[dg]|other|grounds|advisory|committee(?:.s)?"
)
_PAUSE = re.compile(r"[,;][\u201d\u2019\"]* |(?<=[\u201d\"]) | (?=\()")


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


def _prose_words(text: str) -> list[str]:
    for _ in range(3):
        text = _PARENTHESIS.sub("", text)
    return [word for word in _SMALL_WORD.findall(text) if not _OF_CITATIONS.fullmatch(word)]
