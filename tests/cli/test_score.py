"""The replies and the WordNet here are fictional, except those of the test that takes `data`."""

import functools
import http.server
import json
import threading

import nltk.data
import pytest
from samples import write_folder, zip_of

from dialcli.errors import DialError
from dialcli.evaluation import wordnet
from dialcli.evaluation.meteor import Meteor
from dialcli.evaluation.reply_files import read_replies

SYNONYMS = dict.fromkeys(wordnet.FILES, b"") | {
    "index.noun": b"couch n 1 0 1 0 00000000\nsofa n 1 0 1 0 00000000\n",
    "data.noun": b"00000000 06 n 02 sofa 0 couch 0 000 | a seat\n",
}
PACKED = zip_of({f"wordnet/{name}": data for name, data in SYNONYMS.items()})
TABLE = 'chat,said,ours,theirs\na,the old sofa,the old couch,"well, café"\na,,hi,hi\nb,it broke,it broke,\n'
COLUMNS = "--reference", "said", "--reply", "ours", "--reply", "theirs"


@pytest.fixture
def nltk_folder(tmp_path, monkeypatch):
    """The only place where WordNet is looked for, and empty."""
    (tmp_path / "nltk" / "corpora").mkdir(parents=True)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "nltk")])
    monkeypatch.setattr(wordnet, "SYSTEM_FOLDER", tmp_path / "system")
    monkeypatch.setenv("DIALCLI_CACHE", str(tmp_path / "cache"))
    return tmp_path / "nltk" / "corpora"


@pytest.fixture
def table(tmp_path, nltk_folder):
    write_folder(nltk_folder / "wordnet", SYNONYMS)
    (tmp_path / "replies.csv").write_text(TABLE, encoding="utf-8")
    return tmp_path / "replies.csv"


@pytest.mark.parametrize("place", ["unpacked", "zipped", "system"])
def test_synonyms_match_wherever_wordnet_is_installed(nltk_folder, place):
    if place == "zipped":
        (nltk_folder / "wordnet.zip").write_bytes(PACKED)
    else:
        write_folder(wordnet.SYSTEM_FOLDER if place == "system" else nltk_folder / "wordnet", SYNONYMS)
    meteor = Meteor.open()
    assert meteor("the old sofa", "The old couch") == pytest.approx(1 - 0.5 / 27)
    assert meteor("Hi how is it going?", "Hi how is it going") == pytest.approx(0.8440678)
    assert meteor("the old sofa", "") == 0


def test_wordnet_is_downloaded_once_and_a_bad_download_leaves_nothing(nltk_folder, tmp_path, monkeypatch, capfd):
    site = write_folder(tmp_path / "site", {"wordnet.zip": PACKED, "cut.zip": PACKED[:99], "other.zip": zip_of({})})
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("gone.zip", "cut.zip", "other.zip"):
            monkeypatch.setenv("DIALCLI_WORDNET_URL", f"http://127.0.0.1:{server.server_port}/{name}")
            with pytest.raises(DialError, match="NLTK_DATA"):
                Meteor.open()
        monkeypatch.setenv("DIALCLI_WORDNET_URL", f"http://127.0.0.1:{server.server_port}/wordnet.zip")
        Meteor.open()
        (site / "wordnet.zip").unlink()
        assert Meteor.open()("sofa", "couch") == 0.5
        server.shutdown()
    assert capfd.readouterr().out == ""


def test_a_damaged_wordnet_is_named(nltk_folder):
    write_folder(nltk_folder / "wordnet", SYNONYMS | {"index.noun": b"couch n one\n"})
    with pytest.raises(DialError, match="cannot be read"):
        Meteor.open()


def test_without_wordnet_there_is_rouge_and_no_meteor(cli, tmp_path, nltk_folder):
    (tmp_path / "replies.csv").write_text(TABLE, encoding="utf-8")
    done = cli("score", tmp_path / "replies.csv", *COLUMNS, "--json")
    assert done.code == 1 and "nltk.downloader wordnet" in done.err
    assert {result["metric"] for result in json.loads(done.out)["results"]} == {"rouge_2", "rouge_l"}


