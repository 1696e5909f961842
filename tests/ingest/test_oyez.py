import datetime
import json

import pytest
from samples import COUNSEL, JUSTICE, hearing, oyez_files, seat, seconds, write_folder

from dialcli.ingest.formats import read
from dialcli.ingest.sources import Skipped


def read_all(*sources):
    items = [item for _, item in read([str(source) for source in sources])]
    return {item.dialogue.id: item.dialogue for item in items if not isinstance(item, Skipped)}, [
        item for item in items if isinstance(item, Skipped)
    ]


def read_hearing(tmp_path, fields, **case):
    files = oyez_files(**case) | {"2014.13-1-t01.json": json.dumps(fields).encode()}
    return read_all(write_folder(tmp_path / "in", files))[0]["2014.13-1-t01"]


def test_case_text_loses_its_markup_and_the_conclusion_stays_out_of_the_context(tmp_path):
    [dialogue] = read_all(write_folder(tmp_path / "in", oyez_files()))[0].values()
    assert dialogue.context == "Police searched Marlow's boat.\n\nQuestion presented: Was a warrant needed?"
    assert (dialogue.question, dialogue.goal, dialogue.date) == (
        "Was a warrant needed?",
        "Yes.",
        datetime.date(2015, 3, 4),
    )


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([seat(2000)], "agent"),
        ({"2": seat(2000)}, "agent"),
        (seat(2000), "agent"),
        ([seat(1960, 1970), seat(1970, 2020)], "agent"),
        ([seat(2016)], "partner"),
        ([seat(1960, 2014)], "partner"),
        ([seat(2000) | {"type": "solicitor_general"}], "partner"),
        (None, "partner"),
    ],
)
def test_a_justice_is_someone_who_sat_on_the_day(tmp_path, roles, role):
    dialogue = read_hearing(tmp_path, hearing(({"name": "Cy Pell", "roles": roles}, "Is that so?")))
    assert dialogue.turns[0].role == role


def test_nulls_are_read_as_missing(tmp_path):
    fields = hearing((None, "Where is that?"), (None, "On page four."), (JUSTICE, None), (COUNSEL, "(Inaudible)"))
    dialogue = read_hearing(tmp_path, fields, question=None, facts_of_the_case=None, conclusion=None)
    assert [(turn.role, turn.text) for turn in dialogue.turns] == [
        ("other", "Where is that?"),
        ("other", "On page four."),
    ]
    assert (dialogue.context, dialogue.goal) == ("", None)


def test_a_hearing_with_no_date_takes_it_from_the_case(tmp_path):
    timeline = [None, {"event": "Argued", "dates": [seconds(2015)]}]
    assert (
        read_hearing(tmp_path, hearing((JUSTICE, "Yes."), title=None), timeline=timeline).date.isoformat()
        == "2015-01-01"
    )


@pytest.mark.parametrize("name", ["2014.13-1.json", "2014.13-1 -t01.json"])
def test_one_file_finds_its_companion_despite_a_stray_space(tmp_path, name):
    files = {key.replace("-t01", " -t01"): data for key, data in oyez_files().items()}
    found, skipped = read_all(write_folder(tmp_path / "in", files) / name)
    assert (found["2014.13-1-t01"].goal, skipped) == ("Yes.", [])


def test_a_case_argued_in_two_terms_is_one_case(tmp_path):
    found, _ = read_all(write_folder(tmp_path / "in", oyez_files("2014.13-1") | oyez_files("2015.13-1")))
    assert [dialogue.case for dialogue in found.values()] == ["13-1", "13-1"]


def test_the_real_awkward_cases(data):
    found, skipped = read_all(data / "oyez" / "odd.tar.xz")
    assert {turn.role for turn in found["2008.08-205-t02"].turns if "Kagan" in turn.speaker} == {"partner"}
    assert {turn.role for turn in found["2008.08-205-t02"].turns if "Sotomayor" in turn.speaker} == {"agent"}
    assert {turn.role for turn in found["1955.156-t01"].turns} == {"agent", "partner", "other"}
    assert (len(found), [item.reason for item in skipped]) == (8, ["the hearing has no transcript"] * 4)
