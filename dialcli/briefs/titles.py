"""The customary titles of a brief's parts."""

import re
from typing import Literal

from dialcli.briefs.sides import ROLE
from dialcli.documents.document import Paragraph, split_number

Role = Literal[
    "question",
    "summary",
    "facts",
    "standard",
    "argument",
    "unusual",
    "table",
    "formal",
    "conclusion",
    "annex",
    "syllabus",
    "separate",
]
"""An `unusual` part has a title that is not customary. Only an opinion has a syllabus and `separate` opinions."""

_OF = r"(?:(?:counter ?|re)?statements? (?:of|regarding|concerning|as to|on) (?:the )?)"
_SUMMARY = (
    r"(?:introduction|introductory statement|preliminary statement|overview"
    r"|summary(?: of (?:the )?(?:reply )?arguments?)?)"
)
_FACTS = (
    r"(?:(?:the )?(?:nature of the )?(?:case|action)|(?:the |relevant |material |undisputed )*facts"
    r"|(?:prior |course of (?:the )?)?proceedings(?: below)?"
    r"|(?:(?:factual|procedural|legal|statutory|regulatory|relevant|and) )*(?:background|history))"
)
_TITLES: dict[Role, tuple[str, ...]] = {
    "question": (
        rf"(?:{_OF}|counter ?)?(?:the |legal )?(?:questions?|issues?)(?: involved| raised)?(?: presented)?"
        r"(?: for review| on appeal| to be decided| for decision)?",
        r"assignments? of errors?|points? (?:on appeal|relied on)",
    ),
    "summary": (rf"{_SUMMARY}(?: and (?:{_SUMMARY}|statement))?",),
    "facts": (
        rf"(?:{_OF}|summary of (?:the )?)?{_FACTS}(?: and (?:statement )?(?:of )?{_FACTS})?",
        r"(?:counter ?|factual )?statement",
    ),
    "standard": (rf"{_OF}?(?:applicable )?(?:(?:standards?|scope)(?: and scope)? of review|legal standards?)",),
    "argument": (
        r"(?:legal |reply |(?:law|legal authorit(?:y|ies)) and )?(?:arguments?|discussion|analysis)"
        r"(?: in reply| and (?:citations? (?:of|to) )?authorit(?:y|ies))?",
        r"reasons? (?:for|why|to|the) .*\b(?:petition|writ|certiorari|review)\b.*",
    ),
    "table": (
        r"(?:table|index) of (?:cited )?(?:contents|authorit(?:y|ies)|cases|citations|appendi\w+|points).*",
        r"contents|index|authorities|glossary(?: of \w+)?",
    ),
    "formal": (
        rf"{_OF}?(?:subject matter |appellate |and )*jurisdiction(?:al statement)?|basis (?:for|of) jurisdiction",
        rf"{_OF}?(?:related (?:cases|proceedings|appeals)|oral argument)|request for oral argument",
        r"(?:list of (?:all )?)?parties(?: to the proceedings?| below)?(?: and .*)?",
        r"(?:.{0,40} )?(?:disclosure|29\.6|26\.1) statement|corporate disclosure",
        r"certificate (?:of interest|as to parties).*|(?:\w+ ){0,3}interested (?:persons|parties|entities).*",
        r"(?:citations? (?:to|of) )?(?:opinions?|orders?|decisions?|judgments?)(?: and \w+)? below",
        r"(?:\S+ ){0,8}(?:provisions?|statutes?|rules?|regulations?|procedure|treaty|treaties) (?:involved|at issue)",
        r"(?:relevant|pertinent) (?:\w+ ){0,4}(?:provisions?|statutes|regulations)|statutes and regulations",
        r"(?:constitutional |statutory |regulatory |and )+provisions?",
        r"(?:statement of |identity and )?(?:the )?interests?(?: of (?:the )?(?:amic\w+.*|united states))?",
    ),
    "conclusion": (
        r"conclusions?(?: and (?:prayer|relief|request).*)?|prayer(?: for relief)?|relief (?:sought|requested)",
    ),
    "annex": (
        r"(?:\w+ )?(?:certificates?|certification|proof|declaration|affidavit) of (?:\w+ and )?"
        r"(?:service|compliance|filing|word count|counsel).*",
        r"(?:statutory |supplemental )?(?:appendix|addendum|appendices)(?: (?:[a-h]|\d+|[ivx]+|to|of)(?: .*)?)?",
        r"exhibit \w{1,2}|(?:foot|end)notes",
    ),
}
_PATTERNS = {role: re.compile("|".join(wordings)) for role, wordings in _TITLES.items()}
_ORNAMENT = re.compile(rf"^(?:{ROLE} s |{ROLE} )*(?:concise |combined )?|(?<=\w) and standards? of review$")
_APPENDIX = re.compile(r"(?i)appendi|addend|exhibit")
_TELLS_FACTS = re.compile(
    r"(?i)(?!.*(?:legislative|drafting))(?:\S+ ){0,4}(?:facts|background|history|proceedings|chronology|allegations)\.?"
    r"|(?:the )?(?:facts|background|history|nature|story) (?:of|to|relevant|common|giving|and)(?: \S+){1,5}"
    r"|what happened.*|how .* (?:arose|began|got here)|(?:the )?(?:parties|dispute|record|decisions? below)\.?"
)
_FORMALITY = re.compile(
    r"(?i)\b(?:certif|disclos|jurisdiction|authorship|consent|compliance|abbreviations|glossary|counsel\b|notice\b"
    r"|oral argument|related|amic(?:us|i)\b|provisions?\b|statutes?\b|amendment\b|constitution\b|u\.s\.c|c\.f\.r"
    r"|(?:rule|section|article) [\dIVX])|\xa7"
)
_LONGEST = 110


def tells_facts(title: str) -> bool:
    """Tell whether a title, though it may not be customary, evidently stands over facts."""
    return _TELLS_FACTS.fullmatch(title) is not None


def is_formality(title: str) -> bool:
    """Tell whether a short title that is not customary names a statement that the rules require, or a provision."""
    return len(title.split()) <= 10 and _FORMALITY.search(title) is not None


def is_appendix_title(paragraph: Paragraph) -> bool:
    """Tell whether the paragraph is the title of an appendix, an addendum or an exhibit."""
    return role_of(paragraph) == "annex" and _APPENDIX.search(paragraph.text) is not None


def role_of(paragraph: Paragraph) -> Role | None:
    """Return the part that the paragraph is the title of, or None if it is no customary title."""
    if len(paragraph.text) > _LONGEST:
        return None
    words = split_number(paragraph.plain)[1]
    set_off = paragraph.level or paragraph.bold or words.isupper()
    if not set_off and (not words[:1].isupper() or words.endswith((".", ","))):
        return None
    if set_off:
        words = re.sub(r"(?i)^(appendix|addendum) ?[:\u2013\u2014].*", r"\1", words)
    title = " ".join(re.findall(r"[a-z]+|\d[\d.]*\d|\d", words.lower().replace("(s)", "s").replace("&", "and")))
    title = _ORNAMENT.sub("", title.replace(" ", "") if len(title) < 2 * len(title.split()) else title)
    return next((role for role, pattern in _PATTERNS.items() if pattern.fullmatch(title)), None)
