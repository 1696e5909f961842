"""A workspace as dialcli 0.1.0 stored it, with fictional content. Add an archive for each new format; change none."""

import json
import tarfile
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def unpacked(folder):
    with tarfile.open(STORED / "fictional-format-3.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def test_its_corpora_candidates_and_ratings_are_whole(cli, workspace):
    assert {each["name"]: each["dialogues"] for each in cli("corpora", "--json").json["corpora"]} == {
        "fictional": 8,
        "fictional-visits": 8,
    }
    assert cli("export", "fictional-visits").lines[0]["goal"] == "Earache; a smoker."
    assert [len(texts) for texts in workspace.candidates.by_state("fictional").values()] == [2, 2]
    assert [(each.rater, each.score) for each in workspace.ratings.all()] == [("fictional-rater", 4)]


def test_its_ranker_scores_as_it_did(cli):
    history = [{"role": "partner", "text": "The houseboat was a home, so a warrant was needed."}]
    asked = {"history": history, "candidates": ["Why is a moored houseboat a home?", "Thank you, counsel."]}
    # int8 embeddings differ a little between processors.
    assert cli("rank", "rol", stdin=json.dumps(asked).encode()).json["scores"] == pytest.approx([0.13, -0.14], abs=0.08)


def test_its_rehearsal_goes_on_with_its_planner_and_acts(cli, llm):
    assert "My ear hurts." in cli("rehearsals", "show", 1, "--json").out
    acts = cli("corpora", "task", "fictional-visits", "--json").json["tables"]["repertoire"]["acts"]
    [move] = cli("chat", "--resume", stdin=b"Since Monday.\n").lines
    assert move["text"] in acts[move["act"]]["examples"]
