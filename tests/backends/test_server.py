"""Against a mock on loopback that acts as each kind of server does, and against a real llama-server."""

import http.server
import json
import math
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress

import pytest
import urllib3

from dialcli import progress
from dialcli.backends import catalog, server_client
from dialcli.backends.llm import CannotScore, Message, Sample, Sampling
from dialcli.backends.served import destination_of
from dialcli.backends.server import Server
from dialcli.demo import FICTIONAL_ARGUMENTS
from dialcli.errors import DialError
from dialcli.rehearsal.streaming import StreamingLlm

ASKED = [Message("user", "Ask about the boat.")]


def event(text, field="content", **more):
    return "data: " + json.dumps({"choices": [{"delta": {field: text}} | more]})


class Mock(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def stream(self, lines):
        """Sends each line in two chunks. At None it falls silent until the client hangs up."""
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for line in lines:
            if line is None:
                self.rfile.read(1)
                return self.server.hung_up.set()
            for part in (line[:9], f"{line[9:]}\r\n\r\n"):
                self.wfile.write(f"{len(part):x}\r\n{part}\r\n".encode())

    def do_GET(self):
        mock = self.server
        if self.path == "/v1/models":
            return self.reply(200, {"data": [{"id": name, "owned_by": mock.kind} | mock.about for name in mock.models]})
        if mock.ollama is None or self.path not in ("/api/tags", "/api/ps"):
            return self.reply(404, {})
        self.reply(200, {"models": [{"name": name} | mock.ollama for name in mock.models]})

    def do_POST(self):
        mock, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        mock.requests.append(body | {"key": self.headers["Authorization"]})
        if mock.troubles:
            status, headers = mock.troubles.pop(0)
            return self.reply(status, {"error": f"bad {self.headers['Authorization']}"}, **headers)
        mock.wait()
        if body.get("stream") and mock.events:
            return self.stream(mock.events)
        begun = body["messages"][-1]["content"] if body["messages"][-1]["role"] == "assistant" else ""
        text = f"{begun * (mock.kind == 'llamacpp')} boat {body.get('seed')}? And more."
        if body.get("stream") and mock.events is None:
            return self.stream([": ping", *map(event, text), 'data: {"choices": []}', "data: [DONE]"])
        likeliest = [{"token": token, "logprob": math.log(rng)} for token, rng in mock.likeliest]
        logprobs = {"content": [{"token": " ", "top_logprobs": []}, likeliest[0] | {"top_logprobs": likeliest}]}
        choice = {
            "message": {"content": text if "seed" in body else ""},
            "logprobs": logprobs if mock.kind != "old" else None,
        }
        self.reply(
            200,
            {
                "choices": [choice],
                "usage": {"prompt_tokens": 9 + bool(begun) * {"old": 6, "llamacpp": -1}.get(mock.kind, 1)},
            },
        )


@pytest.fixture
def mock():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mock) as server:
        server.kind, server.models, server.requests, server.troubles, server.wait = (
            "vllm",
            ["one"],
            [],
            [],
            lambda: None,
        )
        server.about, server.ollama, server.likeliest = {}, None, [("A", 0.3), (" A", 0.3), ("B", 0.2)]
        server.events, server.hung_up = None, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def write(model, count=1):
    return model.complete(
        ASKED, [Sample(seed, "Is the") for seed in range(count)], Sampling(), lambda text: "?" in text
    )


@pytest.mark.parametrize("kind", ["llamacpp", "vllm", "library"])
def test_a_begun_reply_is_gone_on_with_once_and_ends_where_it_should(mock, kind):
    mock.kind = kind
    assert write(Server(mock.url), 2) == ["Is the boat 0?", "Is the boat 1?"]
    assert mock.requests[-1]["continue_final_message"] and "n" not in mock.requests[-1]


def test_what_a_server_cannot_do_is_worked_around_or_named(mock, capfd):
    assert Server(mock.url).choose(ASKED, ["A", "B", "C"]) == pytest.approx([0.75, 0.25, 0])
    mock.kind = "old"
    write(model := Server(mock.url))
    assert mock.requests[-1]["messages"] == [
        {"role": "user", "content": "Ask about the boat.\n\nBegin with the words: Is the"}
    ]
    assert "takes no prefill" in capfd.readouterr().err
    with pytest.raises(DialError, match="no token probabilities"):
        model.choose(ASKED, ["A", "B"])
    with pytest.raises(CannotScore, match="FED and turn_loss"):
        model.nll(ASKED, ["Is it?"])


def test_one_of_several_models_must_be_named(mock):
    mock.models = ["one", "two:latest"]
    with pytest.raises(DialError, match=r"serves one, two:latest. Name one"):
        Server(mock.url)
    assert Server(f"{mock.url}/v1/#two").key != Server(f"{mock.url}#one").key


