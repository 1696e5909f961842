"""ConvoKit folders, the Supreme Court corpus among them. A conversation is one dialogue."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dialcli.dialogue import Dialogue, Role, Turn
from dialcli.errors import DialError
from dialcli.ingest import splits
from dialcli.ingest.cleaning import UNKNOWN_SPEAKER, mend
from dialcli.ingest.json_records import records
from dialcli.ingest.oyez import FileName
from dialcli.ingest.reader import Found, Reader, beginning, domain_name
from dialcli.ingest.sources import File, Skipped
from dialcli.ingest.transcripts import columns
from dialcli.ingest.transcripts.speakers import turns_of

_UTTERANCES = ("utterances.jsonl", "utterances.json")
_BESIDE = ("conversations.json", "speakers.json", "users.json", "cases.jsonl")
DERIVED = re.compile(r"info\.\w+\.jsonl?")
"""Parses and tokens, which can be larger than the corpus."""
_COURT_ROLES: dict[str, Role] = {"J": "agent", "A": "partner"}
_WINNERS: dict[float, str] = {0: "The Court ruled for the respondent.", 1: "The Court ruled for the petitioner."}
Facts = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class _Utterance:
    id: str
    parent: str
    speaker: str
    text: str
    time: float
    kind: str
    case: str


class ConvoKitReader(Reader):
    """This reader gathers each ConvoKit folder's utterances and metadata, and reads them once all files are in."""

    endings = (".json", ".jsonl")
    names_roles = False

    def __init__(self, named: Mapping[str, str] | None = None) -> None:
        super().__init__(named)
        self._folders: defaultdict[str, dict[str, File]] = defaultdict(dict)

    def recognises(self, file: File) -> bool:
        """Tell whether the file is named as ConvoKit's utterances, and has their reply-to key."""
        return file.name in _UTTERANCES and re.search('"reply[-_]to"', beginning(file)) is not None

    def adopts(self, file: File) -> bool:
        """Tell whether utterances were fed from the file's folder, and if so keep any metadata that is needed."""
        if file.folder not in self._folders:
            return False
        if file.name in _BESIDE:
            self._folders[file.folder][file.name] = file
        return True

    def may_adopt(self, file: File) -> bool:
        """Tell whether the file is named as one of ConvoKit's metadata files."""
        return file.name in (*_BESIDE, "corpus.json", "index.json")

    def companions(self, path: Path) -> list[Path]:
        """Return the metadata files that lie beside a file of utterances."""
        return [path.with_name(name) for name in _BESIDE if path.name in _UTTERANCES and path.with_name(name).exists()]

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """Keep the utterances for `finish`, and yield nothing yet."""
        self._folders[file.folder][_UTTERANCES[0]] = file
        return iter(())

    def finish(self) -> Iterator[Found | Skipped]:
        """Yield each conversation, as a hearing if it has the Supreme Court corpus's fields, or else as a thread."""
        while self._folders:
            _, files = self._folders.popitem()
            source = files[_UTTERANCES[0]].source
            try:
                conversations, speakers, users, cases = (_facts(files.get(name)) for name in _BESIDE)
                for id, said in _conversations(files[_UTTERANCES[0]]).items():
                    about, where = conversations.get(id, {}), f"{source}, conversation {id}"
                    if any(each.case and each.kind for each in said):
                        yield Found(where, _hearing(id, said, about, speakers or users, cases), "court")
                    else:
                        yield Found(where, self._thread(id, said, about))
            except DialError as error:
                yield Skipped(source, str(error))

    def _thread(self, id: str, said: Sequence[_Utterance], about: Mapping[str, Any]) -> Dialogue:
        values, roles = list(about.values()), columns.resolve(list(about), self.columns)
        cells = {role: str(values[at]) for role, at in roles.items() if values[at] is not None}
        kept = (each for each in _in_reading_order(said) if each.text not in ("[deleted]", "[removed]"))
        return Dialogue(
            id,
            turns_of((UNKNOWN_SPEAKER if each.speaker == "[deleted]" else each.speaker, each.text) for each in kept),
            case=cells.get("case", ""),
            split=splits.named_in(cells.get("split", "")),
            title=cells.get("title", ""),
            context=cells.get("context", ""),
            goal=cells.get("goal") or None,
            domain=domain_name(cells.get("domain", "")),
        )


def _facts(file: File | None) -> Facts:
    """By id. Older corpora have no `meta` around them."""
    found: dict[str, Any] = {}
    try:
        read = list(records(file)) if file else []
    except DialError as error:
        raise DialError(f"{file and file.name}: {error}") from error
    for place, value, fault in read:
        assert file
        if fault or not isinstance(value, dict):
            raise DialError(f"{file.name}, {place}: {fault or 'not an object'}")
        found |= {str(value.get("id")): value} if file.suffix == ".jsonl" else value
    return {id: each.get("meta") or each for id, each in found.items() if isinstance(each, dict)}


def _conversations(file: File) -> dict[str, list[_Utterance]]:
    found = defaultdict(list)
    for place, value, fault in records(file):
        try:
            meta, time = value.get("meta") or {}, value.get("timestamp")
            utterance = _Utterance(
                str(value["id"]),
                str(value.get("reply-to") or value.get("reply_to")),
                str(value["speaker"] if "speaker" in value else value["user"]),
                str(value["text"] or ""),
                time if isinstance(time, int | float) else 0,
                str(meta.get("speaker_type") or ""),
                str(meta.get("case_id") or ""),
            )
            found[str(value["conversation_id"] if "conversation_id" in value else value["root"])].append(utterance)
        except (KeyError, AttributeError) as error:
            cause = fault or "an utterance needs an id, a conversation_id, a speaker and a text"
            raise DialError(f"{place}: {cause}; mend or remove it") from error
    return found


def _in_reading_order(said: Sequence[_Utterance]) -> list[_Utterance]:
    """Each reply follows what it answers, as on a forum's page."""
    ids, replies = {each.id for each in said}, defaultdict(list)
    for each in sorted(said, key=lambda each: each.time):
        replies[each.parent if each.parent in ids else None].append(each)
    ordered, waiting = [], replies.pop(None, [])[::-1]
    while waiting:
        ordered.append(waiting.pop())
        waiting += replies.pop(ordered[-1].id, [])[::-1]
    # Whatever is left answers itself in a circle.
    return ordered + [each for rest in replies.values() for each in rest]


def _hearing(id: str, said: Sequence[_Utterance], about: Mapping[str, Any], speakers: Facts, cases: Facts) -> Dialogue:
    def turn(each: _Utterance) -> Turn:
        role = _COURT_ROLES.get(each.kind, "other")
        name = str(speakers.get(each.speaker, {}).get("name") or each.speaker)
        return Turn(role, each.text, UNKNOWN_SPEAKER if each.speaker.startswith("<") else name)

    case = next(each.case for each in said if each.case)
    won, title = about.get("win_side"), str(cases.get(case, {}).get("title") or "")
    goal = _WINNERS.get(won) if isinstance(won, int | float) else None
    dialogue = Dialogue(f"{case}-{id}", tuple(mend(map(turn, said))), case, title, goal=goal)
    if not (name := FileName.parse(f"{case.replace('_', '.', 1)}.json")) or not 1 <= name.term < datetime.MAXYEAR:
        return dialogue
    # The corpus gives no day, so this is the middle of the term.
    return replace(dialogue, id=f"{name.stem}-t{id}", case=name.case, date=datetime.date(name.term + 1, 1, 15))
