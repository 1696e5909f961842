"""Splits legal prose into the sentences that can be quoted with their page."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate

from dialcli.briefs.brief import Sentence
from dialcli.briefs.citations import OPENING, is_citation, without_trailing_citation
from dialcli.documents.document import NOTE_MARK, PAGE_BREAK, Paragraph, split_number, unmarked

_MARKS = NOTE_MARK + PAGE_BREAK
_CLOSERS = "\u201d\u2019\"')]"
_GAP = re.compile(
    rf"[.?!](?: ?[\u201d\u2019]|[\"')\]])*(?: ?{NOTE_MARK})* [{PAGE_BREAK} ]*"
    r"(?=[\u201c\u2018\"'(\[]*[A-Z\d\xa7\xb6\xc0-\xde])"
)
_ENCLOSED = re.compile(r"\u201c[^\u201c\u201d]*\u201d|(?<![^\s(\[\u2014])\"[^\"]*\"|\((?:[^()]|\([^()]*\))*\)")
_LAST_WORD = re.compile(r"[\w.\u2019']*$")
# As "U.S", "F.Supp", "J", "Mfg" and "Dep't" are.
_SHORTENED = re.compile(
    r"(?:[A-Za-z]{1,2}\.)+[A-Za-z]|(?:[A-Z][a-z]{0,3}\.)+[A-Z][a-z]{0,3}|[A-Z]|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]+"
    r"|[A-Z][a-z]+(?<!n)[\u2019'][lnrtx]"
)
_VOLUME_AND_REPORTER = re.compile(r"\b\d{1,3} (?:[A-Z][a-z]{0,5}\. )*[A-Z][a-z]{1,6}$")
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
    r"|acad|advert|advoc|alt|bev|broad|cas|cath|coal|coll|commc|coop|corr|cnty|cty|distrib|entm|est|found|gend|grp|guar|haw"
    r"|hous|immigr|indem|indep|int|liab|ltd|merch|metro|ne|phila|pres|priv|publ|rec|rehab|reprod|reps|ret|sav|sch|se|sens|sol"
    r"|subcomm|sur|twp|unif|vill"
)
_SMALL_ABBREVIATION = re.compile(r"al|ch|cl|cmt|eds?|etc|id|ibid|op|para|pt|rel|seq|subd|tit|vol|approx|cert")
_SENTENCE_START = re.compile(
    r"[\u201c\"]?(?:The|Th(?:at|is|ese|ose|ere|ey|eir|en|us|ough)|Its?|In|If|But|And|Yet|As|An?|At|On|For|Nor|No|Not|So"
    r"|To|By|We|He|She|Her|His|Here|Wh(?:en|ere|ile|at|ether)|Because|Although|After|Before|Under|Even|Each|Both"
    r"|Neither|Nothing|Such|Indeed|However|Moreover|Instead|According|Further(?:more)?|Therefore"
    r"|(?:First|Second|Third|[A-Z][a-z]{3,}ly)(?=,))[ ,]"
    r"|See |Cf\. |Accord |Id\.|Ibid\.|Pet\. App|J\.?A\.? ?\d"
)
_SUBJECT = re.compile(r"(?:Congress|(?:Petitioner|Respondent|Plaintiff|Defendant)s?)[ ,]")
_TYPED_NOTE = re.compile(
    rf"(?<=[.?!])(?P<closers>[\u201d\u2019\"')\]]*)(?P<space> ?)\d{{1,3}}"
    rf"(?=$| {PAGE_BREAK}*(?P<next>[\u201c\"\[]*[A-Z].{{0,20}}))"
)
# Tells a citation from a sentence such as "No.", which has no prose either.
_CITES = re.compile(r"\d| v\. |\b(?:id|ibid|see|cf|supra|infra|ex|exhibit)\b|^\(|://", re.IGNORECASE)
_FEWEST_WORDS, _MOST_WORDS = 3, 150


def split_sentences(text: str) -> list[str]:
    """Split text into sentences that add up to it. A quotation or a parenthesis is never split."""
    enclosed = {place for found in _ENCLOSED.finditer(text) for place in range(found.start() + 1, found.end())}
    ends = [gap.end() for gap in _GAP.finditer(text) if gap.end() not in enclosed and _ends_sentence(text, gap)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


def quotable_sentences(paragraph: Paragraph, printed_pages: Mapping[int, str]) -> Iterator[Sentence]:
    """Yield a paragraph's whole sentences of prose, each with its pages and with its citations set apart.

    Very short or long sentences are left out. The first never `follows`, since what stands before it is not known here.
    """
    pieces = split_sentences(_TYPED_NOTE.sub(_as_mark, _unnumbered(paragraph.text)))
    kept: list[Sentence] = []
    page, follows = paragraph.page, False
    for index, piece in enumerate(pieces):
        marked = _unnumbered(piece.strip(_MARKS + " "))
        whole = unmarked(re.sub(rf" {NOTE_MARK}(?!\w)", "", marked))
        leads_in = index == len(pieces) - 1 and whole.endswith(":")
        text = whole if leads_in or whole.count(" ") > 2 * _MOST_WORDS else without_trailing_citation(whole)
        opens = _opens(whole) or (paragraph.quotation and index == 0 and not OPENING.match(whole))
        if opens and (leads_in or _closes(whole)) and _is_quotable(text):
            first = page + piece[: piece.find(marked)].count(PAGE_BREAK)
            breaks = _page_breaks(marked, text)
            last = first + len(breaks)
            sentence = Sentence(
                text,
                first,
                printed_pages.get(first),
                opens_paragraph=not kept,
                last_page=last if last > first else None,
                last_printed_page=printed_pages.get(last) if last > first else None,
                page_break=breaks[-1] if breaks else 0,
                in_block=paragraph.quotation,
                follows=follows,
                citation=whole[len(text) :].lstrip(",; "),
            )
            kept.append(sentence)
            follows = True
        elif follows and is_citation(whole) and _CITES.search(whole):
            kept[-1] = replace(kept[-1], citation=f"{kept[-1].citation} {whole}".lstrip())
        else:
            follows = False
        page += piece.count(PAGE_BREAK)
    yield from kept


def jottings(paragraph: Paragraph, printed_pages: Mapping[int, str]) -> Iterator[Sentence]:
    """Yield the paragraph as one sentence, if it can be quoted, for notes that have no whole sentence at all."""
    if _is_quotable(text := _unnumbered(paragraph.text)) and not any(mark in text for mark in _MARKS):
        yield Sentence(text, paragraph.page, printed_pages.get(paragraph.page), True)


def _unnumbered(text: str) -> str:
    """Without "1." or "II.A.", nor the "a." of "1. a."."""
    return split_number(split_number(re.sub(r"^[IVX]+\.[A-Z]\.(?:\d\.)? ", "", text))[1])[1]


def _as_mark(number: re.Match[str]) -> str:
    """Plain text has "notice.2" for a footnote's mark, but also "Ex.2", "44.1" and "notice. 2 Wheat. 132"."""
    before = number.string[max(0, number.start() - 20) : number.start() - 1]
    word = _LAST_WORD.findall(before)[0]
    opens = number["next"] is None or any(start.match(number["next"]) for start in (_SENTENCE_START, _SUBJECT))
    if number["closers"]:
        is_mark = opens or not number["space"]
    elif word[-1:].isdigit():
        is_mark = opens and bool(number["space"] or re.search(r"[a-z,] (?:19|20)\d\d$", before))
    else:
        cites = _is_abbreviation(word) or _NEVER_LAST.fullmatch(word.lower()) or _VOLUME_AND_REPORTER.search(before)
        is_mark = (
            (opens or not number["space"]) and not cites and bool(word or before.rstrip().endswith(tuple(_CLOSERS)))
        )
    return number["closers"] + NOTE_MARK if is_mark else number[0]


