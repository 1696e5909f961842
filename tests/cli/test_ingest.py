import functools
import http.server
import json
import threading

import pytest
from samples import oyez_files, tar_of, write_folder, zip_of

FILES = oyez_files("2014.13-1") | oyez_files("2015.14-2") | oyez_files("2021.20-3")


@pytest.fixture
def served(tmp_path):
    """The address of a loopback server for the test's folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize(
    ("name", "packed"),
    [
        ("a.tar.xz", tar_of(FILES, "w:xz")),
        ("a.tar", tar_of(FILES, "w")),
        ("a.zip", zip_of(FILES)),
        ("a", tar_of(FILES)),
    ],
    ids=["xz", "tar", "zip", "unnamed"],
)
def test_archives_are_read_from_disk_and_from_a_url(cli, tmp_path, served, name, packed, remote):
    (tmp_path / name).write_bytes(packed)
    done = cli("ingest", f"{served if remote else tmp_path}/{name}", "--json").json
    assert (done["corpus"], done["dialogues"], done["turns"], done["skipped"]) == ("oyez", 3, 6, [])
    assert list(tmp_path.rglob("*.json")) == []


def test_the_mirror_is_downloaded_for_the_given_terms(cli, tmp_path, served, monkeypatch):
    mirror = {f"repo/oyez/cases/{name}": data for name, data in FILES.items()} | {
        "repo/oyez/case_summaries.json": b"[]"
    }
    (tmp_path / "master.tar.gz").write_bytes(tar_of(mirror))
    monkeypatch.setenv("DIALCLI_OYEZ_URL", f"{served}/master.tar.gz")
    assert cli("ingest", "oyez", "--terms", "2010-2020", "--json").json["skipped"] == []
    assert [line["id"] for line in cli("export", "oyez").lines] == ["2014.13-1-t01", "2015.14-2-t01"]


def test_a_missing_download_is_a_clear_error(cli, served):
    done = cli("ingest", f"{served}/gone.tar.gz")
    assert done.code == 1 and "404" in done.err


def test_ingesting_twice_adds_nothing(cli, tmp_path):
    source = write_folder(tmp_path / "in", FILES)
    first, exported = cli("ingest", source, "--json").json, cli("export").out
    assert cli("ingest", source, "--json").json == first | {"added": 0}
    assert cli("export").out == exported


def test_bad_files_are_named_and_the_rest_goes_in(cli, tmp_path):
    bad = {
        "2016.1-t01.json": b'{"transcript": {"sec',
        "2016.2-t01.json": b'{"transcript": null}',
        "2016.3-t01.json": b"[1]",
        "2016.4-t01.json": b'{"transcript": {"title": "\\ud800"}}',
        "2016.5-t01.json": FILES["2014.13-1-t01.json"],
        "notes.json": b"{}",
        "broken.zip": b"no archive",
    }
    done = cli("ingest", write_folder(tmp_path / "in", FILES | bad | {"._2016.9.json": b"\0"}), "--json").json
    reasons = {item["source"].rpartition("/")[2]: item["reason"] for item in done["skipped"]}
    assert (done["dialogues"], set(reasons)) == (3, set(bad))
    assert reasons["2016.5-t01.json"] == "the same transcript as 2014.13-1-t01"
    assert "not valid JSON" in reasons["2016.1-t01.json"]


@pytest.mark.parametrize("cut", [2048 + 100, 2048 + 600], ids=["in a header", "in a file"])
def test_an_archive_that_is_cut_short_stores_nothing(cli, tmp_path, cut):
    folder = write_folder(tmp_path / "in", {"a.tar": tar_of(FILES, "w")[:cut]})
    for source in (folder / "a.tar", folder):
        done = cli("ingest", source)
        assert done.code == 1 and "cannot be read to its end" in done.err and "dialcli ingest" in cli("export").err


def test_nothing_readable_or_a_missing_source_exits_1_and_leaves_no_corpus(cli, tmp_path):
    done = cli("ingest", write_folder(tmp_path / "in", {"2016.1-t01.json": b"{"}))
    assert done.code == 1 and "2016.1-t01.json: not valid JSON" in done.err
    done = cli("ingest", write_folder(tmp_path / "good", FILES), tmp_path / "absent")
    assert done.code == 1 and "no such file or folder" in done.err and "dialcli ingest" in cli("export").err


def test_a_later_ingest_fills_in_and_never_erases(cli, tmp_path):
    hearing_only = write_folder(tmp_path / "alone", {"2014.13-1-t01.json": FILES["2014.13-1-t01.json"]})
    (tmp_path / "scdb.csv").write_text("term,docket,issue,issueArea\n2014,13-1,80190,8\n")
    cli("ingest", hearing_only)
    cli("ingest", write_folder(tmp_path / "in", oyez_files()), "--scdb", tmp_path / "scdb.csv")
    cli("ingest", hearing_only)
    [line] = cli("export").lines
    assert (line["domain"], line["goal"], line["question"]) == ("ip", "Yes.", "Was a warrant needed?")


@pytest.mark.parametrize(("name", "encoding"), [("copy.jsonl", "utf-8"), ("copy.json", "utf-16")])
def test_an_export_reads_back_the_same(cli, trained, tmp_path, name, encoding):
    exported = cli("export", "fictional").out
    (tmp_path / name).write_text(exported, encoding=encoding, newline="\r\n")
    assert cli("ingest", tmp_path / name, "--json").json["corpus"] == "copy"
    assert cli("export", "copy").out == exported
    assert {"id", "domain", "split", "context", "goal", "turns"} <= set(json.loads(exported.splitlines()[0]))


def test_a_bad_line_is_named_and_a_stored_dialogue_is_not_overwritten(cli, tmp_path):
    lines = [
        {"id": "a", "turns": [{"role": role, "text": text}]}
        for role, text in [("agent", "A"), ("judge", "B"), ("agent", "C")]
    ]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    skipped = cli("ingest", tmp_path / "own.jsonl", "--json").json["skipped"]
    assert [item["source"][-6:] for item in skipped] == ["line 2", "line 3"]
    assert cli("export").lines[0]["turns"][0]["text"] == "A"


def test_names_from_a_file_stay_text_on_the_screen(cli, tmp_path):
    line = {"id": "a", "domain": "[/red]\x1b[2J", "turns": [{"role": "agent", "text": "A"}]}
    (tmp_path / "own.jsonl").write_text(json.dumps(line))
    shown = cli("ingest", tmp_path / "own.jsonl").out
    assert "[/red]" in shown and "\x1b" not in shown


def test_a_later_context_replaces_the_stored_one_and_of_two_at_once_the_first_is_kept(cli, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(
            json.dumps({"id": "a", "context": name, "turns": [{"role": "agent", "text": "A"}]})
        )
        cli("ingest", tmp_path / f"{name}.jsonl", "--corpus", "apart")
        assert cli("export", "apart").lines[0]["context"] == name
    [skipped] = cli("ingest", tmp_path, "--corpus", "both", "--json").json["skipped"]
    assert "another context" in skipped["reason"] and cli("export", "both").lines[0]["context"] == "a"


def test_hearings_of_a_case_stay_together_in_lines_that_name_no_case(cli, tmp_path):
    ids = "2008.08-205-t01", "2009.08-205-t02"
    lines = [{"id": id, "Domain": "Civil Rights ", "turns": [{"role": "agent", "text": id}]} for id in ids]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, lines)))
    cli("ingest", tmp_path / "own.jsonl")
    assert {(line["case"], line["domain"]) for line in cli("export").lines} == {("08-205", "civil-rights")}
