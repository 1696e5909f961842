"""Finds the decided cases that a brief cites, and what it calls them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dialcli.briefs.brief import Brief, Sentence
from dialcli.briefs.citations import CASE_REPORTER

_NO_NAME = (
    r"(?:See|Cf|Accord|Compare|Contra|Citing|Quoting|E\.g|Id|Ibid|Also|In|Under|As|And|But|Or|Nor|Yet|So|If|On|At|By|To"
    r"|For|From|With|Like|Unlike|Since|After|Before|Because|Although|While|When|Both|Neither|Even|Thus|Then|That|This"
    r"|Applying|Following|Nos?|V(?=\.? )|Court[\u2019']s)(?![\w\u2019'-])"
)
_WORD = rf"(?!{_NO_NAME})(?:(?:[a-z]|\d+-?)?[A-Z\xc0-\xde]|[a-z]\d|[dl][\u2019'][A-Z])[\w.\u2019'&/-]*"
_FORM = r"(?:Inc|Ltd|Co|Corp|L\.?L\.?[CP]|L\.?P|N\.A|S\.A|U\.S\.A|P\.?[AC]|PLC|AG|GmbH|Jr)\b\.?"
_LINK = r"(?:of the|of|for the|for|&|de la|de|del|du|la|van|von|ex rel\.|\([A-Z][\w.]*\))"
_PARTY = rf"{_WORD}(?:, {_FORM}|, [A-Z][a-z]{{1,3}}\.(?= v\. )| (?:{_LINK} )?{_WORD}){{0,11}}"
# Up to a reporter, commas and "and" are surely within the name.
_CITED_PARTY = rf"{_WORD}(?:,? (?:(?:{_LINK}|and|on|to|in|(?:by )?the) )?{_WORD}| No\. \d+| \d+(?=,)| et al\.){{0,13}}?"
_DOCKET = r"(?:(?:(?:Case|Civ\.(?: A\.)?|Civil Action|C\.A\.) )?Nos?\. |\d+[ :-]+(?i:civ|cv)\b)"
_REPORTED = rf"(?= ?,? (?:{CASE_REPORTER}|{_DOCKET}|\d+ [A-Z][\w.]*\. ))"
_FULL_NAME = re.compile(
    rf"(?<![\w.\u2019'-])(?:(?P<first>{_PARTY})(?:,? et al\.)?,? (?:vs?\.?|V\.) "
    r"|(?P<matter>In [Rr]e:?|Ex [Pp]arte|Matter of) )"
    rf"(?P<second>{_CITED_PARTY}{_REPORTED}|{_PARTY})"
)
_SHORT_CITATION = re.compile(rf"(?<![\w.\u2019'-])({_PARTY}) ?, (?={CASE_REPORTER})")
_VOLUME = re.compile(
    r" ?,? (\d{1,4} [A-Z][A-Za-z.\u2019' ]{0,16}?(?:\d(?:d|th))?),? ?(?:\(\d+ \w+\.?\) )?(at )?(\d+)\b"
)
_STATES = (
    "Alabama|Alaska|Arizona|Arkansas|California|Colorado|Connecticut|Delaware|Florida|Georgia|Hawaii|Idaho|Illinois"
    "|Indiana|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|Michigan|Minnesota|Mississippi|Missouri"
    "|Montana|Nebraska|Nevada|New Hampshire|New Jersey|New Mexico|New York|North Carolina|North Dakota|Ohio|Oklahoma"
    "|Oregon|Pennsylvania|Rhode Island|South Carolina|South Dakota|Tennessee|Texas|Utah|Vermont|Virginia|Washington"
    "|West Virginia|Wisconsin|Wyoming|District of Columbia"
)
_SOVEREIGN = re.compile(
    rf"(?:The )?(?:United States(?: of America)?|U\. ?S\.?(?:A\.?)?|USA?|(?:State|People|Commonwealth)(?: of .*)?|Com\."
    rf"|Government|Regina|Rex|R\.|{_STATES})",
    re.IGNORECASE,
)
_LOCALITY = r"(?:Inc\. )?(?:City|Town|Township|County|Cn?ty\.|Village|Vill\.|Borough|Republic) of "
# These are in so many cases that the other party names the case.
_FREQUENT_PARTY = re.compile(
    rf"{_LOCALITY}.*|(?:Dep|Secretary|Sec[\u2019']y|Board of|Bd\. of|Commissioner|Comm[\u2019']r)\b.*|Department .*"
    r"|S\.?E\.?C\.?|F\.?[TCE]\.?C\.?|N\.?L\.?R\.?B\.?|E\.?E\.?O\.?C\.?|EPA|FDA|FDIC|INS|IRS|Does?|Bell Atl.*"
    r"|Ashcroft|Gonzales|Holder|Sessions|Barr|Garland|Reno|Mukasey"
)
# Briefs differ in whether they spell these out.
_COMMON_WORD = re.compile(
    r"the|of|for|and|de|la|city|town|county|village|republic|department|board|secretary|commissioner|national|american"
    r"|international|federal|general|environmental|natural|information|(?:north|south)?(?:east|west)?(?:ern)?|central"
    r"|pacific|atlantic|university|association|corporation|company|committee|commission|insurance|education|school"
    r"|district|services?|social|public|industries|manufacturing|mutual|construction|management|financial|first|new"
    r"|resources|defense|trustees|united|estate|bank|inc|llc|ltd|co|corp"
)
_BEFORE_A_NAMESAKE = re.compile(rf"(?<![\w.])(?:(?:Mrs?|Ms|Dr)\.|(?!The |{_NO_NAME})[A-Z][a-z]+|[A-Z]\.|&) $")
_AFTER_A_NAMESAKE = re.compile(rf" (?!Court\b|I+\b|{_NO_NAME})[A-Z&]|, (?:C\.)?J\.|, {_FORM}")


@dataclass(frozen=True)
class Authority:
    """An authority is a decided case that a brief cites."""

    name: str
    """As in "United States v. Pink"."""
    short: str
    """What a judge would call it, as in "Pink"."""
    key: str
    """Is made of the parties' names, so that it is the same in another brief."""
    count: int
    """Its full and short citations and its mentions by name. An "Id." does not count."""


