"""A court reporter's transcript, as a PDF or as text. The bench is the agent."""

import datetime
import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, pairwise

from dialcli.dialogue import Dialogue, Role, Turn
from dialcli.documents.document import cleaned, in_capitals
from dialcli.errors import DialError
from dialcli.ingest.cleaning import mend
from dialcli.ingest.reader import Found, Reader
from dialcli.ingest.sources import File
from dialcli.ingest.transcripts.text import lines_of

_BENCH = r"(?:THE |MR\.? )?(?:CHIEF )?(?:JUSTICE|JUDGE)\b|THE COURT\b|QUESTION\b"
_STAFF = r"(?:THE )?(?:CLERK|MARSHAL|BAILIFF|REPORTER)\b|(?:A )?VOICE\b"
_COUNSEL = r"(?:MR|MS|MRS|MISS|DR|GEN|(?:SOLICITOR |ATTORNEY )?GENERAL|THE WITNESS|THE DEFENDANT|PROFESSOR)\b\.?"
_SPEAKER = re.compile(rf"((?:{_BENCH}|{_STAFF}|{_COUNSEL})(?: ?[^\W\d_][\w.'\u2019-]{{0,24}}){{0,3}}?) ?[:;] ?(.*)")
_ANYONE = re.compile(r"((?:[A-Z][A-Z.'-]{1,24} ){1,3}[A-Z][A-Z'-]{1,24}): (.+)")
_MISPLACED = re.compile(r"(?<!CHIEF)(?<!MR\.) (?:JUSTICE|M[RS]\.) [A-Z]{3,30}:")
_NUMBERED = re.compile(r"(?:[1-9]|1\d|2[0-8])(?: (.*))?")
_PROCEEDINGS = re.compile(r"\W*" + " ?".join("PROCEEDINGS") + r"\W*")
_SECTION = re.compile(r"(?:ORAL|REBUTTAL|FURTHER|RESUMED)(?: [A-Z]+)? (?:RE-?)?ARGUMENT\b")
_ASIDE = re.compile(r"[(\[](?:(?:Where|There)upon|\d\d?:\d\d ?[ap]\.? ?m)[^()\[\]]{0,300}[)\]]", re.IGNORECASE)
_LAST_LINES = re.compile(r"[(\[]? ?(?:Where|There)upon,? at\b.*|CERTIFICAT(?:E|ION)\b.*")
_FURNITURE = re.compile(
    r"(?:Page )?\d{1,3}|(?:\d+ )?Official(?: \W+ Subject to Final Review)?(?: \d+)?"
    r"|(?:\d+ )?(?:Alderson|Heritage) Reporting\b.*",
    re.IGNORECASE,
)
_INDEX = re.compile(r"\d:\d\d?\b")
_DOCKET = re.compile(r"\bNos?\.? ?(\d+ ?[-\u2013] ?\d+|\d+,? Orig)", re.IGNORECASE)
_DAY = re.compile(r"[A-Z][a-z]{2,8} \d\d?, \d{4}")
_NO_PARTY = re.compile(r"(?:petitioner|respondent|appell(?:ant|ee)|plaintiff|defendant)s?\W*|\W*|and", re.IGNORECASE)
_COVER_LINES = 200
_LINES_A_PAGE = 25


class CourtReader(Reader):
    """This reader takes a court reporter's transcript of an oral argument, with the bench as the agent."""

    task = "court"
    endings = (".pdf", ".txt", ".docx")

    def recognises(self, file: File) -> bool:
        """Tell whether both the bench and counsel speak in the file, and it does not open like an interview."""
        if file.suffix not in self.endings and not file.data.startswith(b"%PDF-"):
            return False
        lines = _unnumbered(file)
        spoken = {at: _role(found[1]) for at, line in enumerate(lines) if (found := _SPEAKER.fullmatch(line))}
        if not {"agent", "partner"} <= set(spoken.values()):
            return False
        # A judge may also be interviewed.
        cover = lines[: min(spoken)]
        return any("COURT" in line or _PROCEEDINGS.fullmatch(line) for line in cover) or not any(map(_asks, cover))

    def feed(self, file: File) -> Iterator[Found]:
        """Yield the hearing as one dialogue, with the docket, title and date that its cover gives."""
        lines = _unnumbered(file)
        opened = next((at for at, line in enumerate(lines) if _PROCEEDINGS.fullmatch(line)), 0)
        first = next((at for at in range(opened, len(lines)) if _SPEAKER.fullmatch(lines[at])), None)
        if first is None:
            raise DialError("is no court transcript: no line begins with a speaker, as in 'JUSTICE SMITH:'")
        if any(re.match(r"Q[.:] .*\n(?:.*\n){0,3}A[.:] ", "\n".join(lines[at : at + 5])) for at in range(len(lines))):
            raise DialError("examines a witness as Q. and A., which is not read; name each speaker, as in 'MR. OAK:'")
        if _is_scrambled(lines[first:]):
            raise DialError("has its lines out of order; give the PDF itself, or extract it with `pdftotext -layout`")
        turns = [turn for section in _sections(_spoken(lines[first:])) for turn in mend(section)]
        cover = lines[: min(first, _COVER_LINES)]
        docket = next((re.sub(r"\W+", "-", found[1]).lower() for found in map(_DOCKET.search, cover) if found), "")
        day = _day(cover)
        # As Oyez names it, with the day for the hearing's number. A term begins in October.
        id = f"{day.year - (day.month < 10)}.{docket}-t{day:%m%d}" if docket and day else file.stem
        yield Found(file.source, Dialogue(id, tuple(turns), case=docket, title=_title(cover), date=day))