def _page_breaks(marked: str, text: str) -> list[int]:
    """Return where in `text` each new page begins. `marked` begins with it, but for marks and spaces."""
    on_pages = [len(unmarked(part).replace(" ", "")) for part in marked.split(PAGE_BREAK)[:-1]]
    places = [place for place, letter in enumerate(text) if letter != " "]
    return [places[end] for end in accumulate(on_pages) if end < len(places)]


def _ends_sentence(text: str, gap: re.Match[str]) -> bool:
    before, after = text[max(0, gap.start() - 20) : gap.start()], text[gap.end() : gap.end() + 30]
    if before.endswith((" .", "..")) and not before.endswith((". . .", "...")):
        return False
    if gap[0].rstrip(PAGE_BREAK + " ") != ".":
        return True
    # Text taken from a PDF often has a space before a stop, where the font changed.
    before = re.sub(r"(?<=[^.\s]) $", "", before.replace(PAGE_BREAK, "").replace(NOTE_MARK, ""))
    if _VOLUME_AND_REPORTER.search(before) and after[:1].isdigit():
        return False
    word = _LAST_WORD.findall(before)[0]
    if _NEVER_LAST.fullmatch(word.lower()) and word not in ("P", "N"):
        return False
    if word.isupper() and word.isalpha() and len(word) > 1 and after[:2].istitle() and after[1:2].islower():
        return True
    if not _is_abbreviation(word):
        return bool(word) or before.endswith((*_CLOSERS, "%", "/", ". . .", "...", ". . . "))
    # "U.S." is more often an adjective than a sentence's last word: "the U.S. Congress", "the U.S. Defendants".
    adjective = before.endswith(("U.S", "U. S"))
    return bool(_SENTENCE_START.match(after) or (_SUBJECT.match(after) and not adjective))


def _is_abbreviation(word: str) -> bool:
    known = _ABBREVIATION if word[:1].isupper() else _SMALL_ABBREVIATION
    return bool(_SHORTENED.fullmatch(word) or known.fullmatch(word.lower()))


def _opens(sentence: str) -> bool:
    start = sentence.lstrip("\u201c\u2018\"'[( ")[:1]
    return (
        (start.isalpha() and not start.islower())
        or (start.isdigit() and not OPENING.match(sentence))
        or sentence.startswith(("[", "<"))
    )


def _closes(sentence: str) -> bool:
    return sentence.rstrip(_CLOSERS + " ").endswith((".", "?", "!"))


def _is_quotable(text: str) -> bool:
    balanced = text.count("\u201c") == text.count("\u201d") and text.count("(") >= text.count(")") - 1
    return balanced and _FEWEST_WORDS <= len(text.split()) <= _MOST_WORDS and not is_citation(text)
