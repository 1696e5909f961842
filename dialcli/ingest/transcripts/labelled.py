"""Text in which a speaker's name opens each turn."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dialcli.ingest.transcripts.speakers import key

_TIME = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[,T ] ?)?\d\d?:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: ?[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"[\[(]?{_TIME}(?: ?(?:-->|[-\u2013]) ?{_TIME})?[\])]?"
_NAME = r"(?P<name>\+?\d[\d* -]{5,18}\d|[^\W\d_][\w.,'\u2019 /&#|@+-]{0,49}?(?: ?[(\[][^\W\d_][^()\[\]:]{0,30}[)\]])?)"
_LABELLED = re.compile(
    rf"(?:(?:[-*\u2022]|>>?|\d{{1,4}}[.)]) ?)?(?:{_STAMP} ?[-\u2013|]? ?)?[*\[]{{0,2}}{_NAME}[*\]]{{0,2}}"
    rf" ?(?:(?<!\w){_STAMP} ?)?[:\uff1a](?!(?<=\d:)\d|//)(?:\*\*)? ?(?:[\[(]{_TIME}[\])] ?)?(?P<text>.*)"
)
_HEADS = [re.compile(rf"\[?{_NAME}\]? {_STAMP}:?"), re.compile(rf"{_STAMP} {_NAME}")]
"""A name and a time on a line of their own, as meeting tools write them."""
_ALONE = re.compile(_STAMP)
_NO_SPEECH = re.compile(
    r"[-=_*#~ ]*|Page \d+(?: of \d+)?|.{1,60} (?:started|stopped) (?:transcription|recording)|Transcribed by \S+"
    r"|(?:Meeting|Transcription) ended after [\d:]+\W*|This editable transcript was computer generated.*"
)
_WITHIN_A_LINE = re.compile(r"(?<=[.?!\"\u201d]) ((?:[A-Z][\w.]{0,20} )?\w{1,20}) ?:(?= )")
_FINISHED = re.compile(r"[^\w,:]$")
_MOST_WORDS = 5
_HEADING_BLOCKS = 10
_PARTICLES = frozenset({"de", "van", "von", "der", "la", "le", "di", "da", "al", "bin", "of", "the", "-", "&"})
_ABOUT = {
    **dict.fromkeys(("summary", "note", "notes", "goal"), "goal"),
    **dict.fromkeys(("context", "background"), "context"),
    **dict.fromkeys(("domain", "topic"), "domain"),
    **dict.fromkeys(("title", "subject", "meeting"), "title"),
    **dict.fromkeys(("date", "time", "duration", "location", "place", "participants", "attendees", "speakers"), ""),
    **dict.fromkeys(("transcript", "recorded", "source", "file", "language", "id", "keywords"), ""),
}
"""Labels before the first turn or after the last that tell of the dialogue. Those with no field are left out."""


@dataclass
class Labelled:
    """A labelled text holds its turns as pairs of a speaker and a text, and the fields that its other labels give."""

    said: list[tuple[str, str]] = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)
    heading: list[str] = field(default_factory=list)
    """What stood before the first label."""


def tidy_lines(text: str) -> list[str]:
    """Return the text's lines without blank ones, times that stand alone, and what meeting tools add."""
    lines, above = list[str](), ""
    for line in (line for raw in text.splitlines() if not _NO_SPEECH.fullmatch(line := " ".join(raw.split()))):
        awaited = bool(lines) and above == lines[-1] and (above.endswith(":") or bool(_head(above)))
        if "-->" in above and _ALONE.fullmatch(above) and _is_name(line) and not _FINISHED.search(line):
            lines.append(line := f"{line} {above}")
        elif awaited or not _ALONE.fullmatch(line):
            lines.append(line)
        above = line
    return lines


def label_of(line: str) -> tuple[str, str] | None:
    """Return the label that opens a line and the text after its colon, or None if it has no label."""
    return (found["name"].strip(), found["text"]) if (found := _LABELLED.fullmatch(line)) else None


def speakers_in(lines: Iterable[str]) -> Counter[str]:
    """Count, by key, the lines' labels that are short enough to be a speaker's name."""
    labels = (found[0] for found in map(label_of, lines) if found)
    return Counter(key(name) for name in labels if len(name.split()) <= _MOST_WORDS + _is_name(name))


