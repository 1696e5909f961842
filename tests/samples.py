"""Small fictional inputs."""

import datetime
import io
import json
import tarfile
import zipfile

from dialcli.dialogue import Dialogue, Turn


def seconds(year):
    return int((datetime.date(year, 1, 1) - datetime.date(1970, 1, 1)).total_seconds())


def seat(start, end=None):
    return {"type": "scotus_justice", "date_start": seconds(start), "date_end": seconds(end) if end else 0}


JUSTICE = {"name": "Ada Okafor", "roles": [seat(1950)]}
COUNSEL = {"name": "Ben Lindqvist", "roles": None}


def hearing(*turns, title="Oral Argument - March 4, 2015"):
    said = [{"speaker": speaker, "text_blocks": [{"text": text}]} for speaker, text in turns]
    return {"title": title, "transcript": {"title": "Marlow v. Veridia", "sections": [{"turns": said}]}}


def oyez_files(stem="2014.13-1", **case):
    summary = {
        "name": "Marlow v. Veridia",
        "facts_of_the_case": "<p>Police searched Marlow&#39;s <em>boat</em>.</p>",
        "question": "<p>Was a warrant needed?</p>",
        "conclusion": "<p>Yes.</p>",
    }
    argument = hearing((COUNSEL, f"The search in {stem} was unlawful."), (JUSTICE, "Why is a boat unlike a car?"))
    return {f"{stem}-t01.json": json.dumps(argument).encode(), f"{stem}.json": json.dumps(summary | case).encode()}


def write_folder(folder, files):
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder


def tar_of(files, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def argument(rounds=12, id="a", **fields):
    turns = []
    for number in range(rounds):
        turns.append(Turn("partner", f"Our point number {number} in {id} rests on the statute.", "Counsel"))
        turns.append(Turn("agent", f"Why does point number {number} in {id} follow from the text?", "Justice"))
    return Dialogue(id, tuple(turns), **{"case": id} | fields)
