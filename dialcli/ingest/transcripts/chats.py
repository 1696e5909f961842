"""JSON and JSON Lines: OpenAI-style `messages`, ShareGPT, and records that are rows of a table."""

from collections import ChainMap
from collections.abc import Iterator, Mapping
from typing import Any

from dialcli.ingest.json_records import Record, records
from dialcli.ingest.reader import Found, Reader
from dialcli.ingest.sources import File, Skipped
from dialcli.ingest.transcripts import columns
from dialcli.ingest.transcripts.rows import Row, Rows

_LISTS = ("messages", "conversations", "conversation", "turns", "dialogue", "dialog", "utterances", "segments")
_INSTRUCTIONS = ("system", "developer")
_MACHINERY = ("tool", "function", "function_call", "function_call_output", "reasoning", "observation")
_NO_DIALOGUE = 'holds no dialogue: give it "messages", each with a "role" and a "content", or name keys with --column'


class ChatReader(Reader):
    """This reader takes JSON records that each hold a list of messages, a transcript or a single turn."""

    endings = (".json", ".jsonl", ".ndjson")
    names_roles = False

    def recognises(self, file: File) -> bool:
        """Tell whether the file is named as JSON or JSON Lines, whatever it holds."""
        return file.suffix in self.endings

    def feed(self, file: File) -> Iterator[Found | Skipped]:
        """Yield the records' dialogues, with system messages as the context and without tools' messages."""
        whole, by_turn = Rows(file.source, file.stem), Rows(file.source, file.stem)
        for place, value, fault in self._records(file):
            value = {"messages": value} if isinstance(value, list) else value
            if fault or not isinstance(value, dict):
                whole.rows.append(Row(place, {}, fault or _NO_DIALOGUE))
            elif messages := self._messages(value):
                whole.rows.append(self._dialogue(place, value, messages))
            else:
                cells = self._cells(value, self.columns)
                if cells.get("speaker", "").lower() in (*_INSTRUCTIONS, *_MACHINERY):
                    cells = _aside(cells)
                row = Row(place, cells, "" if columns.holds_dialogues(dict.fromkeys(cells, 0)) else _NO_DIALOGUE)
                (by_turn if "speaker" in cells else whole).rows.append(row)
        if not by_turn.rows and all(row.fault == _NO_DIALOGUE for row in whole.rows):
            yield Skipped(file.source, _NO_DIALOGUE)
        elif by_turn.rows and (lost := next((row for row in whole.rows if row.fault), None)):
            # It may be a turn of any of the dialogues.
            yield Skipped(f"{file.source}, {lost.place}", lost.fault)
        else:
            yield from whole.dialogues()
            yield from by_turn.dialogues()

    def _records(self, file: File) -> list[Record]:
        """Return the file's records, out of any wrapper such as {"data": [...]}."""
        found = list(records(file))
        if len(found) == 1 and isinstance(only := found[0].value, dict) and not self._messages(only):
            lists = [each for each in only.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
            if len(lists) == 1 and "speaker" in self._turn(lists[0][0]) and self._about(only):
                return [Record(found[0].place, only | {self.columns.get("transcript") or _LISTS[0]: lists[0]})]
            if len(lists) == 1:
                return [Record(f"record {at}", each) for at, each in enumerate(lists[0], start=1)]
        return found

    def _messages(self, record: Mapping[str, Any]) -> list[Any]:
        wanted = [name.lower()] if (name := self.columns.get("transcript")) else _LISTS
        lists = (value for key, value in record.items() if key.lower() in wanted and isinstance(value, list))
        return next((each for each in lists if any("speaker" in self._turn(message) for message in each)), [])

    def _turn(self, message: object) -> dict[str, str]:
        given = {role: name for role, name in self.columns.items() if role in ("speaker", "text")}
        # A call of a tool has no content.
        return self._cells(message | {"body": ""}, given) if isinstance(message, dict) else {}

    def _about(self, record: Mapping[str, Any]) -> dict[str, str]:
        nested = [each for key in ("metadata", "meta") if isinstance(each := record.get(key), dict)]
        return self._cells(
            dict(ChainMap(dict(record), *nested)), {**self.columns, "speaker": "", "text": "", "transcript": ""}
        )

    def _dialogue(self, place: str, record: Mapping[str, Any], messages: list[Any]) -> Row:
        cells = self._about(record)
        said, context = [], [cells.get("context", ""), _text(record.get("system"))]
        for number, message in enumerate(messages, start=1):
            if isinstance(message, dict) and message.get("type") in _MACHINERY:
                continue
            speaker, text = (turn := self._turn(message)).get("speaker", ""), turn.get("text", "")
            calls = speaker and not {"tool_calls", "function_call"}.isdisjoint(message)
            if not speaker or not (calls or "text" in self._cells(message, self.columns | {"transcript": ""})):
                return Row(place, {}, f"message {number} lacks a speaker or a text; mend it, or see --column")
            if speaker.lower() in _INSTRUCTIONS:
                context.append(text)
            elif speaker.lower() not in _MACHINERY:
                said.append((speaker, text))
        return Row(place, cells | {"context": "\n".join(filter(None, context))}, said=said)

    def _cells(self, record: Mapping[str, Any], given: Mapping[str, str]) -> dict[str, str]:
        values = list(record.values())
        return {role: _text(values[at]) for role, at in columns.resolve(list(record), given).items()}


def _aside(cells: dict[str, str]) -> dict[str, str]:
    instructs = cells["speaker"].lower() in _INSTRUCTIONS
    return cells | {"text": ""} | ({"context": cells["text"]} if instructs else {})


def _text(value: object) -> str:
    """A content may be a list of parts, of which only those with text count."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        if "type" in value or not {"text", "parts", "role", "value"}.isdisjoint(value):
            return _text(value.get("text") or value.get("parts") or value.get("role") or value.get("value"))
        return "\n".join(f"{key}: {_text(each)}" for key, each in value.items())
    return "" if value is None else str(value).strip()