@pytest.mark.parametrize("streams", [False, True])
def test_it_waits_as_long_as_it_is_told_and_gives_up_in_the_end(mock, streams, monkeypatch):
    monkeypatch.setenv("DIALCLI_LLM_RETRIES", "2")
    model, pauses = Server(mock.url, streams=streams), []
    monkeypatch.setattr(urllib3.util.retry.time, "sleep", pauses.append)
    mock.troubles = [(429, {"Retry_After": "7"}), (503, {"Retry_After": "11"})]
    assert write(model) and pauses == [7, 11]
    mock.troubles = [(503, {})] * 3
    with pytest.raises(DialError, match="status 503"):
        write(model)


@pytest.mark.parametrize("streams", [False, True])
def test_a_silent_server_times_out_and_a_redirect_is_not_followed(mock, streams, monkeypatch):
    monkeypatch.setenv("DIALCLI_LLM_RETRIES", "0")
    monkeypatch.setenv("DIALCLI_LLM_TIMEOUT", "1")
    model, over = Server(mock.url, streams=streams), threading.Event()
    mock.troubles = [(307, {"Location": f"{mock.url}/elsewhere"})]
    with pytest.raises(DialError, match="status 307"):
        write(model)
    mock.wait = over.wait
    with pytest.raises(DialError, match=r"does not answer.*timed out"):
        write(model)
    over.set()


def test_requests_go_together_and_no_more_than_allowed(mock, cli, monkeypatch):
    monkeypatch.setenv("DIALCLI_LLM_CONCURRENCY", "3")
    three, room, crowded = threading.Barrier(3, timeout=20), threading.Semaphore(3), []

    def wait():
        if len(mock.requests) > 2:
            crowded.append(not room.acquire(blocking=False))
            three.wait()
            room.release()

    mock.wait = wait
    cli("ingest", FICTIONAL_ARGUMENTS)
    assert cli("generate-candidates", "--limit", 6, "-k", 3, "--llm", mock.url, "--json").json["candidates"] == 18
    assert crowded == [False] * 18


def test_a_refused_prompt_holds_up_no_other(mock, cli):
    cli("ingest", FICTIONAL_ARGUMENTS)
    mock.wait = lambda: len(mock.requests) == 2 and mock.troubles.append((400, {}))
    command = "generate-candidates", "--limit", 6, "-k", 1, "--llm", mock.url, "--json"
    assert "5 states were stored, and 1 refused, such as turn" in cli(*command).err
    assert cli(*command).json["new_states"] == 1


@pytest.mark.parametrize("streams", [False, True])
def test_an_app_can_cancel_the_wait_for_a_server(mock, streams):
    def cancel(*_):
        raise KeyboardInterrupt

    model, over = Server(mock.url, streams=streams), threading.Event()
    mock.wait = over.wait
    with pytest.raises(KeyboardInterrupt), progress.shown_by(cancel):
        write(model)
    over.set()


@pytest.mark.parametrize("events", [None, []], ids=["streamed", "plain"])
@pytest.mark.parametrize("kind", ["llamacpp", "vllm", "old"])
def test_a_streamed_reply_is_the_same_in_the_same_pieces(mock, kind, events):
    def outcome(model, mark):
        seen = {}
        replies = model.complete(ASKED, [Sample(0, "Is the")], Sampling(), lambda t: seen.setdefault(t, mark in t))
        return replies, list(seen)

    mock.kind, mock.events = kind, events
    whole, streamed = Server(mock.url), Server(mock.url, streams=True)
    for mark in ("bo", "?", "never"):
        assert outcome(whole, mark) == outcome(streamed, mark) and mock.requests[-1]["stream"]


def test_a_draft_stays_shown_while_the_server_is_silent_and_ending_it_hangs_up(mock, monkeypatch):
    def show(label, _):
        labels.append(label)
        if labels.count("Is the boat?") == 3:
            raise KeyboardInterrupt

    monkeypatch.setenv("DIALCLI_LLM_CONCURRENCY", "1")
    model, labels = StreamingLlm(Server(mock.url, streams=True)), []
    mock.events = [event(" boat?"), None]
    with pytest.raises(KeyboardInterrupt), progress.shown_by(show):
        model.complete(ASKED, [Sample(0, "Is the")], Sampling(), progress.doing)
    assert labels[-4:] == ["Is the boat", *["Is the boat?"] * 3] and mock.hung_up.wait(10)
    mock.hung_up.clear()
    assert write(model) == ["Is the boat?"] and mock.hung_up.wait(10)