class _Name(NamedTuple):
    text: str
    parties: tuple[str, ...]
    start: int
    end: int


@dataclass
class _CitedCase:
    parties: tuple[str, ...]
    name: str
    key: str
    volumes: set[str] = field(default_factory=set)
    full_citations: int = 0
    short_forms: Counter[str] = field(default_factory=Counter)


def authorities_in(brief: Brief) -> list[Authority]:
    """Return the decided cases that a brief cites, the most cited first, without earlier decisions in its own case."""
    text = "\n".join(_as_written(sentence) for section in brief.sections for sentence in section.sentences)
    names = list(_full_names(text))
    rest = _blanked(text, names)
    cases = _cases(text, names)
    _add_short_forms(cases, rest)
    # A caption has first names, which a citation has not.
    own = {*map(_plain, brief.caption.split()), *map(_party_key, brief.caption.split(" v. "))}
    taken: set[str] = set()
    authorities = []
    for case in sorted(cases, key=lambda case: -case.full_citations - case.short_forms.total()):
        if own.issuperset(case.key.split(" v ")):
            continue
        short = _short_name(case, rest, own | taken)
        taken.add(_party_key(short))
        mentions = {found.start() for form in {short, *case.short_forms} for found in _mentions(form, rest)}
        count = case.full_citations + max(len(mentions), case.short_forms.total())
        authorities.append(Authority(case.name, short, case.key, count))
    return sorted(authorities, key=lambda authority: -authority.count)


def named_in(text: str, authorities: Sequence[Authority]) -> list[Authority]:
    """Return the authorities that a sentence or a citation names, in full or by short name, in order and once each."""
    names = list(_full_names(text))
    rest = _blanked(text, names)
    places = []
    for authority in authorities:
        places += [(name.start, authority) for name in names if _is_name_of(name, authority)]
        places += [(found.start(), authority) for found in _mentions(authority.short, rest)]
    return list(dict.fromkeys(authority for _, authority in sorted(places, key=lambda place: place[0])))


def _as_written(sentence: Sentence) -> str:
    """Give back to a name the reporter that was cut from it, but let no name run on into the next."""
    cut = re.match(r"\d|No\.", sentence.citation) and not sentence.text.endswith(("\u201d", '"'))
    return f"{sentence.text}{', ' if cut else ' ; '}{sentence.citation}"


def _full_names(text: str) -> Iterator[_Name]:
    for found in _FULL_NAME.finditer(text):
        second = re.sub(r"[\u2019']s\.?$", "", found["second"])
        reported = re.compile(_REPORTED).match(text, found.end())
        if not reported and not re.search(rf"(?:{_FORM}|\.[A-Z]\.)$", second):
            second = second.rstrip(".")
        first = re.sub(r"^.*Circuit[\u2019']s ", "", found["first"] or "")
        if found["matter"]:
            yield _Name(f"{found['matter']} {second}", (second,), *found.span())
        elif reported or first != second:
            yield _Name(f"{first} v. {second}", (first, second), *found.span())


def _blanked(text: str, names: Sequence[_Name]) -> str:
    """The text without its full names, so that a party of one case is not taken for the short name of another."""
    letters = list(text)
    for name in names:
        letters[name.start : name.end] = "_" * (name.end - name.start)
    return "".join(letters)


def _cases(text: str, names: Sequence[_Name]) -> list[_CitedCase]:
    """Gather the names that have the same parties, or the same volume and first page."""
    cases: list[_CitedCase] = []
    known: dict[str, _CitedCase] = {}
    for name in names:
        key, volume = _key(name.parties), _VOLUME.match(text, name.end)
        place = f"{_plain(volume[1])} {volume[3]}" if volume else key
        case = known.get(key) or known.get(place)
        if case is None:
            cases.append(case := _CitedCase(name.parties, name.text, key))
        elif volume and not case.volumes:
            case.parties, case.name = name.parties, name.text
        known[key] = known[place] = case
        case.full_citations += 1
        if volume:
            case.volumes.add(_plain(volume[1]))
    return cases