def read_labelled(lines: Sequence[str], known: Counter[str] | None = None) -> Labelled:
    """Divide lines into turns, the fields that tell of the dialogue, and the heading before the first turn.

    `known` holds the speakers of a whole file, where these lines are one cell of it.
    """
    known = speakers_in(lines) if known is None else known
    pieces = _under_heads(lines, known.total()) or list(_after_labels(lines, known))
    found, blocks = Labelled(), list[tuple[str, list[str]]]()
    for name, text in pieces:
        if name:
            blocks.append((name, []))
        (blocks[-1][1] if blocks else found.heading).append(text)
    said = [(name, " ".join(texts).strip()) for name, texts in blocks]
    first, last = _spoken(said)
    found.said = said[first:last]
    for name, text in said[:first]:
        if _ABOUT.get(key(name)):
            found.about[_ABOUT[key(name)]] = text
        else:
            found.heading.append(text)
    role = ""
    for name, text in said[last:]:
        # "Plan:" after "Summary:" is part of it.
        role, text = (_ABOUT[key(name)], text) if key(name) in _ABOUT else (role, f"{name}: {text}")
        found.about[role] = "\n".join(filter(None, [found.about.get(role), text]))
    found.about.pop("", None)
    return found


def _spoken(said: Sequence[tuple[str, str]]) -> tuple[int, int]:
    """Where the turns begin and end, between labels that tell of the dialogue."""
    keys, first, last = [key(name) for name, _ in said], 0, len(said)
    for at, (_, text) in enumerate(said):
        if keys[at] in _ABOUT:
            first = at + 1
        elif at >= _HEADING_BLOCKS or not _is_name(text) or _FINISHED.search(text):
            break
    counts = Counter(keys)
    for at in reversed(range(first, len(said))):
        if keys[at] in _ABOUT:
            last = at
        elif counts[keys[at]] > 1:
            break
    return first, last


def _head(line: str) -> str:
    """The name, if the line is a name and a time."""
    found = next(filter(None, (head.fullmatch(line) for head in _HEADS)), None)
    name = found["name"] if found else ""
    return name if (_is_name(name) or " " not in name) and not re.search(r"\b\d{4},?$", name) else ""


def _under_heads(lines: Sequence[str], labels: int) -> list[tuple[str, str]]:
    """Return each line as a speaker or a text, or nothing unless the file names its speakers on lines of their own."""
    names = list[str]()
    for line in lines:
        # What follows a head is speech, even "Monday 10:30".
        names.append("" if names and names[-1] else _head(line))
    if sum(map(bool, names)) < max(2, labels):
        return []
    return [(name, "" if name else line) for name, line in zip(names, lines, strict=True)]


def _after_labels(lines: Sequence[str], known: Counter[str]) -> Iterator[tuple[str, str]]:
    """Pieces of text, each with the speaker that it begins, if any."""
    labels = [found if (found := label_of(line)) and key(found[0]) in known else None for line in lines]
    begun, usual = False, max(2, known.total() / 10)
    for at, line in enumerate(lines):
        name, text = labels[at] or ("", line)
        if name and not (_is_name(name) or key(name) in _ABOUT or known[key(name)] >= usual):
            # In a sentence that runs over lines, or in a title, "this is it: ..." is no speaker.
            runs_on = begun and not _FINISHED.search(lines[at - 1])
            if runs_on or (" " in name and not (begun and "'s " in name.replace("\u2019", "'"))):
                name, text = "", line
        begun |= bool(name) and key(name) not in _ABOUT
        start = 0
        for inner in _WITHIN_A_LINE.finditer(text):
            if key(inner[1]) not in _ABOUT and (key(inner[1]) in known or (len(lines) == 1 and _is_name(inner[1]))):
                yield name, text[start : inner.start()]
                name, start = inner[1], inner.end()
        yield name, text[start:]


def names_a_speaker(name: str, known: Counter[str]) -> bool:
    """Tell whether a label is beyond doubt a speaker: it is known, and it is name-like, one word or recurring."""
    return key(name) in known and (_is_name(name) or " " not in name or known[key(name)] > 1)


def _is_name(label: str) -> bool:
    words = re.sub(r"[(\[].*[)\]]", "", label).split()
    return 0 < len(words) <= _MOST_WORDS + 1 and all(
        not w.islower() or (at and w in _PARTICLES) for at, w in enumerate(words)
    )
