"""dialcli's own format, which `export` writes: JSON Lines, a dialogue a line."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import msgspec

from dialcli.arguments import as_builtin
from dialcli.dialogue import Dialogue, Label, Role
from dialcli.errors import DialError, unknown
from dialcli.files import digest
from dialcli.ingest.json_records import records
from dialcli.ingest.oyez import FileName
from dialcli.ingest.reader import Found, Reader, beginning, domain_name
from dialcli.ingest.sources import File, Skipped
from dialcli.taskspec.task import Task

_TURNS = re.compile(r'"turns"\s*:', re.IGNORECASE)
_ROLE = re.compile(r'"role"\s*:\s*"([^"]*)"')
_IN_MEMORY = "the dialogues in memory"
_KEYS = (*Dialogue.__dataclass_fields__, "task")


class _Named(msgspec.Struct):
    task: str = ""


class DialogueLinesReader(Reader):
    """This reader takes dialogues as `dialcli export` writes them, with their roles and their task."""

    endings = (".jsonl", ".ndjson", ".json")

    def recognises(self, file: File) -> bool:
        """Tell whether the first record's `turns` have our roles. Others' records have `turns` too, but not those."""
        if file.source.startswith(_IN_MEMORY):
            return True
        start = beginning(file, 1 << 20)
        first = _TURNS.split(start, maxsplit=2)[1:2] if start.lstrip().startswith(("{", "[")) else []
        return bool(first) and set() < set(_ROLE.findall(first[0])) <= set(get_args(Role))

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """Yield each record's dialogue, or why it is skipped."""
        for place, value, fault in records(file):
            source = f"{file.source}, {place}"
            yield Skipped(source, fault) if fault else _parse(source, value)


def _parse(source: str, record: object) -> Found | Skipped:
    try:
        given = msgspec.convert(record, dict[str, Any])
        fields = {key.lower(): value for key, value in given.items() if value is not None}
        dialogue, task = msgspec.convert(fields, Dialogue), msgspec.convert(fields, _Named).task
    except msgspec.ValidationError as error:
        return Skipped(source, f"not a dialogue as `dialcli export` writes it (roles: agent, partner, other): {error}")
    if not dialogue.turns or not dialogue.id.strip():
        return Skipped(source, "the dialogue has no turns or no id")
    hearing = FileName.parse(f"{dialogue.id}.json")
    case = dialogue.case or (hearing.case if hearing else dialogue.id)
    domain = domain_name(dialogue.domain)
    return Found(source, replace(dialogue, case=case, domain=domain, goal=dialogue.goal or None), task.strip().lower())


def to_line(dialogue: Dialogue, task: Task, labels: Mapping[int, Label] | None = None) -> bytes:
    """Return a dialogue as one line of JSON, with its base task, which turns are actions, and any labels by turn."""
    fields = msgspec.to_builtins(dialogue)
    del fields["turns"]
    fields["task"] = task.extends
    fields["turns"] = [
        {"speaker": turn.speaker, "role": turn.role, "text": turn.text, "action": task.is_action(turn)}
        | (task.described(labels[number]) if labels and number in labels else {})
        for number, turn in enumerate(dialogue.turns)
    ]
    return msgspec.json.encode(fields)


def as_file(dialogues: Sequence[object], task: str) -> File:
    """Return dialogues that are held in memory as a file of this format, so that they are read like any other."""
    lines = []
    for number, each in enumerate(dialogues, start=1):
        try:
            fields = msgspec.convert(msgspec.to_builtins(each, enc_hook=as_builtin), dict[str, Any])
            # JSON has null for NaN, which a data frame has for a missing value.
            given = msgspec.json.decode(msgspec.json.encode(fields))
        except (TypeError, UnicodeError, msgspec.ValidationError) as error:
            raise DialError(
                f"Dialogue {number} cannot be read ({error}). Give a Dialogue, or a dict with the same keys."
            ) from error
        if strange := sorted(set(map(str.lower, given)) - set(_KEYS)):
            raise DialError(f"Dialogue {number} cannot be read. {unknown('key', strange[0], _KEYS)}")
        lines.append(msgspec.json.encode(given | {"task": given.get("task") or task}))
    data = b"\n".join(lines)
    # Named by its content, or the next list would be taken for a correction of this one.
    return File(f"{_IN_MEMORY} ({digest(data.decode())[:8]})", "dialogues.jsonl", data)
