"""Downloads, from a server that the test runs on loopback."""

import hashlib
import os
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vclab import VclabError
from vclab.corpora import download

FILES = {f"noise/{number:02}.wav": bytes([number]) * 5000 for number in range(40)}
FIRST = "noise/00.wav"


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
        monkeypatch.setattr(download, "REGISTRY", server.registry)
        monkeypatch.setattr(download, "FIRST_WAIT_SECONDS", 0.001)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def stored():
    root = download.data_folder()
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def test_rate_limits_and_dropped_connections_are_waited_out(server):
    assert download.status() == {"noise": (0, 40)}
    server.faults[FIRST] = [429, "cut", 503]
    download.fetch()
    assert stored() == FILES
    assert server.requests[FIRST] == 4
    assert download.status() == {"noise": (40, 40)}


@pytest.mark.parametrize(
    ("faults", "cause"), [([404], "404"), (["wrong"], "checksum"), (["cut"] * 6, "connection")]
)
def test_failures_are_listed_stop_no_other_file_and_leave_no_scrap(server, caplog, faults, cause):
    bad = FIRST, "noise/20.wav"
    server.faults = {name: list(faults) for name in bad}
    with pytest.raises(VclabError, match="2 of 40 files"):
        download.fetch()
    for name, line in zip(bad, caplog.messages, strict=True):
        assert f"{server.url}/{name}" in line
        assert cause in line
    assert stored() == {name: content for name, content in FILES.items() if name not in bad}
    download.fetch()
    assert stored() == FILES
    assert all(count == 1 for name, count in server.requests.items() if name not in bad)


def test_a_lasting_rate_limit_ends_the_asking_and_says_how_to_share_a_copy(server):
    server.faults = {name: [429] * 99 for name in FILES}
    with pytest.raises(VclabError, match=r"40 of 40 files.*half an hour.*VCLAB_DATA"):
        download.fetch()
    assert len(server.requests) < 2 * download.CONNECTIONS


def test_a_damaged_file_is_fetched_again(server):
    (download.fetch() / FIRST).write_bytes(b"damaged")
    download.fetch()
    assert stored() == FILES


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o077, 0o600)])
def test_files_follow_the_umask_so_that_a_class_can_share_them(server, umask, mode):
    before = os.umask(umask)
    try:
        assert (download.fetch() / FIRST).stat().st_mode & 0o777 == mode
    finally:
        os.umask(before)


def test_an_experiment_gets_just_the_files_that_it_lacks(server):
    download.require("vcc2018")
    assert not server.requests
    (download.require("noise") / FIRST).unlink()
    download.require("noise")
    assert stored() == FILES
    assert server.requests.total() == 41
    with pytest.raises(VclabError, match="no part 'timit'"):
        download.require("timit")


def test_the_parts_divide_the_registry():
    assert {part: listed for part, (_, listed) in download.status().items()} == {
        "grid": 2 * (100 + 68),
        "grid-more": 2 * 3 * 20,
        "arctic": 2 * 360 + 2,
        "arctic-test": 2 * 100,
        "noise": 4,
        "vcc2018": 6 * 35,
        "LibriSpeech": 254,
    }
