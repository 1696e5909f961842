"""Against a server on loopback that breaks off."""

import http.server
import threading

import pytest
from samples import oyez_files, tar_of

from dialcli import downloads

PACKED = tar_of(oyez_files("2014.13-1") | oyez_files("2015.14-2") | oyez_files("2021.20-3"), "w")


class Faltering(http.server.BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        trouble = server.troubles.pop(0) if server.troubles else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) * server.resumes
        server.starts.append(start)
        self.send_response(503 if trouble == "busy" else 206 if start else 200)
        self.send_header("ETag", '"one"')
        if server.sized:
            self.send_header("Content-Length", str(len(PACKED) - start))
        self.end_headers()
        self.wfile.write(PACKED[start : start + 2600 if trouble == "cut" else None])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSES", (0, 0))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Faltering) as server:
        server.troubles, server.starts, server.resumes, server.sized = [], [], True, True
        monkeypatch.setenv("DIALCLI_OYEZ_URL", f"http://127.0.0.1:{server.server_port}/master.tar")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(("resumes", "starts"), [(True, [0, 2600, 2600]), (False, [0, 0, 0])])
def test_a_download_that_breaks_off_goes_on(cli, server, resumes, starts):
    server.troubles, server.resumes = ["cut", "busy"], resumes
    done = cli("ingest", "oyez", "--json")
    assert (done.json["dialogues"], server.starts) == (3, starts) and "Downloading master.tar (0.0 MB)" in done.err


@pytest.mark.parametrize("sized", [True, False])
def test_a_download_that_stays_cut_stores_nothing(cli, server, sized):
    server.troubles, server.resumes, server.sized = ["cut"] * 3, False, sized
    done = cli("ingest", "oyez")
    assert done.code == 1 and "DIALCLI_OYEZ_URL" in done.err and ("about 365 MB" in done.err) != sized
    assert cli("corpora", "--json").json == {"corpora": []}
