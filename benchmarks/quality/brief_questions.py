"""Blind ratings of `dialcli questions`, on matters that the passage model has not seen.

python -m benchmarks.quality.brief_questions ask DATA FOLDER SYSTEM both|own|few [OPTION...]
python -m benchmarks.quality.brief_questions sheets DATA FOLDER
python -m benchmarks.quality.brief_questions score FOLDER BASELINE

`ask` runs the installed dialcli, which may be an older one, and `sheets` mixes all the systems that were asked.
A reader then writes `NUMBER SCORE` lines into FOLDER/rated/, in a file of each sheet's name.
"""

import io
import json
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialcli.briefs.reading import read_brief
from dialcli.cli.app import app
from dialcli.metrics.intervals import clustered_mean
from models.training.labelled_passages import write_trial_briefs

_COUNTS = {"both": 20, "own": 10, "few": 6}
"""For each side. The short trial briefs get half of the first two."""


class _Side(NamedTuple):
    matter: str
    side: str
    ours: Path | None
    theirs: Path | None

    @property
    def name(self) -> str:
        return f"{self.matter}-{self.side}"


def _sides(data: Path, folder: Path) -> Iterator[_Side]:
    (briefs := folder / "briefs").mkdir(parents=True, exist_ok=True)
    write_trial_briefs(data / "more-briefs" / "trial-pairs.json", briefs)
    pairs: dict[str, tuple[Path, Path | None]] = {
        "16-1220": (data / "briefs/16-1220-petitioners.pdf", data / "briefs/16-1220-respondents.pdf"),
        "ca5": (data / "more-briefs/ca5-19-50888-appellant.pdf", None),
    }
    pairs |= {f"trial-{n}": (briefs / f"trial-{n}-motion.md", briefs / f"trial-{n}-opposition.md") for n in "1367"}
    for matter, (first, second) in pairs.items():
        yield _Side(matter, "petitioner", first, second)
        yield _Side(matter, "respondent", second, first)


def ask(data: str, folder: str, system: str, given: str, *options: str) -> None:
    asked = {}
    for each in _sides(Path(data), Path(folder)):
        if not (each.ours if given == "own" else each.theirs):
            continue
        files = filter(None, [each.ours] if given == "own" else [each.ours, each.theirs])
        count = _COUNTS[given] // (2 if given != "few" and each.matter.startswith("trial") else 1)
        arguments = [*(f"--brief={file}" for file in files), "--side", each.side, "-n", str(count), "--json", *options]
        with redirect_stdout(io.TextIOWrapper(printed := io.BytesIO(), write_through=True)):
            app(["questions", *arguments], standalone_mode=False)
            asked[each.name] = [question["text"] for question in json.loads(printed.getvalue())["questions"]]
    Path(folder, f"asked-{system}.json").write_text(json.dumps(asked, indent=1))


def sheets(data: str, folder: str) -> None:
    root, key = Path(folder), {}
    systems = {path.stem.removeprefix("asked-"): json.loads(path.read_bytes()) for path in root.glob("asked-*.json")}
    (root / "sheets").mkdir()
    for each in _sides(Path(data), root):
        items = [(system, text) for system in sorted(systems) for text in systems[system].get(each.name, [])]
        random.Random(each.name).shuffle(items)
        key[each.name] = {"matter": each.matter, "systems": [system for system, _ in items]}
        blocks = [f"Counsel argues for the {each.side}. In a trial court, the movant is the petitioner."]
        for whose, path in (("Counsel's brief", each.ours), ("The other side's brief", each.theirs)):
            blocks += [f"# {whose}", _summary(path) if path else "It is not at hand."]
        blocks += ["# Questions", *(f"{number}. {text}" for number, (_, text) in enumerate(items, start=1))]
        (root / "sheets" / f"{each.name}.txt").write_text("\n\n".join(blocks), encoding="utf-8")
    (root / "key.json").write_text(json.dumps(key))


def _summary(path: Path) -> str:
    """A trial brief has none, and is given whole."""
    brief = read_brief(path)
    sections = [section for section in brief.sections if section.part == "summary"] or brief.sections
    return "\n".join([brief.question, *(" ".join(each.text for each in section.sentences) for section in sections)])


def score(folder: str, baseline: str) -> None:
    rated = defaultdict[str, list[tuple[str, int]]](list)
    for name, sheet in json.loads(Path(folder, "key.json").read_bytes()).items():
        scores = dict(line.split()[:2] for line in Path(folder, "rated", f"{name}.txt").read_text().splitlines())
        for number, system in enumerate(sheet["systems"], start=1):
            rated[system].append((sheet["matter"], int(scores[str(number)])))

    def shown(values: np.ndarray, matters: list[str], bounds: tuple[float, float]) -> str:
        found = clustered_mean(values.astype(float), matters, bounds)
        return f"{found.value:.2f} [{found.low:.2f}, {found.high:.2f}]"

    for system, rows in sorted(rated.items()):
        matters, values = [matter for matter, _ in rows], np.array([value for _, value in rows])
        theirs = {matter: np.mean([value for its, value in rated[baseline] if its == matter]) for matter in matters}
        lead = values - np.array([theirs[matter] for matter in matters])
        good, senseless = (shown(each, matters, (0, 1)) for each in (values >= 4, values == 1))
        print(f"{system} ({len(rows)}): mean {shown(values, matters, (1, 5))}, lead {shown(lead, matters, (-4, 4))}")
        print(f"  4 or more {good}, senseless {senseless}")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
