import difflib
import re

import pytest

from dialcli.ingest.formats import read
from dialcli.ingest.intake import Intake


def dialogues(*sources, **options):
    return [each.dialogue for each in Intake(list(map(str, sources)), **options)]


@pytest.fixture(scope="module")
def hearings(data):
    return {path.name: dialogues(path)[0] for path in (data / "transcripts").iterdir()}


def test_no_furniture_is_left_in_a_reporters_transcript(hearings):
    for hearing in hearings.values():
        text = " ".join(turn.text for turn in hearing.turns)
        assert not re.search(r"Alderson|Heritage Rep|Final Review|Whereupon|ARGUMENT|BEHALF|\d:\d+,\d", text)
        assert len(re.findall(r" \d\d? ", text)) < 30 and hearing.date and " v. " in hearing.title
    assert hearings["11-398-day1.pdf"].turns == hearings["11-398-day1.txt"].turns


def test_the_pdf_has_the_speakers_of_the_oyez_file(data, hearings):
    items = read([str(data / "oyez" / "2010-2021.tar.xz")], terms=range(2019, 2020))
    theirs = next(item.dialogue for _, item in items if item.source.endswith("17-1618-t01.json"))
    ours, wanted = (
        [(turn.role, turn.speaker.removesuffix(", Jr.").split()[-1].lower()) for turn in each.turns]
        for each in (hearings["17-1618.pdf"], theirs)
    )
    same = sum(block.size for block in difflib.SequenceMatcher(None, ours, wanted, False).get_matching_blocks())
    assert same >= 0.95 * max(len(ours), len(wanted))


def test_mts_dialog_needs_no_mapping(data):
    found = dialogues(data / "mts-dialog", agents=["Doctor"])
    assert len(found) == 1200 and all(each.goal and each.domain for each in found)


def test_a_convokit_forum_is_read(data):
    assert dialogues(data / "convokit", agents=["moon_river"])[0].title == "oh look.. a picture!"
