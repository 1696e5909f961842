"""Fictional visits to a doctor, as rows of a table."""

import csv
import random

PARTS = ("knee", "back", "shoulder", "wrist", "ankle", "neck", "hip", "elbow", "chest", "foot")
ASKS = (
    "When did the pain in your {} begin?",
    "Does your {} hurt more at night?",
    "Have you taken any medicine for the {}?",
    "Did you ever injure that {} before?",
    "Do you smoke or drink alcohol?",
    "Is there any swelling around the {}?",
    "Does anybody in your family have diabetes?",
    "What makes the {} feel better?",
    "Are you allergic to any drugs?",
)
SAYS = ("It has been so for {} days now.", "Yes, about {} times this month.", "No, not in the last {} weeks.")


def visits(count, seed="a", **columns):
    """Each of `columns` is a function of the visit's number, which counts from 1."""
    rng, rows = random.Random(seed), []
    for number in range(1, count + 1):
        part, about = rng.choice(PARTS), {name: of(number) for name, of in columns.items()}
        said = [("Patient", f"My {part} has hurt for {rng.randint(2, 999)} days.")]
        for ask in rng.sample(ASKS, 6):
            said += [("Doctor", ask.format(part)), ("Patient", rng.choice(SAYS).format(rng.randint(2, 99)))]
        rows += [{"id": str(number), "speaker": speaker, "text": text} | about for speaker, text in said]
    return rows


def changed(rows, old, new, only=None):
    return [row | {"text": row["text"].replace(old, new)} if only in (None, row["id"]) else row for row in rows]


def write(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list(rows[0]))
        table.writeheader()
        table.writerows(rows)
    return path


def ingest(cli, path, rows, *options, corpus="clinic"):
    return cli("ingest", write(path, rows), "--agent", "Doctor", "--corpus", corpus, "--json", *options)


def holding(folder, word):
    """The files with the word anywhere in their bytes."""
    found = (path for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower())
    return [path.relative_to(folder).as_posix() for path in found]
