"""Downloads, from a server that the test runs on loopback."""

import hashlib
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vclab import VclabError
from vclab.corpora import download

FILES = {f"corpus/speaker/{number}.wav": bytes([number]) * 5000 for number in range(8)}
FIRST = "corpus/speaker/0.wav"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.requests[name] += 1
        faults = self.server.faults.get(name, [])
        fault = faults.pop(0) if faults else None
        self.send_response(fault if isinstance(fault, int) else 200)
        self.send_header("Content-Length", "5000")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write({"cut": FILES[name][:99], "wrong": b"x" * 5000}.get(fault, FILES[name]))

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("VCLAB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = Counter(), {}
        server.url, server.registry = (
            f"http://127.0.0.1:{server.server_port}",
            tmp_path / "registry",
        )
        lines = [
            f"{n} {hashlib.sha256(b).hexdigest()} {server.url}/{n}\n" for n, b in FILES.items()
        ]
        server.registry.write_text("".join(lines))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(server):
    return download.fetch(server.registry, first_wait_seconds=0.001)


def stored():
    root = download.data_folder()
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_rate_limits_and_dropped_connections_are_waited_out(server):
    assert download.status(server.registry) == {"corpus": (0, 8)}
    server.faults[FIRST] = [429, "cut", 503]
    fetch(server)
    assert stored() == FILES
    assert server.requests[FIRST] == 4
    assert download.status(server.registry) == {"corpus": (8, 8)}


@pytest.mark.parametrize(
    ("faults", "cause"), [([404], "404"), (["wrong"], "checksum"), (["cut"] * 6, "connection")]
)
def test_a_failure_is_named_leaves_no_scrap_and_a_second_run_goes_on(server, faults, cause):
    server.faults[FIRST] = list(faults)
    with pytest.raises(VclabError, match=f"{FIRST}: .*{server.url}/{FIRST} .*{cause}"):
        fetch(server)
    assert stored().items() < FILES.items()
    fetch(server)
    assert stored() == FILES
    assert all(count == 1 for name, count in server.requests.items() if name != FIRST)


def test_a_damaged_file_is_fetched_again(server):
    (fetch(server) / FIRST).write_bytes(b"damaged")
    fetch(server)
    assert stored() == FILES
