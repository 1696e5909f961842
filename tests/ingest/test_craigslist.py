import functools
import http.server
import json
import threading

import pytest

from dialcli.ingest.craigslist import BUNDLES
from dialcli.ingest.pipeline import ingest_corpus
from dialcli.tasks.bargain.listing import listing_of

TALK = [(0, "message", " Is it  sturdy? "), (0, "message", "I can do $90."), (1, "message", "Make it 100.")]
DEAL = [*TALK, (1, "offer", 100.1), (0, "accept", None)]


def cocoa(events=DEAL, title="Oak table", price=1200):
    item = {"Category": "furniture", "Title": title, "Price": price, "Description": ["Solid oak.", "Was $1,500", "Red"]}
    kbs = [
        {"personal": {"Role": "buyer", "Target": 80}, "item": item},
        {"personal": {"Role": "seller", "Target": price}, "item": item | {"Description": ["One leg wobbles."]}},
    ]
    logged = [
        {"agent": agent, "action": action, "data": {"price": data} if action == "offer" else data}
        for agent, action, data in events
    ]
    return {"scenario": {"kbs": kbs}, "events": logged}


def hugging_face(events=DEAL, acts=True, **listing):
    kbs = cocoa(events, **listing)["scenario"]["kbs"]
    items = [kb["item"] | {"Description": ",".join(kb["item"]["Description"])} for kb in kbs]
    return {
        "agent_info": {key: [kb["personal"][key] for kb in kbs] for key in ("Role", "Target")},
        "items": {key: [item[key] for item in items] for key in items[0]},
        "agent_turn": [agent for agent, _, _ in events],
        "utterance": [data if action == "message" else "" for _, action, data in events],
        "dialogue_acts": {
            "intent": [action.replace("message", "unknown") if acts else "" for _, action, _ in events],
            "price": [data if acts and action == "offer" and data else -1.0 for _, action, data in events],
        },
    }


