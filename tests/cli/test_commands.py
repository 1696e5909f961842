import json

import pytest
import torch

from dialcli.methods.base import Calibration
from dialcli.methods.rankers.model import RankingModel

STATE = {
    "context": "Question presented: May police search a moored houseboat without a warrant?",
    "history": [{"role": "partner", "text": "The houseboat had no engine, so it could not have left the marina."}],
}
CANDIDATES = ["What remedy do you seek for the lost wages?", "Does it matter who knew that the engine was missing?"]


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects).encode()


@pytest.mark.parametrize("command", ["train rol", "generate-candidates", "eval", "export", "calibrate x", "rank x"])
def test_an_empty_workspace_says_which_command_comes_first(cli, command):
    done = cli(*command.split())
    assert (done.code, done.out) == (1, "") and "dialcli ingest" in done.err


@pytest.mark.parametrize(
    ("command", "listed"),
    [
        ("train rol --domain crime", "civil-rights"),
        ("train rl", "ddqn"),
        ("train rol --set stepz=1", "steps"),
        ("train rol --set steps=0", ">= 1"),
        ("train rol --corpus x", "fictional"),
        ("train rol --name ../x", "letters"),
        ("train rol --name random", "built-in"),
        ("train bc --calibration rol-criminal", "train rol"),
        ("eval rol-crime", "similarity"),
        ("eval rol-criminal@7", "rol-criminal@1"),
        ("calibrate rol-criminal --target space", "labor"),
        ("calibrate rol-criminal --target criminal", "other domains"),
        ("calibrate rol-criminal --target civil-rights", "no validation case in civil-rights"),
        ("generate-candidates --llm gpt", "smollm2-135m"),
        ("generate-candidates --llm llama-3.1-8b", "--yes"),
        ("models pull gpt", "llama-3.2-3b"),
        ("runs show x", "rol-criminal"),
    ],
)
def test_a_wrong_name_lists_the_right_ones(cli, trained, command, listed):
    done = cli(*command.split())
    assert (done.code, done.out) == (1, "") and listed in done.err


@pytest.mark.parametrize(
    ("command", "listed"),
    [
        ("train rol --preset papers", "'paper'"),
        ("train rol --device tpu", "'cuda'"),
        ("eval --split train", "'validation'"),
        ("generate-candidates --split dev", "'validation'"),
        ("label --labeller big", "'small'"),
    ],
)
def test_a_wrong_choice_is_wrong_usage(cli, command, listed):
    done = cli(*command.split())
    assert (done.code, done.out) == (2, "") and listed in done.err


def test_eval_reports_each_subset_with_paired_differences(cli, trained):
    report = cli("eval", "rol-criminal", "similarity", "random", "--json").json
    hits = {(row["agent"], row["subset"]): row for row in report["results"] if row["metric"] == "hit_at_1"}
    assert {subset for _, subset in hits} == {"in_domain", "out_of_domain", "all"}
    assert all(row["low"] <= row["value"] <= row["high"] for row in hits.values())
    gap = next(row for row in report["differences"] if (row["subset"], row["against"]) == ("all", "random"))
    assert gap["value"] == pytest.approx(hits["rol-criminal", "all"]["value"] - hits["random", "all"]["value"])
    assert gap["value"] > 0.1
    assert report["verdict"] in cli("eval").out


def test_require_sets_the_exit_code(cli, trained):
    assert cli("eval", "--require", "hit_at_1>=0.1").code == 0
    missed = cli("eval", "--require", "hit_at_1>=0.1", "--require", "hit_at_1>1", "--json")
    assert missed.code == 3 and [check["met"] for check in json.loads(missed.out)["requirements"]] == [True, False]
    assert cli("eval", "--require", "top_selection>=0").code == 3
    assert [cli("eval", "--require", text).code for text in ("hit_at_1", "hits>=1")] == [2, 2]


def test_generated_pools_reach_eval(cli, trained):
    done = cli("generate-candidates", "--limit", 2, "-k", 2, "--split", "test", "--llm", "smollm2-135m", "--json").json
    assert (done["states"], done["candidates"]) == (2, 4)
    results = cli("eval", "--json").json["results"]
    assert {
        row["n"] for row in results if row["metric"] in ("top_selection", "rouge_2") and row["subset"] == "all"
    } == {2}