def test_means_and_leads_leave_out_rows_with_no_reference(cli, table, folder):
    done = cli("score", table, *COLUMNS, "--json").json
    values = {(each["agent"], each["metric"]): each["value"] for each in done["results"]}
    assert values["ours", "meteor"] == pytest.approx(1 - (0.5 / 27 + 0.5 / 8) / 2)
    assert (values["ours", "rouge_2"], values["theirs", "rouge_l"]) == (0.75, 0)
    assert {(each["subset"], each["n"]) for each in done["results"]} == {("all", 2)}
    assert [(gap["against"], gap["value"]) for gap in done["differences"]][1] == ("theirs", 0.75)
    assert (done["left_out"], done["empty"]) == (1, {"ours": 0, "theirs": 1})
    assert "+0.7500 [" in cli("score", table, *COLUMNS).out and not folder.exists()


def test_rows_of_one_conversation_widen_the_interval(cli, table):
    rows = [f"{chat},a b,{'a b' if chat % 2 else 'c'},c\n" for chat in range(10) for _ in range(5)]
    table.write_text("chat,said,ours,theirs\n" + "".join(rows))
    alone, grouped = (cli("score", table, *COLUMNS, *more, "--json").json for more in ([], ["--group", "chat"]))
    assert grouped["results"][0]["low"] < alone["results"][0]["low"] and grouped["results"][0]["cases"] == 10


@pytest.mark.parametrize(
    "content",
    [
        'Fictional\r\n\r\nSaid ;OURS\r\n;\r\nHi, you;"Café; ""yes"""\r\n'.encode("utf-8-sig"),
        'ours\tsaid\n"Café; ""yes"""\tHi, you\n'.encode("utf-16"),
        'said,ours\n"Hi, you","Café; ""yes"""\n'.encode("cp1252"),
        json.dumps({"said": "Hi, you", "ours": 'Café; "yes"', "more": [1]}).encode(),
    ],
    ids=["semicolons", "tabs", "windows", "json lines"],
)
def test_replies_are_read_as_people_save_them(tmp_path, content):
    (tmp_path / "replies").write_bytes(content)
    [(_, row)] = read_replies(tmp_path / "replies", ["said", "ours"])
    assert row == {"said": "Hi, you", "ours": 'Café; "yes"'}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bytes(range(256)), "is not text"),
        (TABLE.replace("theirs", "their").encode(), "Did you mean 'their'?"),
        (TABLE.replace("chat", "ours").encode(), "line 1 names the column ours twice"),
        (TABLE.replace('"', "").encode(), "line 2 does not have the header's 4 cells"),
        (TABLE.replace("b,it broke,it", "b,it broke,oh, it").encode(), "line 4 does not have the header's 4 cells"),
        (TABLE.replace('é"', "").encode(), "line 2 cannot be read"),
        (b"said,ours,theirs\n,a,b\n", "no row with a text under said"),
        (b'{"said": ["a"], "ours": "b", "theirs": "c"}', "line 1 has a list"),
        (b'{"said": "a"}\n{"said"', "line 2 is not JSON Lines"),
        (b"", "is empty"),
    ],
)
def test_a_bad_table_is_named_with_its_cause(cli, table, content, message):
    table.write_bytes(content)
    done = cli("score", table, *COLUMNS)
    assert (done.code, done.out) == (1, "") and message in done.err


def test_the_published_replies_get_the_papers_meteor(cli, data):
    if wordnet.installed() is None:
        pytest.skip("WordNet is not installed")
    columns = "--reference", "gt_response", "--reply", "RLPA_response", "--reply", "blenderbot_response"
    results = cli("score", data / "parl" / "generated_responses.csv", *columns, "--json").json["results"]
    assert [(round(each["value"], 4), each["n"]) for each in results[:2]] == [(0.1627, 5255), (0.1605, 5255)]
