"""WebVTT and SRT, as meeting tools save them. A speaker's cues in a row are one turn."""

import html
import re
from collections.abc import Iterator
from itertools import groupby

from dialcli.dialogue import Dialogue
from dialcli.errors import DialError
from dialcli.ingest.cleaning import UNKNOWN_SPEAKER
from dialcli.ingest.reader import Found, Reader, beginning, text_of
from dialcli.ingest.sources import File
from dialcli.ingest.transcripts.labelled import label_of, names_a_speaker, speakers_in
from dialcli.ingest.transcripts.speakers import key, turns_of

_TIMING = re.compile(r"\s*[\d:]+[.,]\d+\s*-->\s*[\d:]+[.,]\d+")
_START = re.compile(rf"\s*(?:WEBVTT|\d+\s+{_TIMING.pattern})")
_VOICE = re.compile(r"<v(?:\.[^\s>]{1,80})? ([^<>]{1,120})>")
_MARKUP = re.compile(r"</?(?:[cibuv]|lang|ruby|rt|font)\b[^<>]{0,200}>|<[\d:.]+>|\{\\[^{}]{0,80}\}")
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]{1,40})[)\]]:? ?(.*)")
_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)\b")


class CaptionsReader(Reader):
    """This reader takes WebVTT and SRT captions that name their speakers by voice tags, labels or brackets."""

    endings = (".vtt", ".srt")
    names_roles = False

    def recognises(self, file: File) -> bool:
        """Tell whether the file is named as captions, or begins with `WEBVTT` or a numbered cue."""
        return file.suffix in self.endings or _START.match(beginning(file)) is not None

    def feed(self, file: File) -> Iterator[Found]:
        """Yield the file as one dialogue, in which a cue that names nobody goes to the last speaker."""
        cues = list(_cues(text_of(file).splitlines()))
        if not cues:
            raise DialError("holds no cue: each needs a line such as '00:00:01.000 --> 00:00:04.000'")
        pieces = _by_voice(cues) or _by_label(cues) or _by_brackets(cues)
        if not pieces:
            raise DialError("names no speaker: save the captions with speakers' names, or the meeting's transcript")
        said, speaker = [], UNKNOWN_SPEAKER
        for name, text in pieces:
            said.append((speaker := name or speaker, text))
        runs = (list(run) for _, run in groupby(said, lambda pair: key(pair[0])))
        turns = turns_of((run[0][0], " ".join(text for _, text in run)) for run in runs)
        yield Found(file.source, Dialogue(file.stem, turns))


def _cues(lines: list[str]) -> Iterator[list[str]]:
    """The lines of each. Blank lines may be missing or doubled, so a cue runs up to the next one's id."""
    starts = [at for at, line in enumerate(lines) if _TIMING.match(line)]
    numbered = bool(starts) and "".join(lines[: starts[0]]).rstrip()[-1:].isdecimal()
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        cue, after_gap = list[tuple[str, bool]](), False
        for line in map(str.strip, lines[start + 1 : end]):
            if after_gap and cue and _BLOCK.match(line):
                break
            if line:
                cue.append((line, after_gap))
            after_gap = not line
        else:
            if cue and end < len(lines):
                last, set_apart = cue[-1]
                touches = bool(lines[end - 1].strip())
                if (set_apart and touches) or (numbered and last.isdecimal() and (len(cue) > 1 or set_apart)):
                    cue.pop()
        yield [line for line, _ in cue]


def _by_voice(cues: list[list[str]]) -> list[tuple[str, str]]:
    pieces = []
    for cue in cues:
        first, *rest = _VOICE.split(" ".join(cue))
        pieces += [("", _plain(first)), *zip(map(html.unescape, rest[::2]), map(_plain, rest[1::2]), strict=True)]
    return [piece for piece in pieces if any(piece)] if any(name for name, _ in pieces) else []


def _by_label(cues: list[list[str]]) -> list[tuple[str, str]]:
    lines = [_plain(line) for cue in cues for line in cue]
    if len(known := speakers_in(lines)) < 2:
        return []
    return [found if (found := label_of(line)) and names_a_speaker(found[0], known) else ("", line) for line in lines]


def _by_brackets(cues: list[list[str]]) -> list[tuple[str, str]]:
    """Most cues must begin so, or it is only "[Music]"."""
    texts = [_plain(" ".join(cue)) for cue in cues]
    pieces = [(found[1], found[2]) if (found := _IN_BRACKETS.fullmatch(text)) else ("", text) for text in texts]
    return pieces if 2 * sum(all(piece) for piece in pieces) > len(pieces) else []


def _plain(text: str) -> str:
    return " ".join(html.unescape(_MARKUP.sub("", text)).split())
