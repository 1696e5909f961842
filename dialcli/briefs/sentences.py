"""Splits legal prose into the sentences that can be quoted with their page."""

import re
from collections.abc import Iterator, Mapping

from dialcli.briefs.brief import Sentence
from dialcli.briefs.citations import OPENING, is_citation, without_trailing_citation
from dialcli.documents.document import NOTE_MARK, PAGE_BREAK, Paragraph, split_number, unmarked

_MARKS = NOTE_MARK + PAGE_BREAK
_CLOSERS = "\u201d\u2019\"')]"
_GAP = re.compile(
    rf"[.?!][\u201d\u2019\"')\]]*(?: ?{NOTE_MARK})* [{PAGE_BREAK} ]*(?=[\u201c\u2018\"'(\[]*[A-Z\d\xa7\xb6\xc0-\xde])"
)
_ENCLOSED = re.compile(r"\u201c[^\u201c\u201d]*\u201d|(?<![^\s(\[\u2014])\"[^\"]*\"|\((?:[^()]|\([^()]*\))*\)")
_LAST_WORD = re.compile(r"[\w.\u2019']*$")
_INITIALS = re.compile(r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]|[A-Z]|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]+")
_VOLUME_AND_REPORTER = re.compile(r"\b\d{1,3} [A-Z][a-z]{1,6}$")
_NEVER_LAST = re.compile(r"v|vs|mr|mrs|ms|dr|prof|hon|messrs|e\.g|i\.e|cf|viz|pp?|nn?")
_ABBREVIATION = re.compile(
    r"adm|admin|aff|agric|al|ala|am|amend|ann|app|approx|apps|appx|apr|ariz|ark|art|arts|assoc|assocs|atl|att|aug|auth|auto"
    r"|ave|bankr|bhd|bros|bus|cal|cent|cert|ch|chem|cir|civ|cl|cmt|co|colo|com|comm|comp|compl|cong|conn|consol|const|constr"
    r"|cont|corp|cos|crim|dec|decl|def|defs|del|dep|dept|dev|dist|div|doc|econ|ed|eds|educ|elec|emp|eng|enter|enters|env|envtl"
    r"|equip|esq|etc|evid|ex|exch|exec|exh|exp|fed|feb|fig|fin|fla|ga|gen|gov|hist|hosp|ibid|id|ill|inc|ind|indus|info|ins|inst"
    r"|inv|jan|jud|jul|jun|kan|ky|la|lab|litig|mach|mar|mass|med|mem|mich|minn|misc|miss|mo|mont|mot|mun|mut|nat|neb|nev|no|nos"
    r"|nov|oct|okla|op|opp|org|pa|pac|para|pet|petr|petrs|pharm|pharms|pol|proc|prod|prods|prop|prot|pub|reg|regs|rel|rep|res"
    r"|resp|rev|ry|sci|sec|sen|sep|sept|seq|serv|servs|sess|soc|stat|stud|subd|sup|super|supp|sys|tech|tel|telecomm|telecomms"
    r"|tenn|tex|tit|transp|treas|univ|util|va|vol|wash|wis|wyo"
)
_SMALL_ABBREVIATION = re.compile(r"al|ch|cl|cmt|eds?|etc|id|ibid|op|para|pt|rel|seq|subd|tit|vol|approx|cert")
_SENTENCE_START = re.compile(
    r"[\u201c\"]?(?:The|Th(?:at|is|ese|ose|ere|ey|eir|en|us|ough)|Its?|In|If|But|And|Yet|As|An?|At|On|For|Nor|No|Not|So|To|By|We"
    r"|He|She|Her|His|Here|Wh(?:en|ere|ile|at|ether)|Because|Although|After|Before|Under|Even|Each|Both|Neither|Nothing|Such"
    r"|Indeed|However"
    r"|Moreover|Instead|First|Second|Finally|Congress|(?:Petitioner|Respondent|Plaintiff|Defendant)s?)[ ,]"
)
_FEWEST_WORDS, _MOST_WORDS = 3, 150


