"""The model-labelled passages in models/training/, with their text from the briefs."""

import csv
import json
import re
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dialcli.briefs.brief import Brief, Sentence
from dialcli.briefs.reading import read_brief

HERE = Path(__file__).parent
_CHECKED_LETTERS = 40


class Labels(NamedTuple):
    """As passage-guide.md defines them."""

    needs: int
    kind: str
    owner: str
    against: float
    own: int

    @classmethod
    def parse(cls, needs: str, kind: str, owner: str, against: str, own: str) -> "Labels":
        return cls(int(needs), kind, owner, int(against), int(own))


@dataclass(frozen=True)
class LabelledSection:
    file: str
    sentences: tuple[Sentence, ...]
    labels: tuple[Labels | None, ...]


def check_of(text: str) -> str:
    """It finds a labelled sentence again after a change to the reader has moved its position."""
    return f"{zlib.crc32(re.sub('[^a-z]', '', text.lower())[:_CHECKED_LETTERS].encode()):08x}"


def write_trial_briefs(pairs: Path, folder: Path) -> None:
    """Write each brief of trial-pairs.json as a Markdown file."""
    for number, pair in enumerate(json.loads(pairs.read_bytes())):
        for key, name in (("moving_brief", "motion"), ("response_brief", "opposition")):
            blocks = ["# Argument"]
            for argument in pair[key]["brief_arguments"]:
                blocks += [f"## {argument['heading']}", *filter(None, map(str.strip, argument["content"].split("\n")))]
            (folder / f"trial-{number}-{name}.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def real_briefs(data: Path) -> Iterator[Brief]:
    with tempfile.TemporaryDirectory() as folder:
        write_trial_briefs(data / "more-briefs" / "trial-pairs.json", Path(folder))
        files = [*data.glob("*briefs/*.pdf"), *data.glob("*briefs/*.txt"), *Path(folder).iterdir()]
        yield from map(read_brief, sorted(files, key=lambda path: path.name))


def real_sections(data: Path) -> Iterator[LabelledSection]:
    rows = defaultdict[tuple[str, str], dict[int, Labels]](dict)
    with (HERE / "passages.csv").open(encoding="utf-8", newline="") as lines:
        for file, place, check, *labels in list(csv.reader(lines))[1:]:
            rows[file, check][int(place)] = Labels.parse(*labels)
    with (data / "more-briefs" / "labelled-sentences.csv").open(encoding="utf-8", newline="") as lines:
        # Another model labelled these for worth, and the mean of two labels is the surer.
        for row in csv.DictReader(lines):
            alike = rows[row["brief"], check_of(row["sentence"])]
            alike |= {at: its._replace(against=(its.against + int(row["worth"])) / 2) for at, its in alike.items()}
    for brief in real_briefs(data):
        position = 0
        for section in brief.sections:
            found = []
            for sentence in section.sentences:
                alike = rows[brief.file, check_of(sentence.text)]
                distances = {abs(at - position): labels for at, labels in alike.items()}
                found.append(distances[min(distances)] if alike else None)
                position += 1
            yield LabelledSection(brief.file, section.sentences, tuple(found))


def fictional_sections() -> Iterator[LabelledSection]:
    for path in sorted((HERE / "fictional-briefs").glob("*.txt")):
        for section in path.read_text(encoding="utf-8").split("\n## ")[1:]:
            sentences, labels = [], []
            for paragraph in section.partition("\n")[2].strip().split("\n\n"):
                for index, line in enumerate(paragraph.splitlines()):
                    labelled, _, text = line.partition(" | ")
                    sentences.append(Sentence(text, 1, None, opens_paragraph=index == 0))
                    labels.append(Labels.parse(*labelled.split()))
            if sentences:
                yield LabelledSection(path.name, tuple(sentences), tuple(labels))