def _asks(line: str) -> bool:
    return line.endswith("?") or line.upper().startswith("INTERVIEWER")


@lru_cache(maxsize=1)
def _unnumbered(file: File) -> list[str]:
    """Without line numbers, page numbers and running headers."""
    tidy = (" ".join(cleaned(each.replace("\xad", "-")).split()) for each in lines_of(file))
    lines = [line for line in tidy if line and not _FURNITURE.fullmatch(line)]
    counted = 3 * sum(bool(_NUMBERED.fullmatch(line)) for line in lines) > len(lines)
    # A header comes on every page, and has no number.
    shapes, usual = Counter(map(_shape, lines)), max(2 if counted else 4, len(lines) / _LINES_A_PAGE / 3)
    kept = []
    for line in lines:
        if counted and _NUMBERED.fullmatch(line):
            kept.append(line.partition(" ")[2])
        elif shapes[_shape(line)] < usual or not _may_be_header(line):
            kept.append(line)
    return kept


def _shape(line: str) -> str:
    return re.sub(r"\d+", "0", line)


def _may_be_header(line: str) -> bool:
    spoken = _SPEAKER.fullmatch(line) or re.search(r"(?:[a-z][.?,]|--|\))$", line)
    return not spoken or line.endswith(("Inc.", "Co."))


def _is_scrambled(lines: Sequence[str]) -> bool:
    """Some extractors set the speakers' names apart from their words."""
    labels = list(map(_SPEAKER.fullmatch, lines))
    apart = sum(bool(one and other and not one[2]) for one, other in pairwise(labels))
    within = sum(len(_MISPLACED.findall(line)) for line in lines)
    return apart + within > max(2, sum(map(bool, labels)) / 50)


def _spoken(lines: list[str]) -> list[str]:
    """Up to the reporter's last words, or to the index."""
    last = max(at for at, line in enumerate(lines) if _SPEAKER.fullmatch(line))
    after = range(last + 1, len(lines))
    closing = (at for at in after if _LAST_LINES.fullmatch(lines[at]))
    indexed = (at for at in after if all(map(_INDEX.search, lines[at : at + 3])) and not lines[at].endswith((".", "?")))
    return lines[: next(chain(closing, indexed), None)]


def _sections(lines: list[str]) -> Iterator[list[Turn]]:
    """Each is one advocate's time."""
    said, in_heading = list[tuple[str, list[str]]](), False
    for line in lines:
        if found := _SPEAKER.fullmatch(line) or (None if _SECTION.match(line) else _ANYONE.fullmatch(line)):
            said.append((found[1], [found[2]]))
            in_heading = False
        elif _SECTION.match(line):
            yield _turns(said)
            said, in_heading = [(name, []) for name, _ in said[-1:]], True
        elif not (in_heading and (in_capitals(line) or line.isupper() or not re.search("[a-z]{3}", line))):
            said[-1][1].append(line)
    yield _turns(said)


def _turns(said: list[tuple[str, list[str]]]) -> list[Turn]:
    # Reporters break a line at a hyphen only within a compound.
    texts = (_ASIDE.sub("", re.sub(r"(?<=\w-)\n(?=\w)", "", "\n".join(lines))) for _, lines in said)
    return [Turn(_role(name), text, string.capwords(name)) for (name, _), text in zip(said, texts, strict=True)]


def _role(name: str) -> Role:
    return "agent" if re.match(_BENCH, name) else "other" if re.match(_STAFF, name) else "partner"


def _day(cover: Sequence[str]) -> datetime.date | None:
    for found in filter(None, map(_DAY.search, cover)):
        with suppress(ValueError):
            return datetime.datetime.strptime(found[0], "%B %d, %Y").date()
    return None


def _title(cover: Sequence[str]) -> str:
    """The parties that stand around the caption's first "v."."""
    cells = [re.split(r" [:)](?: |$)", line)[0] if re.search(r" [:)](?: |$)", line) else "-" for line in cover]
    if (versus := next((at for at, cell in enumerate(cells) if cell.lower() == "v."), None)) is None:
        return ""
    sides = []
    for step in (-1, 1):
        names, at = list[str](), versus + step
        while 0 <= at < len(cells) and cells[at] != "-" and not (names and _NO_PARTY.fullmatch(cells[at])):
            if not _NO_PARTY.fullmatch(cells[at]):
                names.append(cells[at])
            at += step
        sides.append(string.capwords(re.sub(r",? ET AL\b", "", " ".join(names[::step])).strip(" ,.;")))
    return " v. ".join(sides) if all(sides) else ""
