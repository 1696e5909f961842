"""Whatever was said, and however it was saved, the same dialogue is read. All of it is fictional."""

import csv
import datetime
import html
import io
import json
import tempfile
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import tar_of

from dialcli.errors import DialError
from dialcli.ingest import intake, json_records, sources
from dialcli.ingest.intake import Intake

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=25)
WORDS = [
    "pain",
    "at 10:30",
    "café",
    "naïve",
    "it\u2019s",
    "£5",
    '"sharp"',
    "1,5",
    "a;b",
    "x|y",
    "<5",
    "R&D",
    "=1+1",
    "[sic]",
]
texts = st.builds(
    lambda first, rest, end: " ".join([first, *rest]) + end,
    st.sampled_from(["Is", "The", "Well, a"]),
    st.lists(st.sampled_from(WORDS), min_size=1, max_size=8),
    st.sampled_from(".?"),
)
said = st.lists(texts, min_size=4, max_size=7).map(
    lambda its: [(("Doctor", "José Núñez")[at % 2], text) for at, text in enumerate(its)]
)
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
newlines = st.sampled_from(["\n", "\r\n", "\r"])
VISIT = [("Doctor", "Does it hurt?"), ("Patient", "A little."), ("Doctor", "Since when?"), ("Patient", "Monday.")]


def taken(files, agents=("doctor",), **options):
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data if isinstance(data, bytes) else data.encode())
        reading = Intake([folder], agents=agents, **options)
        return [each.dialogue for each in reading], [f"{each.source}: {each.reason}" for each in reading.skipped]


def spoken(name, data, **options):
    [dialogue], skipped = taken({name: data}, **options)
    assert not skipped
    assert [turn.role == "agent" for turn in dialogue.turns] == [at % 2 == 0 for at in range(len(dialogue.turns))]
    return [(turn.speaker, turn.text) for turn in dialogue.turns]


def refusal(name, data, **options):
    dialogues, [skipped] = taken({name: data}, **options)
    assert not dialogues
    return skipped


def as_csv(rows, delimiter=",", newline="\n"):
    csv.writer(table := io.StringIO(), delimiter=delimiter, lineterminator=newline).writerows(rows)
    return table.getvalue()