def split_sentences(text: str) -> list[str]:
    """Split text into sentences that add up to it. A quotation or a parenthesis is never split."""
    enclosed = {place for found in _ENCLOSED.finditer(text) for place in range(found.start() + 1, found.end())}
    ends = [gap.end() for gap in _GAP.finditer(text) if gap.end() not in enclosed and _ends_sentence(text, gap)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def quotable_sentences(paragraph: Paragraph, printed_pages: Mapping[int, str]) -> Iterator[Sentence]:
    """Yield a paragraph's whole sentences of prose, each with its page and without a trailing citation.

    Citations, very short or long sentences, and those with a page break or a footnote's mark within are left out.
    """
    page, opens = paragraph.page, True
    for piece in split_sentences(_unnumbered(paragraph.text)):
        whole = _unnumbered(piece.strip(_MARKS + " "))
        text = without_trailing_citation(whole) if whole.count(" ") < 2 * _MOST_WORDS else ""
        start_page = page + piece[: piece.find(whole)].count(PAGE_BREAK)
        if _is_whole(unmarked(whole)) and _is_quotable(text):
            yield Sentence(text, start_page, printed_pages.get(start_page), opens)
            opens = False
        page += piece.count(PAGE_BREAK)


def jottings(paragraph: Paragraph, printed_pages: Mapping[int, str]) -> Iterator[Sentence]:
    """Yield the paragraph as one sentence, if it can be quoted, for notes that have no whole sentence at all."""
    if _is_quotable(text := _unnumbered(paragraph.text)):
        yield Sentence(text, paragraph.page, printed_pages.get(paragraph.page), True)


def _unnumbered(text: str) -> str:
    """Without "1." or "II.A.", nor the "a." of "1. a."."""
    return split_number(split_number(re.sub(r"^[IVX]+\.[A-Z]\.(?:\d\.)? ", "", text))[1])[1]


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    before, after = text[max(0, gap.start() - 20) : gap.start()], text[gap.end() : gap.end() + 30]
    if before.endswith((" .", "..")) and not before.endswith((". . .", "...")):
        return False
    if not gap[0].startswith(". ") or NOTE_MARK in gap[0]:
        return True
    if _VOLUME_AND_REPORTER.search(before) and after[:1].isdigit():
        return False
    word = _LAST_WORD.findall(before)[0]
    if _NEVER_LAST.fullmatch(word.lower()) and word not in ("P", "N"):
        return False
    abbreviation = _ABBREVIATION if word[:1].isupper() else _SMALL_ABBREVIATION
    if word.isupper() and word.isalpha() and len(word) > 1 and after[:2].istitle() and after[1:2].islower():
        return True
    if not (_INITIALS.fullmatch(word) or abbreviation.fullmatch(word.lower())):
        return bool(word) or before.endswith((*_CLOSERS, "%", ". . .", "...", ". . . "))
    return bool(
        _SENTENCE_START.match(after) or re.match(r"See |Cf\. |Accord |Id\.|Ibid\.|Pet\. App|J\.?A\.? ?\d", after)
    )


def _is_whole(sentence: str) -> bool:
    start = sentence.lstrip("\u201c\u2018\"'[(")[:1]
    opens = (
        (start.isalpha() and not start.islower())
        or (start.isdigit() and not OPENING.match(sentence))
        or sentence.startswith(("[", "<"))
    )
    return opens and sentence.rstrip(_CLOSERS).endswith((".", "?", "!"))


def _is_quotable(text: str) -> bool:
    balanced = text.count("\u201c") == text.count("\u201d") and text.count("(") >= text.count(")") - 1
    return (
        balanced
        and not any(mark in text for mark in _MARKS)
        and _FEWEST_WORDS <= len(text.split()) <= _MOST_WORDS
        and not is_citation(text)
    )