@pytest.mark.parametrize(
    ("events", "complaint"),
    [
        ([event(" boat")], "breaks off its reply"),
        ([event(" boat"), 'data: {"error": "bad sesame"}', "data: [DONE]"], r"fails while it replies.*bad \[key\]"),
        ([event(" boat"), 'error: {"message": "full"}', "data: [DONE]"], "fails while it replies.*full"),
        (["data: boat"], "does not speak OpenAI's protocol"),
        ([*map(event, "<think>Why?"), None], "spends its tokens on reasoning"),
        ([event("Why?", "reasoning", finish_reason="length")], "spends its tokens on reasoning"),
    ],
)
def test_a_stream_that_goes_wrong_gives_no_half_reply(mock, monkeypatch, events, complaint):
    monkeypatch.setenv("DIALCLI_API_KEY", "sesame")
    mock.events = events
    with pytest.raises(DialError, match=complaint):
        write(Server(mock.url, streams=True))


def test_the_key_is_sent_and_neither_shown_nor_stored(mock, cli, folder, monkeypatch):
    monkeypatch.setenv("DIALCLI_API_KEY", 'sesame"123')
    cli("ingest", FICTIONAL_ARGUMENTS)
    said = [cli("generate-candidates", "--limit", 1, "--llm", mock.url)]
    for status in (400, 401):
        mock.troubles = [(status, {})] * 2
        said.append(cli("generate-candidates", "--llm", mock.url))
    said.append(cli("generate-candidates", "--llm", mock.url.replace("//", "//me:sesame-123@")))
    assert [each.code for each in said] == [0, 1, 1, 1] and {each["key"] for each in mock.requests} == {
        'Bearer sesame"123'
    }
    assert not any("sesame" in each.out + each.err for each in said)
    assert not any(b"sesame" in path.read_bytes() for path in folder.rglob("*") if path.is_file())


ASKING = "chat", "vanilla", "--question", "Is a boat a home?"


def test_no_setting_sends_a_chat_to_another_machine(mock, cli, monkeypatch):
    monkeypatch.setenv("DIALCLI_LLM", mock.url)
    assert f"Prompts, with your words in them, go to the server at {mock.url}" in cli(*ASKING, stdin=b"It is.\n").err
    monkeypatch.setattr(server_client, "_is_loopback", lambda host: False)
    sent = len(mock.requests)
    for command in (ASKING, ("chat", "--resume")):
        assert "which the command does not name" in cli(*command, stdin=b"It is.\n").err
    assert len(mock.requests) == sent and cli(*ASKING, "--llm", mock.url, stdin=b"It is.\n").code == 0
    monkeypatch.undo()
    hosts = "localhost", "[::1]", "127.0.0.2", "localhost.example.org", "192.0.2.1"
    assert [server_client.Address.parse(f"http://{host}:1").is_local for host in hosts] == [True] * 3 + [False] * 2


@pytest.mark.parametrize(
    ("name", "about", "host"),
    [
        ("gpt-oss:120b-cloud", {}, "https://ollama.com"),
        ("glm-4.6:Cloud", {}, "https://ollama.com"),
        ("mine:latest", {"remote_host": "https://example.invalid"}, "https://example.invalid"),
    ],
)
def test_a_model_that_ollama_forwards_is_elsewhere(mock, cli, monkeypatch, name, about, host):
    mock.kind, mock.models, mock.ollama, named = "library", [name], about, f"{mock.url}#{name}"
    assert f"would send your text on to {host}" in cli(*ASKING, "--llm", mock.url, stdin=b"It is.\n").err
    monkeypatch.setenv("DIALCLI_LLM", named)
    assert "which the command does not name" in cli(*ASKING, stdin=b"It is.\n").err and not mock.requests
    assert f"go to {host}, by way of {mock.url}" in cli(*ASKING, "--llm", named, stdin=b"It is.\n").err
    mock.models, mock.ollama = ["word-cloud:latest"], {}
    assert not destination_of(mock.url).is_elsewhere


def test_ollama_is_known_by_its_own_interface_whoever_owns_the_model(mock):
    mock.kind, mock.ollama = "someone", {"digest": "1", "context_length": 1024, "details": {"parameter_size": "135M"}}
    write(model := Server(mock.url))
    assert mock.requests[-1]["reasoning_effort"] == "none"
    assert (model.prompt_tokens, model.context_tokens) == (400, 768)
    mock.ollama = {"digest": "2"}
    assert Server(mock.url).key != model.key


def test_a_prompts_length_follows_what_the_server_says(mock):
    mock.about = {"meta": {"n_ctx": 32768, "n_params": 64e9}}
    assert ((model := Server(mock.url)).prompt_tokens, model.context_tokens) == (5600, 24576)


