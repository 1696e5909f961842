"""Workspaces as each format stored them, with fictional content. Add an archive for each new format; change none."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from dialcli.workspace import Workspace, checking

STORED = Path(__file__).with_name("stored")


@pytest.fixture(autouse=True)
def unpacked(request, folder):
    with tarfile.open(STORED / f"fictional-format-{getattr(request, 'param', 3)}.tar.xz") as archive:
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


def test_the_migration_changes_no_stored_value(folder):
    def contents(columns):
        with closing(sqlite3.connect(folder / "dialcli.sqlite")) as file:
            tables = columns or {
                table: [column[1] for column in file.execute(f"PRAGMA table_info({table})")]
                for (table,) in file.execute(
                    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
                )
            }
            return tables, [
                file.execute(f"SELECT {', '.join(its)} FROM {table}").fetchall() for table, its in tables.items()
            ]

    columns, before = contents(None)
    with closing(Workspace(folder)) as opened:
        assert list(checking.problems(opened)) == []
    assert contents(columns)[1] == before and sum(map(len, before)) > 20


@pytest.mark.parametrize("unpacked", [4], indirect=True)
def test_format_4_keeps_its_splits_checksums_and_origins(cli, workspace, llm):
    assert list(checking.problems(workspace)) == []
    assert [(line["id"], line["case"]) for line in cli("export").lines if line["split"] == "test"] == [
        ("1", "p1"),
        ("7", "p1"),
    ]
    assert cli("chat", "--resume", stdin=b"Since Monday.\n").lines[0]["text"].endswith("?")
    removed = cli("corpora", "remove", "fictional-visits", "--json").json
    assert (removed["quoting_runs"], removed["rehearsals"]) == (["dual@1"], [1])