def test_a_calibration_is_drawn_and_can_be_reused(cli, trained):
    assert "ALine-D" in cli("calibrate", "rol-criminal").out
    line = cli("calibrate", "rol-criminal", "--target", "ip", "regulatory", "--json").json
    assert line["targets"] == ["ip", "regulatory"] and 0 < line["predicted"]["aline_s"] < 1
    reused = cli("train", "rol", "--domain", "criminal", "--steps", 5, "--calibration", "rol-criminal", "--json").json
    assert (reused["run"], reused["version"], reused["k"], reused["b"]) == ("rol-criminal", 2, line["k"], line["b"])
    assert set(trained.runs.get("rol-criminal").record.validated_on) == set(
        Calibration.load(trained.runs.get("rol-criminal@1").folder).dialogues
    )


@pytest.mark.parametrize("agent", ["rol-criminal", "similarity"])
def test_rank_scores_each_line_and_stores_nothing(cli, trained, folder, agent):
    before = trained.database.execute("SELECT count(*) FROM embeddings").fetchone()[0]
    odd = {"context": None, "history": [], "candidates": ["", "--", "\u4f60\u597d " * 2000]}
    stdin = lines(STATE | {"candidates": CANDIDATES}, STATE | {"candidates": CANDIDATES[::-1]}, odd)
    first, second, third = cli("rank", agent, stdin=stdin).lines
    assert (first["best"], second["best"]) == (1, 0)
    assert len(third["scores"]) == 3 and None not in third["scores"]
    assert trained.database.execute("SELECT count(*) FROM embeddings").fetchone()[0] == before


def test_dashes_do_not_change_a_score(cli, trained):
    dashed = ["--" + CANDIDATES[0], CANDIDATES[1].replace("Does", "Does -- does")]
    plain, marked = cli(
        "rank", "rol-criminal", stdin=lines(*(STATE | {"candidates": each} for each in (CANDIDATES, dashed)))
    ).lines
    assert plain == marked


def test_rank_names_a_bad_line(cli, trained):
    done = cli("rank", "rol-criminal", stdin=lines(STATE | {"candidates": CANDIDATES}, STATE | {"candidates": []}))
    assert (done.code, len(done.lines)) == (1, 1) and "Line 2" in done.err


def test_runs_are_listed_shown_and_removed(cli, trained, folder, monkeypatch):
    monkeypatch.setenv("DIALCLI_WORKSPACE", str(folder / "elsewhere"))
    assert cli("runs", "--json").json == {"runs": []}
    assert [run["name"] for run in cli("--workspace", folder, "runs", "--json").json["runs"]] == ["rol-criminal"]
    shown = cli("runs", "show", "rol-criminal", "--workspace", folder, "--json").json
    assert (shown["config"]["steps"], len(shown["trained_on"]), "torch" in shown["versions"]) == (60, 8, True)
    assert cli("runs", "remove", "rol-criminal", "--workspace", folder, "--json").json["removed"] == ["rol-criminal@1"]
    assert trained.runs.names() == []


def test_a_damaged_run_is_named(cli, trained):
    (trained.runs.get("rol-criminal").folder / "model.safetensors").write_bytes(b"cut")
    done = cli("rank", "rol-criminal")
    assert done.code == 1 and "rol-criminal@1 is damaged" in done.err


def test_a_full_card_is_not_taken_for_damage(cli, trained, monkeypatch):
    def overflow(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(RankingModel, "load", overflow)
    done = cli("rank", "rol-criminal")
    assert done.code == 1 and "Memory ran out" in done.err


def test_models_and_doctor_report_what_is_here(cli, llm):
    models = {model["name"]: model for model in cli("models", "--json").json["models"]}
    assert models["smollm2-135m"]["installed"] and models["llama-3.1-8b"]["gigabytes"] > 1
    report = cli("doctor", "--device", "cpu", "--json").json
    assert {backend["device"] for backend in report["backends"].values()} == {"cpu"}
    assert report["llm"] == "smollm3-3b"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("train du", "dual"),
        ("runs show ", "rol-criminal"),
        ("train rol --domain cr", "criminal"),
        ("chat --llm sa", "saullm-7b"),
        ("calibrate rol-criminal --target la", "labor"),
        ("eval --split v", "validation"),
        ("ingest --format cap", "captions"),
        ("ingest --task int", "interview"),
    ],
)
def test_the_shell_is_offered_what_there_is(cli, trained, monkeypatch, typed, offered):
    monkeypatch.setenv("_DIALCLI_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"dialcli {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split(" "))))
    assert cli().out.split() == [offered]
