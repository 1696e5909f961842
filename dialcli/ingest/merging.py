"""Each dialogue that arrives, beside the stored one of the same id."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

from dialcli.ingest import copies
from dialcli.ingest.arrivals import Arrival, file_key
from dialcli.ingest.corrections import Corrections
from dialcli.ingest.sources import Skipped
from dialcli.workspace import near_copies
from dialcli.workspace.corpora import turns_digest
from dialcli.workspace.corpus_writer import CorpusWriter, Stored

_FIELDS = ("title", "context", "question", "goal", "date")


@dataclass
class Merger:
    """A merger writes arrivals to a corpus, merges each with any stored copy, and counts what changed."""

    writer: CorpusWriter
    corrections: Corrections
    skipped: list[Skipped]
    taken: Counter[str] = field(default_factory=Counter)
    """How often each id arrived."""
    counts: Counter[str] = field(default_factory=Counter)
    _readings: defaultdict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    _before: dict[str, dict[str, object]] = field(default_factory=dict)
    _revised: set[str] = field(default_factory=set)
    _earlier: dict[str, dict[str, str]] = field(default_factory=dict)

    def take(self, arrival: Arrival) -> None:
        """Store an arrival, merged with its stored copy. One that clashes with what is stored is added to `skipped`."""
        new, old = self._placed(arrival)
        id = new.dialogue.id
        if old and not _same_text(old, new) and not copies.differ_only_in_moves(old.dialogue, new.dialogue):
            reason = f"{id} is already stored with other turns; add --replace, or ingest this under another --corpus"
            return self.skipped.append(Skipped(arrival.source, reason))
        merged = self._merged(old, new, arrival) if old else new
        if other := self.writer.same_transcript(merged.dialogue):
            return self.skipped.append(Skipped(arrival.source, f"the same transcript as {other}"))
        if not old or (merged.dialogue, merged.domain_guessed, merged.split_declared) != (
            old.dialogue,
            old.domain_guessed,
            old.split_declared,
        ):
            self.writer.put(merged, old)
        self._readings[arrival.file][arrival.as_read] = id
        given, kept = new.dialogue, merged.dialogue
        if given.context in ("", kept.context) and given.goal in (None, kept.goal):
            self.taken[id] += 1
        else:
            self.skipped.append(Skipped(arrival.source, "already stored with another context or goal, which is kept"))

    def finish(self) -> None:
        """Count the revised dialogues, and record what each file gave, so that a later ingest can tell corrections."""
        self.counts["revised"] = len(self._revised)
        for file, ids in self._readings.items():
            self.writer.add_readings(file_key(file), ids)

    def _placed(self, arrival: Arrival) -> tuple[Stored, Stored | None]:
        """Return the arrival under the id that it gets, with whatever is stored there."""
        given = arrival.new.dialogue
        old = self.writer.get(id := self.corrections.places.get((arrival.file, arrival.as_read), given.id))
        if arrival.may_rename and old and not _same_text(old, arrival.new):
            # Two tables both count from 1, and two folders both hold visit.txt.
            old = self.writer.get(id := f"{given.id}~{turns_digest(given.turns)[:6]}")
            self.counts["renamed"] += not old
        placed = replace(given, id=id, case=id if given.case == given.id else given.case)
        return replace(arrival.new, dialogue=placed), old

    def _merged(self, old: Stored, new: Stored, arrival: Arrival) -> Stored:
        before, given = old.dialogue, new.dialogue
        if arrival.file not in self._earlier:
            self._earlier[arrival.file] = self.writer.readings(file_key(arrival.file))
        first_time = given.id not in self.taken
        if first_time and given.id in self.corrections.rewritten:
            dialogue, declared = given, new.split_declared
        else:
            # What a file says anew outranks what is stored, but a copy that lacks the context only fills gaps.
            anew = first_time and arrival.as_read not in self._earlier[arrival.file]
            leads = bool(given.context) > bool(before.context) or (anew and bool(given.context) == bool(before.context))
            first, second = (given, before) if leads else (before, given)
            filled = {name: getattr(first, name) or getattr(second, name) for name in _FIELDS}
            case = first.case if first.case != given.id else second.case
            lacks = (before.context and not given.context) or (before.goal and not given.goal)
            self.counts["kept"] += bool(anew and lacks and not arrival.of_data_set)
            dialogue = replace(given, case=case, split=given.split or before.split, **filled)
            declared = new.split_declared if given.split else old.split_declared
        if not _same_text(old, new) and copies.fullness(given) <= copies.fullness(before):
            dialogue, new = replace(dialogue, turns=before.turns), replace(new, sketch=near_copies.sketch(before.turns))
        # A guess from more text is the better one.
        if (
            new.domain_guessed
            and (not old.domain_guessed or before.context)
            and not (arrival.may_rename and given.id in self.corrections.rewritten)
        ):
            dialogue, new = replace(dialogue, domain=before.domain), replace(new, domain_guessed=old.domain_guessed)
        self.counts["recast"] += _same_text(old, new) and before.turns != dialogue.turns
        if first_time:
            self._before[given.id] = {name: getattr(before, name) for name in (*_FIELDS, "case", "split")}
        # Copies that follow each other may change a field, and change it back.
        kept = all(was in (getattr(dialogue, name), "", None) for name, was in self._before.get(given.id, {}).items())
        (self._revised.discard if kept else self._revised.add)(given.id)
        return replace(new, dialogue=dialogue, split_declared=declared)


def _same_text(one: Stored, other: Stored) -> bool:
    return [turn.text for turn in one.dialogue.turns] == [turn.text for turn in other.dialogue.turns]
