"""Text in which a speaker's name opens each turn."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dialcli.ingest.transcripts.speakers import key

_TIME = r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[,T ] ?)?\d\d?:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?(?: ?[AaPp]\.?[Mm]\.?)?"
_STAMP = rf"[\[(]?{_TIME}(?: ?(?:-->|[-\u2013]) ?{_TIME})?[\])]?"
_NAME = r"(?P<name>[^\W\d_][\w.,'\u2019 /&#-]{0,39}?(?: ?\([^():]{1,30}\))?)"
_LABELLED = re.compile(
    rf"(?:(?:[-*\u2022]|>>?|\d{{1,4}}[.)]) ?)?(?:{_STAMP} ?[-\u2013|]? ?)?[*\[]{{0,2}}{_NAME}[*\]]{{0,2}}"
    rf" ?(?:(?<!\w){_STAMP} ?)?[:\uff1a](?!(?<=\d:)\d|//)(?:\*\*)? ?(?:[\[(]{_TIME}[\])] ?)?(?P<text>.*)"
)
_HEADS = [re.compile(rf"\[?{_NAME}\]? {_STAMP}:?"), re.compile(rf"{_STAMP} {_NAME}")]
"""A name and a time on a line of their own, as meeting tools write them."""
_EMPTY = re.compile(rf"{_STAMP}|[-=_*#~ ]*")
_WITHIN_A_LINE = re.compile(r"(?<=[.?!\"\u201d]) ((?:[A-Z][\w.]{0,20} )?\w{1,20}) ?:(?= )")
_UNFINISHED = re.compile(r"[\w,:]$")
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
    said: list[tuple[str, str]] = field(default_factory=list)
    about: dict[str, str] = field(default_factory=dict)
    heading: list[str] = field(default_factory=list)
    """What stood before the first label."""


def tidy_lines(text: str) -> list[str]:
    return [line for raw in text.splitlines() if not _EMPTY.fullmatch(line := " ".join(raw.split()))]


def label_of(line: str) -> tuple[str, str] | None:
    return (found["name"].strip(), found["text"]) if (found := _LABELLED.fullmatch(line)) else None


def speakers_in(lines: Iterable[str]) -> Counter[str]:
    """By key. A label is a speaker if it looks like a name, is one word, or is two that come again."""
    labels = Counter(found[0] for found in map(label_of, lines) if found)
    counts, names = Counter[str](), {key(name) for name in labels if _is_name(name)}
    for name, count in labels.items():
        counts[key(name)] += count
    return Counter(
        {
            name: count
            for name, count in counts.items()
            if name in names or len(name.split()) <= 1 + (count > 1 or not names)
        }
    )


def read_labelled(lines: Sequence[str], known: Counter[str] | None = None) -> Labelled:
    """`known` holds the speakers of a whole file, where these lines are one cell of it."""
    known = speakers_in(lines) if known is None else known
    pieces = _under_heads(lines, known.total()) or list(_after_labels(lines, known))
    found, blocks = Labelled(), list[tuple[str, list[str]]]()
    for name, text in pieces:
        if name:
            blocks.append((name, []))
        (blocks[-1][1] if blocks else found.heading).append(text)
    found.said = [(name, " ".join(texts)) for name, texts in blocks]
    for end in (0, -1):
        while found.said and key(found.said[end][0]) in _ABOUT:
            name, text = found.said.pop(end)
            found.about[_ABOUT[key(name)]] = text.strip()
    found.about.pop("", None)
    return found


def _under_heads(lines: Sequence[str], labels: int) -> list[tuple[str, str]]:
    """Nothing, unless this is how the file names its speakers."""
    matches = (next(filter(None, (head.fullmatch(line) for head in _HEADS)), None) for line in lines)
    names = [found["name"] if found and _is_name(found["name"]) else "" for found in matches]
    if sum(map(bool, names)) < max(2, labels):
        return []
    return [(name, "" if name else line) for name, line in zip(names, lines, strict=True)]


def _after_labels(lines: Sequence[str], known: Counter[str]) -> Iterator[tuple[str, str]]:
    """Pieces of text, each with the speaker that it begins, if any."""
    labels = [found if (found := label_of(line)) and key(found[0]) in known else None for line in lines]
    first = next((at for at, label in enumerate(labels) if label), len(lines))
    wrapped, begun = not all(labels[first:]), False
    for at, line in enumerate(lines):
        name, text = labels[at] or ("", line)
        # Within a sentence that runs over lines, "Reason: ..." is no new speaker.
        runs_on = begun and wrapped and known[key(name)] == 1 and _UNFINISHED.search(lines[at - 1])
        if runs_on and key(name) not in _ABOUT:
            name, text = "", line
        begun |= bool(name) and key(name) not in _ABOUT
        start = 0
        for inner in _WITHIN_A_LINE.finditer(text):
            if key(inner[1]) not in _ABOUT and (key(inner[1]) in known or (len(lines) == 1 and _is_name(inner[1]))):
                yield name, text[start : inner.start()]
                name, start = inner[1], inner.end()
        yield name, text[start:]


def _is_name(label: str) -> bool:
    words = re.sub(r"\(.*\)", "", label).split()
    return 0 < len(words) <= 5 and not label[0].islower() and all(not w[0].islower() or w in _PARTICLES for w in words)
