"""Rows to dialogues: a turn a row, or a whole dialogue in one cell."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.ingest import splits
from dialcli.ingest.reader import Found, domain_name
from dialcli.ingest.sources import Skipped
from dialcli.ingest.transcripts.dates import read_dates
from dialcli.ingest.transcripts.labelled import read_labelled, speakers_in, tidy_lines
from dialcli.ingest.transcripts.speakers import turns_of

_BREAK = re.compile(r"<br ?/?>|(?:\\r)?\\n", re.IGNORECASE)
_WHOLE_NUMBER = re.compile(r"\d{1,18}(?:[.,]0+)?")


@dataclass
class Row:
    """A row holds one turn or one whole dialogue, from a table or a JSON record, with any fault found in it."""

    place: str
    """Such as `line 7`."""
    cells: Mapping[str, str]
    """By role."""
    fault: str = ""
    said: Sequence[tuple[str, str]] = ()
    """Speakers and texts, where the file gives them apart."""


@dataclass
class Rows:
    """Rows collect what one table, sheet or JSON file holds, to make dialogues of it."""

    source: str
    stem: str
    """Names the dialogues that have no id."""
    rows: list[Row] = field(default_factory=list)
    note: str = ""

    def dialogues(self) -> Iterator[Found | Skipped]:
        """Yield the dialogues that the rows make up. One with a faulty row or no turn is skipped whole."""
        dates = read_dates({text: row.place for row in reversed(self.rows) if (text := row.cells.get("date"))})
        for id, rows in self._gathered():
            where = f"{self.source}, {rows[0].place}"
            _check_case_and_split(rows)
            if faulty := next((row for row in rows if row.fault), None):
                yield Skipped(f"{self.source}, {faulty.place}", faulty.fault)
                continue
            if not (turns := turns_of(pair for row in rows for pair in row.said)):
                yield Skipped(where, "holds no turn: begin each with its speaker, as in 'Doctor: Hello.'")
                continue
            # What stands in the first row alone, or the last, holds for the dialogue.
            about = {role: text for row in reversed(rows) for role, text in row.cells.items() if text}
            dialogue = Dialogue(
                id,
                turns,
                case=about.get("case", ""),
                split=splits.named_in(about.get("split", "")),
                title=about.get("title", ""),
                context=_all_of(rows, "context"),
                goal=_all_of(rows, "goal") or None,
                date=dates.get(about.get("date", "")),
                domain=domain_name(about.get("domain", "")),
            )
            yield Found(where, dialogue, note=self.note)

    def _gathered(self) -> Iterator[tuple[str, list[Row]]]:
        if self.rows and "speaker" in self.rows[0].cells:
            yield from self._by_id().items()
            return
        cells = [tidy_lines(_BREAK.sub("\n", row.cells.get("transcript", ""))) for row in self.rows]
        known = speakers_in(line for lines in cells for line in lines)
        for number, (row, lines) in enumerate(zip(self.rows, cells, strict=True), start=1):
            if lines:
                _read_cell(row, lines, known)
            yield row.cells.get("id") or f"{self.stem}-{number}", [row]

    def _by_id(self) -> dict[str, list[Row]]:
        """A blank id goes on with the last, as under a merged cell."""
        groups, ids, id = dict[str, list[Row]](), [], self.stem
        for row in self.rows:
            groups.setdefault(id := row.cells.get("id") or id, []).append(row)
            ids.append(id)
            row.said = [(row.cells["speaker"], row.cells.get("text", ""))]
            if row.cells.get("text") and not row.cells["speaker"]:
                row.fault = row.fault or "a turn has no speaker; fill it in"
        if len(groups) == len(self.rows) > 1:
            raise DialError(
                "every row has an id of its own, so no turn has a reply; name the dialogues' column with "
                "--column id=NAME, or give --column id= if the file is one dialogue"
            )
        ordered = list(map(_put_in_order, groups.values()))
        if sum(one != other for one, other in pairwise(ids)) >= len(groups) and not all(ordered):
            self.note = "; ".join(filter(None, ["Rows that stand apart are joined by their id", self.note]))
        return groups


def _check_case_and_split(rows: Sequence[Row]) -> None:
    """Mark the first row whose case or split is in doubt. A guess at either could put held-out text into training."""
    cases, named = set[str](), set[str | None]()
    for row in rows:
        if text := row.cells.get("split"):
            named.add(splits.named_in(text))
        cases |= {row.cells.get("case", "")} - {""}
        if None in named:
            fault = "the split is none of train, validation and test; mend it, or give --column split= to ignore it"
        elif len(named) > 1:
            fault = "the dialogue's rows name different splits; mend them, or give --column split= to ignore them"
        elif len(cases) > 1:
            fault = "the dialogue's rows name different cases; mend them, or give --column case= to ignore them"
        else:
            continue
        row.fault = row.fault or fault
        return


def _put_in_order(rows: list[Row]) -> bool:
    """Sort the rows if they are numbered, and tell whether they are.

    Numbers that begin again show two dialogues under one id.
    """
    if not all(_WHOLE_NUMBER.fullmatch(row.cells.get("order", "")) for row in rows):
        return False
    numbers = [_number(row) for row in rows]
    if len(set(numbers)) == len(numbers):
        rows.sort(key=_number)
    for _, row in (pair for pair in pairwise(rows) if _number(pair[1]) < _number(pair[0])):
        row.fault = row.fault or "the turns' numbers begin again; name the dialogues' column with --column id=NAME"
    return True


def _read_cell(row: Row, lines: list[str], known: Counter[str]) -> None:
    found = read_labelled(lines, known)
    row.said, row.cells = found.said, found.about | {role: text for role, text in row.cells.items() if text}
    if found.heading and found.said:
        row.fault = row.fault or "the dialogue begins with text that has no speaker; name one, as in 'Doctor: Hello.'"


def _all_of(rows: Sequence[Row], role: str) -> str:
    texts = ("\n".join(map(str.strip, row.cells.get(role, "").splitlines())) for row in rows)
    return "\n".join(dict.fromkeys(filter(None, texts)))


def _number(row: Row) -> int:
    return int(re.split("[.,]", row.cells["order"])[0])