@pytest.mark.parametrize("takes_system", [True, False])
def test_no_system_message_is_sent_where_a_template_may_drop_or_refuse_it(mock, takes_system):
    mock.troubles = [(400, {})] * (not takes_system)
    roles = "system", "system", "user", "assistant", "system", "user"
    Server(mock.url).choose([Message(role, str(at)) for at, role in enumerate(roles)], ["A", "B"])
    opening = [("system", "0"), ("user", "1\n\n2")] if takes_system else [("user", "0\n\n1\n\n2")]
    sent = [(each["role"], each["content"]) for each in mock.requests[-1]["messages"]]
    assert sent == [*opening, ("assistant", "3"), ("user", "4\n\n5")]


def test_an_option_that_the_model_would_hardly_begin_with_gives_no_certainty(mock):
    model, others = Server(mock.url), [(f"word{at}", 0.05) for at in range(19)]
    for likeliest in ([("Well", 1), ("A", math.exp(-25))], [*others, ("A", 0.001)]):
        mock.likeliest = likeliest
        assert model.choose(ASKED, ["A", "B"]) == [0.5, 0.5]
    mock.likeliest = [("<think>", 1), ("A", math.exp(-25))]
    with pytest.raises(DialError, match="spends its tokens on reasoning"):
        model.choose(ASKED, ["A", "B"])


def test_shards_in_their_own_workspaces_merge_into_the_whole(mock, cli, tmp_path, workspace):
    command = "generate-candidates", "--limit", 10, "--llm", mock.url, "--json"
    cli("ingest", FICTIONAL_ARGUMENTS)
    for shard in range(3):
        cli("--workspace", tmp_path / str(shard), "ingest", FICTIONAL_ARGUMENTS)
        assert cli("--workspace", tmp_path / str(shard), *command, "--shard", f"{shard}/3").json["new_states"] in (3, 4)
    merging = "merge", *(tmp_path / str(shard) for shard in range(3)), "--json"
    assert [cli(*merging).json["added"] for _ in range(2)] == [10, 0]
    assert cli(*command).json["new_states"] == 0
    assert cli("--workspace", tmp_path / "empty", *merging).json == {"added": 0, "left_out": 10}


def test_a_judge_on_a_server_is_checked_like_any_other(mock, cli, trained):
    trained.corpora.set_splits("fictional", {each.case: "test" for each in trained.corpora.get(None).entries})
    report = cli("eval", "vanilla", "--judge", "--limit", 6, "--llm", mock.url, "--json").json
    assert not report["judge"]["fit"] and {each["value"] for each in report["judge"]["trials"]} == {0.5}


@pytest.fixture
def real(llm):
    """Starts llama-server, always on the same free port."""
    if not (program := os.environ.get("DIALCLI_TEST_LLAMA_SERVER") or shutil.which("llama-server")):
        pytest.skip("llama-server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as listening:
        port = listening.getsockname()[1]

    @contextmanager
    def running():
        options = (
            "-m",
            catalog.find("smollm2-135m").path,
            "--host",
            "127.0.0.1",
            "--port",
            port,
            "-c",
            1024,
            "-np",
            2,
            "-t",
            1,
        )
        with subprocess.Popen(
            [program, *map(str, options)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as server:
            try:
                patience = urllib3.Retry(200, status_forcelist=[503], backoff_factor=0.05, backoff_max=0.2)
                urllib3.request("GET", f"http://127.0.0.1:{port}/health", retries=patience)
                yield f"http://127.0.0.1:{port}"
            finally:
                server.kill()

    return running


def test_a_job_whose_server_is_killed_ends_with_every_state_done_once(real, cli, folder, tmp_path, monkeypatch):
    def stored():
        with closing(sqlite3.connect(folder / "dialcli.sqlite")) as database:
            return database.execute("SELECT dialogue, turn, texts FROM candidates ORDER BY rowid").fetchall()

    (tmp_path / "a.txt").write_text("".join(f"Patient: It is day {day}.\nDoctor: Is it sore?\n" for day in range(5)))
    cli("ingest", tmp_path / "a.txt", "--agent", "Doctor")
    monkeypatch.setenv("DIALCLI_LLM_RETRIES", "1")
    monkeypatch.setenv("DIALCLI_LLM_CONCURRENCY", "2")
    with real() as url:
        command = "generate-candidates", "-k", "1", "--llm", url, "--json"
        job = subprocess.Popen([sys.executable, "-m", "dialcli", *command], stderr=subprocess.PIPE, text=True)
        while not stored() and job.poll() is None:
            time.sleep(0.01)
    assert "does not answer" in job.communicate()[1] and job.returncode == 1
    kept = stored()
    with real():
        assert cli(*command).json["new_states"] == 5 - len(kept)
        model = Server(url)
        assert write(model)[0].count("Is the") == 1 and "prefill" not in cli(*command).err
        assert model.choose([Message("user", "Reply with A or B.")], ["A", "Q"])[0] > 0.5
    assert len({row[:2] for row in stored()}) == len(stored()) == 5 and set(kept) < set(stored())