def write(path, *rows):
    """In the layout that each form is published in."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(rows) if "scenario" in rows[0] else "\n".join(map(json.dumps, rows)))
    return path


def several(count, start=0):
    return [cocoa([(0, "message", f"Hi {n}")], title=f"Table {n // 2}") for n in range(start, start + count)]


@pytest.mark.parametrize("form", [cocoa, hugging_face])
def test_a_dialogue_is_what_the_buyer_saw(cli, tmp_path, form):
    assert cli("ingest", write(tmp_path / "a.json", form()), "--json").json["corpus"] == "craigslist"
    [line] = cli("export").lines
    assert line["context"] == "The buyer aims at $80.\n\nSolid oak. Was $1,500, Red\n\nOak table, listed at $1,200"
    assert (line["task"], line["domain"], line["goal"]) == ("bargain", "furniture", "A deal at $100.10.")
    assert line["case"].startswith("oak-table-") and line["id"].startswith(line["case"] + ".")
    assert [(turn["role"], turn["text"]) for turn in line["turns"]] == [
        ("agent", "Is it sturdy?"),
        ("agent", "I can do $90."),
        ("partner", "Make it 100."),
        ("partner", "/offer $100.10"),
        ("agent", "/accept"),
    ]


def test_the_buyer_is_told_by_role_and_not_by_place(cli, tmp_path):
    row = cocoa()
    row["scenario"]["kbs"].reverse()
    cli("ingest", write(tmp_path / "a.json", row))
    [line] = cli("export").lines
    assert "wobbles" not in line["context"] and line["turns"][0]["role"] == "partner"


@pytest.mark.parametrize("form", [cocoa, hugging_face])
@pytest.mark.parametrize(
    ("ending", "texts", "goal"),
    [
        ([], [], "No deal."),
        ([(0, "offer", 9)], ["/offer $9"], "No deal."),
        ([(0, "offer", 9), (1, "reject", None)], ["/offer $9", "/reject"], "No deal."),
        ([(0, "quit", None), (1, "quit", None)], ["/quit"], "No deal."),
        ([(0, "offer", None), (1, "reject", None)], [], "No deal."),
        ([(0, "offer", None), (1, "accept", None)], [], None),
        ([(0, "offer", float("nan")), (1, "accept", None)], [], None),
        ([(1, "accept", None), (0, "offer", 9)], ["/offer $9", "/accept"], "A deal at $9."),
        (
            [(0, "offer", 8), (1, "offer", 9), (1, "accept", None)],
            ["/offer $8", "/offer $9", "/accept"],
            "A deal at $8.",
        ),
        ([(0, "message", " / /accept")], ["accept"], "No deal."),
    ],
)
def test_endings(cli, tmp_path, form, ending, texts, goal):
    cli("ingest", write(tmp_path / "a.json", form(TALK + ending)))
    [line] = cli("export").lines
    assert ([turn["text"] for turn in line["turns"][3:]], line["goal"]) == (texts, goal)


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("order", [1, -1])
def test_the_fuller_copy_is_kept_whichever_comes_first(cli, tmp_path, order, together):
    files = [write(tmp_path / "a.json", cocoa()), write(tmp_path / "b.json", hugging_face(acts=False))]
    cli("ingest", files[0], "--corpus", "full")
    for sources in [files[::order]] if together else zip(files[::order]):
        done = cli("ingest", *sources, "--json").json
    assert (done["dialogues"], done["turns"], done["skipped"]) == (1, 5, [])
    assert cli("export", "craigslist").out == cli("export", "full").out


def test_a_lone_greeting_on_two_listings_is_two_dialogues(cli, tmp_path):
    rows = [cocoa([(0, "message", "Hello")], title=title) for title in ("Table", "Chair")]
    assert cli("ingest", write(tmp_path / "a.json", *rows), "--json").json["dialogues"] == 2


def test_a_fuller_copy_drops_what_was_kept_by_turn(workspace, tmp_path):
    [entry] = ingest_corpus(workspace, [str(write(tmp_path / "a.json", hugging_face(acts=False)))]).corpus.entries
    assert next(workspace.corpora.read(workspace.corpora.get(None), [entry])).goal is None
    workspace.labels.put("craigslist", entry.id, "labeller", "key", {})
    ingest_corpus(workspace, [str(write(tmp_path / "b.json", cocoa()))])
    assert workspace.labels.get("craigslist", entry.id, "labeller") is None


def test_bad_rows_are_named_and_the_note_is_short(cli, tmp_path):
    bad = [
        (hugging_face(price=-1.0), "list price"),
        (hugging_face() | {"agent_turn": [0]}, "differ in length"),
        (hugging_face() | {"agent_turn": [-1] * 5}, "agent -1"),
        (hugging_face() | {"items": 3}, "$.items"),
        (hugging_face([(0, "message", "\ud83d")]), "Unicode"),
        (cocoa([(0, "mesage", "Hi")]), "mesage"),
        ([], "Expected `object`"),
        *[(hugging_face([(0, "quit", None)]), "no message")] * 50,
    ]
    path = write(tmp_path / "a.json", hugging_face(), *(row for row, _ in bad))
    path.write_text(path.read_text() + '\n{"agent_info": ')
    done = cli("ingest", path, "--json")
    causes = [cause for _, cause in bad] + ["not valid JSON"]
    for number, (cause, skipped) in enumerate(zip(causes, done.json["skipped"], strict=True), start=2):
        assert skipped["source"] == f"{path}, row {number}" and cause in skipped["reason"]
    assert done.json["dialogues"] == 1 and len(done.err.splitlines()) == 9 and "49 more" in done.err


def test_a_file_that_is_cut_short_says_so(cli, tmp_path):
    path = write(tmp_path / "a.json", cocoa())
    path.write_text(path.read_text()[:-9])
    done = cli("ingest", path)
    assert done.code == 1 and "a.json: not valid JSON" in done.err


def test_without_a_training_part_listings_are_split_by_hash(cli, tmp_path):
    cli("ingest", write(tmp_path / "test.json", *several(60)))
    pairs = {(line["case"], line["split"]) for line in cli("export").lines}
    assert len(pairs) == 30 and {split for _, split in pairs} == {"train", "validation", "test"}


def test_an_export_reads_back_with_its_task(cli, tmp_path):
    cli("ingest", write(tmp_path / "a.json", cocoa(), *several(8)))
    (tmp_path / "copy.jsonl").write_text(exported := cli("export").out)
    cli("ingest", tmp_path / "copy.jsonl")
    assert cli("export", "copy").out == exported


def test_a_corpus_holds_one_task(cli, tmp_path):
    cli("ingest", write(tmp_path / "a.json", cocoa()))
    own = write(tmp_path / "own.jsonl", {"id": "a", "turns": [{"role": "agent", "text": "Hi"}]})
    refused = cli("ingest", own, "--corpus", "craigslist")
    assert refused.code == 1 and "task court" in refused.err and "--task bargain" in refused.err
    taken = cli("ingest", own, "--corpus", "craigslist", "--task", "bargain", "--json").json
    assert taken["domains"] == {"furniture": 1, "others": 1}


def test_the_download_keeps_the_official_split(cli, tmp_path, monkeypatch):
    for place, bundle in enumerate(BUNDLES.values()):
        write(tmp_path / "site" / bundle / ("index.html" if bundle.endswith("/") else ""), *several(2, 2 * place))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("DIALCLI_CRAIGSLIST_URL", f"http://127.0.0.1:{server.server_port}/gone")
        missing = cli("ingest", "craigslist")
        monkeypatch.setenv("DIALCLI_CRAIGSLIST_URL", f"http://127.0.0.1:{server.server_port}/")
        done = cli("ingest", "craigslist", "--json")
        server.shutdown()
    assert missing.code == 1 and "404" in missing.err and done.json["skipped"] == []
    splits = {line["title"]: line["split"] for line in cli("export").lines}
    assert splits == {"Table 0": "train", "Table 1": "validation", "Table 2": "test"}


def test_the_real_files(workspace, data):
    done = ingest_corpus(workspace, [str(data / "craigslist" / form) for form in ("huggingface", "cocoa")])
    assert (done.added, done.merged, len(done.corpus.domains)) == (2396, 272, 6)
    assert {item.reason for item in done.skipped} == {"the dialogue has no message"}
    dialogues = list(workspace.corpora.read(done.corpus, done.corpus.entries))
    assert len({(each.title, each.split) for each in dialogues}) == len({each.title for each in dialogues})
    rows = map(json.loads, (data / "craigslist/huggingface/test.json").read_text(encoding="utf-8").splitlines())
    given = {(row["items"]["Price"][0], row["agent_info"]["Target"][0]) for row in rows if any(row["utterance"])}
    assert given <= {(listing_of(each.context).price, listing_of(each.context).target) for each in dialogues}


def test_copies_in_two_parts_change_nothing_when_they_are_read_again(workspace, tmp_path):
    files = [str(write(tmp_path / f"{part}.json", cocoa())) for part in ("train", "test")]
    assert [ingest_corpus(workspace, files).notes for _ in range(2)] == [[], []]
