import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rtseg_bench import InputError
from rtseg_benchmarks.sources import Source

CONTENT = b'{"answer": 42}'
SOURCE = Source("owner/repo/commit/data", {"a b.json": hashlib.sha256(CONTENT).hexdigest()}, [])
PARSED = {"a b.json": {"answer": 42}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        status, body = self.server.answer
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answer = [], (200, CONTENT)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("RTSEG_BENCH_MIRROR", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("RTSEG_BENCH_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def test_a_file_is_downloaded_once(server):
    assert SOURCE.read() == SOURCE.read() == PARSED
    assert server.requests == ["/owner/repo/commit/data/a%20b.json"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, CONTENT[:5]), "could not fetch .*IncompleteRead"),
        ((200, CONTENT.replace(b"42", b"43")), "does not have its pinned SHA-256"),
        ((404, CONTENT), "could not fetch .*404"),
    ],
)
def test_a_bad_download_leaves_nothing_behind(server, tmp_path, answer, cause):
    server.answer = answer
    with pytest.raises(InputError, match=cause):
        SOURCE.read()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.answer = (200, CONTENT)
    assert SOURCE.read() == PARSED


def test_a_damaged_copy_is_downloaded_again(server, tmp_path):
    SOURCE.read()
    [cached] = (tmp_path / "data").iterdir()
    cached.write_text("{}")
    assert SOURCE.read() == PARSED


def test_the_command_explains_a_failed_download(server, cli):
    server.answer = (404, CONTENT)
    finished = cli("fetch", "r1-ta")
    assert finished.code == 2
    assert "RTSEG_BENCH_MIRROR" in finished.err
