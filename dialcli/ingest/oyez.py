"""Oyez: `TERM.DOCKET.json` is a case, and `TERM.DOCKET-tNN.json` one hearing of it."""

import datetime
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from dialcli import progress
from dialcli.dialogue import Dialogue, Turn
from dialcli.errors import listed
from dialcli.ingest.cleaning import UNKNOWN_SPEAKER, html_to_text, mend
from dialcli.ingest.reader import Found, Reader
from dialcli.ingest.sources import File, Skipped

MIRROR = "https://github.com/walkerdb/supreme_court_transcripts/archive/refs/heads/master.tar.gz"

_FILE_NAME = re.compile(r"(?P<term>\d{4})(?:[-_]\d{4})?\.(?P<docket>.+?)(?:-t(?P<hearing>\d+))?\.json", re.IGNORECASE)
_DAY = re.compile(r"([A-Za-z]{3})[a-z]*\.? (\d{1,2}),? (\d{4})")
_NO_NAME = re.compile(r"unknown|unidentified", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class _Role(msgspec.Struct):
    type: str | None = None
    date_start: float | None = None
    date_end: float | None = None


class _Speaker(msgspec.Struct):
    name: str | None = None
    roles: list[_Role | None] | dict[str, object] | None = None


class _Block(msgspec.Struct):
    text: str | None = None


class _Turn(msgspec.Struct):
    speaker: _Speaker | None = None
    text_blocks: list[_Block] | None = None


class _Section(msgspec.Struct):
    turns: list[_Turn] | None = None


class _Transcript(msgspec.Struct):
    title: str | None = None
    sections: list[_Section] | None = None


class _Hearing(msgspec.Struct):
    transcript: _Transcript | None
    title: str | None = None


class _TimelineEvent(msgspec.Struct):
    event: str | None = None
    dates: list[float] | None = None


class _Case(msgspec.Struct):
    name: str | None
    question: str | None = None
    facts_of_the_case: str | None = None
    conclusion: str | None = None
    timeline: list[_TimelineEvent | None] | None = None


@dataclass(frozen=True)
class FileName:
    """An Oyez file's name gives its term, its docket and, unless it is the case file, its hearing's number."""

    term: int
    docket: str
    hearing: int | None

    @classmethod
    def parse(cls, name: str) -> "FileName | None":
        """Return the parts of a name, ignoring any spaces in it, or None if Oyez does not name files so."""
        if not (match := _FILE_NAME.fullmatch("".join(name.split()))):
            return None
        return cls(int(match["term"]), match["docket"], int(match["hearing"]) if match["hearing"] else None)

    @property
    def stem(self) -> str:
        """Return `TERM.DOCKET`, which a case file shares with its hearings."""
        return f"{self.term}.{self.docket}"

    @property
    def case(self) -> str:
        """Return the case's id: the docket if that is unique across terms, or else the stem.

        A docket that holds its year names one case, even if that is argued again in the next term.
        """
        return self.docket.replace("_", "-") if re.fullmatch(r"\d\d-\d+|\d+[-_]orig", self.docket) else self.stem


@dataclass(frozen=True)
class _Waiting:
    source: str
    name: FileName
    packed: bytes
    """In an archive of any order, thousands may wait for their cases at once."""

    @classmethod
    def of(cls, source: str, name: FileName, text: str) -> "_Waiting":
        return cls(source, name, zlib.compress(msgspec.msgpack.encode(msgspec.json.decode(text, type=_Hearing)), 1))

    @cached_property
    def hearing(self) -> _Hearing:
        return msgspec.msgpack.decode(zlib.decompress(self.packed), type=_Hearing)


class OyezReader(Reader):
    """This reader joins each Oyez hearing to its case file, with the sitting Justices as the agent."""

    corpus = "oyez"
    task = "court"
    endings = (".json",)

    def __init__(self, columns: Mapping[str, str] | None = None) -> None:
        super().__init__(columns)
        self._cases: dict[str, _Case] = {}
        self._waiting: defaultdict[str, list[_Waiting]] = defaultdict(list)
        self._unheard: dict[str, str] = {}
        self._heard: set[str] = set()

    def recognises(self, file: File) -> bool:
        """Tell whether the file is named as an Oyez case or hearing."""
        return FileName.parse(file.name) is not None

    def companions(self, path: Path) -> list[Path]:
        """Return the case file beside a hearing, or the hearings beside a case file."""
        if not (name := FileName.parse(path.name)):
            return []
        beside = {other: FileName.parse(other.name) for other in sorted(path.parent.glob(f"{name.term}*"))}
        return [
            other
            for other, its in beside.items()
            if its and its.stem == name.stem and (its.hearing is None) != (name.hearing is None)
        ]

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """Take a case file or a hearing, and yield the case's waiting hearings once its case file has been read."""
        if not (name := FileName.parse(file.name)):
            yield Skipped(file.source, "an Oyez file is named TERM.DOCKET.json or TERM.DOCKET-tNN.json")
            return
        try:
            text = file.data.decode(json.detect_encoding(file.data))
            if name.hearing is None:
                self._cases[name.stem] = msgspec.json.decode(text, type=_Case)
                self._unheard[name.stem] = file.source
            else:
                self._heard.add(name.stem)
                self._waiting[name.stem].append(_Waiting.of(file.source, name, text))
        except msgspec.ValidationError as error:
            yield Skipped(file.source, f"not an Oyez {'case' if name.hearing is None else 'hearing'}: {error}")
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            yield Skipped(file.source, f"not valid JSON: {error}")
        if case := self._cases.get(name.stem):
            yield from (_read(waiting, case) for waiting in self._waiting.pop(name.stem, []))

    def finish(self) -> Iterator[Found | Skipped]:
        """Yield the hearings that have no case file, without context or goal, and skip the cases with no hearing."""
        if self._waiting:
            progress.note(f"Read without a case file, so with no context or conclusion: {listed(self._waiting)}")
        for stem in list(self._waiting):
            yield from (_read(waiting, _Case(name=None)) for waiting in self._waiting.pop(stem))
        for stem, source in self._unheard.items():
            if stem not in self._heard:
                yield Skipped(source, "the case has no hearing file")


def _read(waiting: _Waiting, case: _Case) -> Found | Skipped:
    name, transcript = waiting.name, waiting.hearing.transcript
    if transcript is None:
        return Skipped(waiting.source, "the hearing has no transcript")
    try:
        day = _day_heard(waiting, case)
        turns = [turn for section in transcript.sections or [] for turn in mend(_turns(section, day))]
    except (msgspec.ValidationError, ValueError, OverflowError) as error:
        return Skipped(waiting.source, f"a date or a speaker's roles cannot be read: {error}")
    if not turns:
        return Skipped(waiting.source, "the transcript is empty")
    question = " ".join(html_to_text(case.question).split())
    parts = html_to_text(case.facts_of_the_case), question and f"Question presented: {question}"
    dialogue = Dialogue(
        id=f"{name.stem}-t{name.hearing:02}",
        turns=tuple(turns),
        case=name.case,
        title=case.name or transcript.title or "",
        context="\n\n".join(part for part in parts if part),
        question=question,
        goal=html_to_text(case.conclusion) or None,
        date=day,
    )
    return Found(waiting.source, dialogue)


def _day_heard(waiting: _Waiting, case: _Case) -> datetime.date:
    if (match := _DAY.search(waiting.hearing.title or "")) and match[1].lower() in _MONTHS:
        return datetime.date(int(match[3]), _MONTHS.index(match[1].lower()) + 1, int(match[2]))
    kind = "Reargued" if "reargument" in (waiting.hearing.title or "").lower() else "Argued"
    days = [_day(time) for event in case.timeline or [] if event and event.event == kind for time in event.dates or []]
    # With no date at all, take the middle of the term.
    return days[0] if days else datetime.date(waiting.name.term + 1, 1, 15)


def _turns(section: _Section, day: datetime.date) -> Iterator[Turn]:
    for turn in section.turns or []:
        text = " ".join(block.text or "" for block in turn.text_blocks or [])
        if turn.speaker is None or not turn.speaker.name or _NO_NAME.match(turn.speaker.name):
            yield Turn("other", text, UNKNOWN_SPEAKER)
        else:
            yield Turn("agent" if _sat_on(turn.speaker, day) else "partner", text, turn.speaker.name)


def _sat_on(speaker: _Speaker, day: datetime.date) -> bool:
    """Roles cover a whole career, so counsel may already carry a later seat on the Court."""
    roles = speaker.roles or []
    if isinstance(roles, dict):
        roles = msgspec.convert([roles] if "type" in roles else list(roles.values()), list[_Role | None])
    return any(
        role.type == "scotus_justice"
        and _day(role.date_start or 0) <= day <= (_day(role.date_end) if role.date_end else day)
        for role in roles
        if role
    )


def _day(seconds: float) -> datetime.date:
    # `fromtimestamp` refuses days before 1970 on Windows.
    return datetime.date(1970, 1, 1) + datetime.timedelta(seconds=seconds)