def _add_short_forms(cases: list[_CitedCase], text: str) -> None:
    """Note each "Pink, 315 U.S. at 218". One whose full name is missing, as when a footnote has it, is a case too."""
    for found in _SHORT_CITATION.finditer(text):
        form, cited = found[1], _VOLUME.match(text, found.end(1))
        if not cited or _SOVEREIGN.fullmatch(form) or re.fullmatch(rf"{_FORM}|Court|States", form):
            continue
        volume, word = _plain(cited[1]), _party_key(form)
        named = [case for case in cases if word in map(_plain, case.name.split())]
        in_volume = [case for case in cases if volume in case.volumes]
        nicknamed = in_volume if cited[2] and len(in_volume) == 1 and form.isupper() else []
        matches = [case for case in named if case in in_volume] or nicknamed or named
        if not matches:
            cases.append(_CitedCase((), form, word, {volume}))
        (matches or cases[-1:])[0].short_forms[form] += 1


def _short_name(case: _CitedCase, text: str, taken: set[str]) -> str:
    """The brief's own short form, else the party that it mentions, else the first that is distinctive."""
    own_forms = [re.sub(rf",? {_FORM}$", "", form) for form, _ in case.short_forms.most_common()]
    parties = sorted(case.parties, key=lambda party: bool(_FREQUENT_PARTY.fullmatch(party)))
    trimmed = [_trimmed(party) for party in parties if not _SOVEREIGN.fullmatch(party)]
    private = [_trimmed(party).split() for party in parties if not _FREQUENT_PARTY.fullmatch(party)]
    parts = (" ".join(part) for words in private for part in (words[:3], words[:2], words[:1], words[-1:]))
    mentioned = [name for name in parts if name and _is_called(name, text)]
    usable = (name for name in (*own_forms, *mentioned, *trimmed) if not _SOVEREIGN.fullmatch(name))
    return next((name for name in usable if _party_key(name) not in taken), case.name)


def _is_called(name: str, text: str) -> bool:
    """Tell whether the text speaks of a case by this name, and not merely of a company or a place."""
    if name not in text or name.endswith(".") or _COMMON_WORD.fullmatch(_plain(name.split()[-1])):
        return False
    return any(
        re.search(r"\b(?:[Ii]n|[Uu]nder|[Ss]ee|[Ll]ike|[Uu]nlike) $", text[max(0, found.start() - 8) : found.start()])
        or re.match(r" ?(?:, supra|, at \d| [Cc]ourt\b| held| standard| test)", text[found.end() : found.end() + 12])
        for found in _mentions(name, text)
    )


def _trimmed(party: str) -> str:
    """Without "Inc.", "City of", initials and the like: "W.S. Kirkpatrick & Co." is "Kirkpatrick"."""
    name = re.sub(rf"^(?:{_LOCALITY}|.* ex rel\. |(?:[A-Z]\. ?)+ (?=[A-Z][a-z]))", "", party)
    name = re.split(rf",|(?: &| and)? (?:{_FORM}|Company|Corporation|et al\.)(?!\w)", name)[0]
    whole_words = re.match(r"(?:[^\s.]+(?: |$))+", re.sub(r"\w+[\u2019'][lnrty]\b", ".", name))
    words = re.sub(rf" {_LINK}$", "", whole_words[0].strip()) if whole_words else ""
    return name if not words or _COMMON_WORD.fullmatch(_plain(words)) or _SOVEREIGN.fullmatch(words) else words


def _mentions(short: str, text: str) -> Iterator[re.Match[str]]:
    """Find a short name, but not as part of a person's or a company's longer one."""
    if short not in text:
        return
    for found in re.finditer(rf"{re.escape(short)}(?!\w)", text):
        before = text[max(0, found.start() - 20) : found.start()]
        namesake = _BEFORE_A_NAMESAKE.search(before) or _AFTER_A_NAMESAKE.match(text, found.end())
        if not namesake and not before[-1:].isalnum():
            yield found


def _is_name_of(name: _Name, authority: Authority) -> bool:
    keys = {_party_key(party) for party in name.parties}
    return authority.key == _key(name.parties) or authority.key in keys or name.text == authority.name


def _key(parties: Sequence[str]) -> str:
    return " v ".join(map(_party_key, parties))


def _party_key(party: str) -> str:
    """The first word that no brief would abbreviate, or else the first two letters."""
    party = party.rpartition(" ex rel. ")[2]
    if _SOVEREIGN.fullmatch(party) or re.match(r"(?:U\.S\.|United States) Dist", party):
        return "us" if _plain(party).startswith(("us", "unitedstates")) else _plain(party.partition(" of ")[2] or party)
    party = re.sub(r"\b(De|Van|La|Mc) (?=[A-Z])", r"\1", party)
    spelled = (word for word in party.replace(",", "").split() if not re.search(r"\.$|[\u2019'][lnrty]$", word))
    distinctive = (word for word in map(_plain, spelled) if not _COMMON_WORD.fullmatch(word))
    initials = re.match(r"(?:[A-Z]\.){2,}", party)
    return next(distinctive, _plain(initials[0]) if initials else _plain(party)[:2])


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).lower()