def as_xlsx(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def labelled(pairs):
    return "\n".join(f"{name}: {text}" for name, text in pairs)


@seeded
@given(said, st.sampled_from(",;\t|"), encodings, newlines, st.booleans(), st.booleans(), st.randoms())
def test_tables(pairs, delimiter, encoding, newline, in_one_cell, titled, rng):
    if in_one_cell:
        rows = [["ID", "Dialogue"], ["v1", labelled(pairs)]]
    else:
        body = [
            ["v1", at, rng.choice([name, name.upper()]) if at > 1 else name, text]
            for at, (name, text) in enumerate(pairs)
        ]
        rows = [["Visit ID", "turn", " SPEAKER", "Text"], *rng.sample(body, len(body))]
    rows = [["Transcript"], [], *rows, ["", ""]] if titled else rows
    assert spoken("a.csv", as_csv(rows, delimiter, "\r\n" if newline == "\r" else newline).encode(encoding)) == pairs
    assert spoken("a.xlsx", as_xlsx(rows)) == pairs


@seeded
@given(
    said,
    st.sampled_from(
        [
            "{name}: {text}",
            "[00:0{at}:10] {name}: {text}\n",
            "{name} (0{at}:10): {text}",
            "**{name}:** {text}",
            "0{at}:10 - {name} : {text}",
            "{name}:\n{text}",
            "{name}  0:0{at}\n{text}\n",
            "[{name}] 10:0{at}:00\n{text}",
            "00:00:0{at} {name}\n{text}",
        ]
    ),
    encodings,
    newlines,
)
def test_text_and_word(pairs, form, encoding, newline):
    lines = ["A fictional visit", *(form.format(name=name, text=text, at=at) for at, (name, text) in enumerate(pairs))]
    assert spoken("a.txt", "\n".join(lines).replace("\n", newline).encode(encoding)) == pairs
    file = docx.Document()
    for line in lines:
        file.add_paragraph(line)
    file.save(saved := io.BytesIO())
    assert spoken("a.docx", saved.getvalue()) == pairs


@seeded
@given(said, st.sampled_from(["<v {}>{}</v>", "{}: {}", "({})\n{}"]), st.booleans(), encodings, newlines)
def test_captions(pairs, form, srt, encoding, newline):
    halves = [(name, html.escape(half, False)) for name, text in pairs for half in text.split(" ", 1)]
    mark = "," if srt else "."
    cues = [
        f"{at if srt else f'a1-b/{at}'}\n00:00:{at:02}{mark}000 --> 00:00:{at:02}{mark}900\n{form.format(*pair)}\n"
        for at, pair in enumerate(halves, start=1)
    ]
    text = "\n".join(cues if srt else ["WEBVTT\n", cues[0], "NOTE Fictional: yes\n", *cues[1:]])
    assert spoken("a.srt" if srt else "a.vtt", text.replace("\n", newline).encode(encoding)) == pairs


@seeded
@given(said, st.sampled_from(["openai", "parts", "sharegpt", "rows"]), st.sampled_from([None, 2]), encodings)
def test_chats(pairs, form, indent, encoding):
    names = ("gpt", "human") if form == "sharegpt" else ("assistant", "user")
    roles = [("system", "Be brief."), *((names[at % 2], text) for at, (_, text) in enumerate(pairs))]
    if form == "sharegpt":
        records = [{"id": 7, "conversations": [{"from": role, "value": text} for role, text in roles]}]
    elif form == "rows":
        records = [{"conversation_id": 7, "role": role, "content": text} for role, text in roles]
    else:
        wrap = (lambda text: [{"type": "text", "text": text}]) if form == "parts" else str
        tool = [{"role": "assistant", "content": None, "tool_calls": []}, {"role": "tool", "content": "42"}]
        records = [{"messages": [*({"role": role, "content": wrap(text)} for role, text in roles), *tool]}]
    text = json.dumps(records, indent=2, ensure_ascii=False) if indent else "\n".join(map(json.dumps, records))
    [dialogue], skipped = taken({"a.json": text.encode(encoding)}, agents=())
    assert [(turn.role, turn.text) for turn in dialogue.turns] == [
        (("agent", "partner")[at % 2], text) for at, (_, text) in enumerate(pairs)
    ]
    assert (dialogue.context, skipped) == ("Be brief.", [])


def reported(pairs, width):
    """As a court reporter lays it out."""
    cover = [
        "IN THE SUPREME COURT",
        "IDA VALE, :",
        "Petitioner :",
        "v. : No. 99-1",
        "ALBION :",
        "Monday, March 4, 2030",
    ]
    lines = [*cover, "P R O C E E D I N G S", "(10:00 a.m.)"]
    for at, (_, text) in enumerate(pairs):
        words = text.split()
        rows = [" ".join(words[start : start + width]) for start in range(0, len(words), width)]
        lines += ["ORAL ARGUMENT OF ANN MCCOY", "ON BEHALF OF THE PETITIONER"] * (at == 1)
        lines += [f"{('JUSTICE ELM', 'MS. McCOY')[at % 2]}: {rows[0]}", *rows[1:]]
    lines.append("(Whereupon, at 11:00 a.m., the case was submitted.)")
    pages = [lines[start : start + 6] for start in range(0, len(lines), 6)]
    numbered = ["\n".join(f"{at:2}   {line}" for at, line in enumerate(page, start=1)) for page in pages]
    body = "\f".join(
        f"Fictional - Draft\n{page}\n  {at}\nQuill Reporters\n" for at, page in enumerate(numbered, start=1)
    )
    return body + "able 3:1,4 5:2\npain 4:6 7:1"


@seeded
@given(said, st.integers(2, 9), encodings)
def test_court_transcripts(pairs, width, encoding):
    [dialogue], _ = taken({"a.txt": reported(pairs, width).encode(encoding)}, agents=())
    assert [(turn.role, turn.text) for turn in dialogue.turns] == [
        (("agent", "partner")[at % 2], text) for at, (_, text) in enumerate(pairs)
    ]
    assert (dialogue.id, dialogue.case, dialogue.title) == ("2029.99-1-t0304", "99-1", "Ida Vale v. Albion")


@seeded
@given(said, st.randoms(), st.booleans())
def test_convokit(pairs, rng, old):
    keys = ("user", "root", "reply_to") if old else ("speaker", "conversation_id", "reply-to")
    lines = [
        json.dumps(
            {"id": f"u{at}", "text": text} | dict(zip(keys, (name, "c", f"u{at - 1}" if at else None), strict=True))
        )
        for at, (name, text) in enumerate(pairs)
    ]
    files = {"utterances.jsonl": "\n".join(rng.sample(lines, len(lines))), "index.json": "{}"}
    [dialogue], skipped = taken(files | {"conversations.json": '{"c": {"meta": {"title": "A visit"}}}'})
    assert ([(turn.speaker, turn.text) for turn in dialogue.turns], dialogue.title, skipped) == (pairs, "A visit", [])


def test_convokits_supreme_court_keeps_a_cases_hearings_together():
    lines = [
        {
            "id": f"{hearing}__0_{at}",
            "conversation_id": hearing,
            "text": f"Day {hearing}.\nPoint {at}.",
            "speaker": name,
        }
        | {"reply_to": None, "timestamp": None, "meta": {"case_id": "2029_99-1", "speaker_type": kind}}
        for hearing in ("11", "12")
        for at, (name, kind) in enumerate([("j__elm", "J"), ("ann_mccoy", "A"), ("<INAUDIBLE>", None)])
    ]
    files = {
        "utterances.jsonl": "\n".join(map(json.dumps, lines)),
        "speakers.json": '{"j__elm": {"meta": {"name": "Jo Elm", "type": "J"}}}',
        "conversations.json": '{"11": {"meta": {"win_side": 1}}, "12": {"meta": {"win_side": -1}}}',
        "cases.jsonl": '{"id": "2029_99-1", "title": "Vale v. Albion"}',
    }
    (first, second), skipped = taken(files, agents=())
    assert [(turn.role, turn.speaker) for turn in first.turns] == [
        ("agent", "Jo Elm"),
        ("partner", "ann_mccoy"),
        ("other", "Unknown"),
    ]
    assert (first.case, second.case, first.title, skipped) == ("99-1", "99-1", "Vale v. Albion", [])
    assert (first.goal, second.goal) == ("The Court ruled for the petitioner.", None)


def test_a_file_that_only_shares_convokits_name_is_a_chat():
    messages = [{"role": name, "content": text} for name, text in VISIT]
    assert spoken("conversations.json", json.dumps({"data": [{"messages": messages}]})) == VISIT


@settings(seeded, max_examples=150)
@given(
    st.sampled_from(["csv", "xlsx", "json", "txt", "docx", "vtt", "pdf"]),
    st.lists(
        st.sampled_from(
            [*'{}[]":,\n\t\0', "speaker", "text", "messages", "id", "Doctor", "1:00.0 --> 1:01.0", "JUSTICE A", "MR. B"]
        )
    )
    .map("".join)
    .map(str.encode)
    | st.binary(max_size=60),
)
def test_any_file_is_read_or_named(ending, data):
    dialogues, skipped = taken({f"a.{ending}": data})
    assert dialogues or skipped


def test_wrapped_lines_and_labels_that_are_no_speakers():
    text = "Date: 3 May\nDOCTOR: Does it hurt at\n10:30 or so? My plan is\nthis: rest.\npatient: No. Doctor: Why?"
    text += "\nSummary: Well."
    [dialogue], _ = taken({"a.txt": text})
    assert [turn.text for turn in dialogue.turns] == [
        "Does it hurt at 10:30 or so? My plan is this: rest.",
        "No.",
        "Why?",
    ]
    assert dialogue.goal == "Well."


@pytest.mark.parametrize(
    "name", ["Sam Roe | Acme", "Sam's iPhone", "15551234567", "kim@example.org", "Roe, Kim [ACME]", "sam_r"]
)
@pytest.mark.parametrize("form", ["{}: {}", "{} 0:09\n{}", "00:01.000 --> 00:02.000\n{}: {}\n"])
def test_display_names_are_speakers_and_a_time_is_an_answer(name, form):
    pairs = [("Doctor", "When?"), (name, "3:30"), ("Doctor", "Which day?"), (name, "Monday 10:30")]
    said = spoken("a.vtt" if "-->" in form else "a.txt", "\n".join(form.format(*pair) for pair in pairs))
    assert [(speaker.lower(), text) for speaker, text in said] == [(speaker.lower(), text) for speaker, text in pairs]


def test_what_stands_around_the_turns_is_none_of_them():
    above = "Doctor: Dana Lee\nDate: 3 May\nDana Lee started transcription\n"
    [dialogue], _ = taken({"a.txt": f"{above}{labelled(VISIT)}\nSummary: Sore.\nPlan: Rest.\nTranscribed by Otter"})
    assert ([(turn.speaker, turn.text) for turn in dialogue.turns], dialogue.goal) == (VISIT, "Sore.\nPlan: Rest.")


def test_other_columns_are_mapped_and_a_value_may_stand_in_one_row():
    rows = [
        ["Appt", "Wer", "Was", "Fazit", "Tag"],
        *([at // 4 or "", *pair, "", ""] for at, pair in enumerate(VISIT * 2, 4)),
    ]
    rows[2][0], rows[4][3], rows[1][4] = "", "Sore.", datetime.datetime(2030, 3, 4, 9, 30)
    named = {"id": "appt", "speaker": "Wer", "text": "WAS", "goal": "Fazit", "date": "Tag"}
    first, second = taken({"a.xlsx": as_xlsx(rows)}, columns=named)[0]
    assert (first.id, len(first.turns), first.goal, first.date, second.goal) == (
        "1",
        4,
        "Sore.",
        datetime.date(2030, 3, 4),
        None,
    )


@pytest.mark.parametrize(
    ("dates", "first"),
    [
        (["03/04/2030", "13/04/2030"], (4, 3)),
        (["03/04/2030", "04/13/2030"], (3, 4)),
        (["3.4.2030"], (4, 3)),
        (["4 March 2030"], (3, 4)),
    ],
)
def test_one_date_tells_the_order_of_all(dates, first):
    day = taken({"a.csv": as_csv([["date", "dialogue"], *([each, labelled(VISIT)] for each in dates)])})[0][0].date
    assert (day.month, day.day) == first


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", "speaker,text\nDoctor,Well, does it?\nPatient,No.", "line 2: has more cells than the header"),
        ("a.csv", 'speaker,text\nDoctor,Does it?\nPatient,"No.\nDoctor,Why?', "line 3 cannot be read"),
        ("a.csv", "speaker,text\nDoctor,Does it?\n,No.", "line 3: a turn has no speaker"),
        ("a.csv", "id,speaker,text\n1,Doctor,Does it?\n2,Patient,No.", "--column id="),
        ("a.csv", "wer;was\nDoctor;Does it?", "columns seem to be wer, was. Give --column"),
        ("a.csv", "date,dialogue\n01/02/2030,Doctor: Hello.", "line 2: '01/02/2030' may begin with the day"),
        ("a.csv", "date,dialogue\nMay,Doctor: Hello.", "line 2: 'May' is no whole date"),
        ("a.csv", "speaker,text,note\nDoctor,Why?,\nPatient,Well, so,\nDoctor,Oh?,", "line 3: has more cells"),
        ("a.tsv", 'id\tspeaker\ttext\n1\tDoctor\t"Tall?\n1\tPatient\t5 ft 10"', "a cell holds other rows"),
        (
            "a.csv",
            "turn,speaker,text\n1,Doctor,A?\n2,Patient,B.\n1,Doctor,C?",
            "line 4: the turns' numbers begin again",
        ),
        ("a.csv", "speaker,text\nDoctor,Pain?\nPatient,#NAME?", "line 3: a cell holds #NAME?"),
        ("a.json", '[\n{"messages": [\n{"role": "user",}]}]', "line 3 is not valid JSON"),
        ("a.jsonl", '{"messages": [{"role": "user", "content": "A"}, {"role": "assistant"}]}', "message 2 lacks"),
        ("a.json", "[" * (json_records.DEEPEST + 2) + "]" * (json_records.DEEPEST + 2), "nested more than 64"),
        ("a.json", "[" * 100_000, "nested more than 64"),
        ("a.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\nDoes it hurt?", "names no speaker"),
        ("a.txt", "Nothing but prose.", "begin each turn's line with its speaker"),
        ("a.txt", "JUSTICE ELM:\nMR. OAK:\n" * 4 + "Why? Because.", "lines out of order"),
        ("a.txt", ("Doctor: Why?\nPatient: " + "\u0411\u043e\u043b\u044c. " * 9).encode("cp1251"), "save it as UTF-8"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "save it as XLSX"),
        ("a.xlsx", b"PK\x03\x04", "is damaged"),
        ("a.txt", f"Doctor: Why?\nPatient: {'so ' * intake.LONGEST_TURN}", "a turn is longer than"),
    ],
    ids=lambda each: each[:20] if isinstance(each, str) else None,
)
def test_what_cannot_be_read_for_certain_is_named(name, data, message):
    assert message in refusal(name, data)


def test_archives_are_refused_by_what_they_claim_to_hold(monkeypatch):
    files = {"a.txt": labelled(VISIT).encode() + b" " * 5000}
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", files["a.txt"])
    assert spoken("a.zip", packed.getvalue()) == VISIT
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 4000)
    assert "larger than" in refusal("a.zip", packed.getvalue())
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 4000)
    assert all(
        "unpacks to more than" in refusal(*each) for each in [("a.zip", packed.getvalue()), ("a.tgz", tar_of(files))]
    )


def test_numbered_speakers_and_patterns_name_agents():
    text = labelled([("Doctor_2", "A?"), ("Doctor's aide", "B."), ("Dr. Lee", "C?"), ("Doctorow", "D.")])
    assert len(spoken("a.txt", text.replace("'s aide", "'s Aide"), agents=("DOCTOR", "dr*"))) == 4


def test_a_stray_stop_after_a_name_makes_no_new_speaker():
    [dialogue], _ = taken({"a.csv": "id,speaker,text\n1,Doctor,When?\n1,Patient,Now.\n1,Doctor.,Where?\n"})
    assert [turn.role for turn in dialogue.turns] == ["agent", "partner", "agent"]


def test_with_no_agent_the_speakers_are_listed(tmp_path):
    (tmp_path / "a.txt").write_text(labelled(VISIT))
    reading = Intake([str(tmp_path)])
    assert not list(reading)
    with pytest.raises(DialError, match=r"Doctor \(2 turns\), Patient \(2 turns\).*--agent"):
        reading.require_any()
