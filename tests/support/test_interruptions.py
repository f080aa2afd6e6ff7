"""Killed processes, full disks and read-only installations."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from vclab import VclabError
from vclab.support.files import atomic_write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and signals")


def started(script, *arguments, **environment):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )


def test_the_next_save_clears_up_after_a_killed_one_but_not_after_a_running_one(tmp_path):
    script = """
import sys, time
from vclab.support.files import atomic_write
with atomic_write(sys.argv[1], overwrite=False) as scratch:
    scratch.write_text("half")
    print(scratch.parent.name, flush=True)
    time.sleep(60)
"""
    with started(script, tmp_path / "a") as killed, started(script, tmp_path / "b") as running:
        killed.stdout.readline()
        in_use = running.stdout.readline().strip()
        killed.kill()
        killed.wait()
        with atomic_write(tmp_path / "c", overwrite=False) as scratch:
            scratch.write_text("whole")
        running.kill()
    assert {path.name for path in tmp_path.iterdir()} == {"c", in_use}


def test_a_roundabout_path_replaces_nothing(tmp_path):
    (tmp_path / "a").write_text("precious")
    path = tmp_path / "new/../a"
    with pytest.raises(VclabError, match="already exists"), atomic_write(path, overwrite=False):
        pass
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_a_full_disk_gives_one_line_and_keeps_the_old_file(tmp_path):
    script = """
import resource, sys
import numpy as np
from vclab import VclabError
from vclab.speech.features import analyse
from vclab.speech.files.media import save_recording
from vclab.speech.recording import Recording
sound = Recording(np.random.default_rng(0).normal(0, 0.1, 16000), 16000)
resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
analyse(sound)  # whose cache is on that disk too
for name in sys.argv[1:]:
    try:
        save_recording(sound, name, overwrite=True)
    except VclabError as error:
        print(error)
"""
    (folder := tmp_path / "out").mkdir()
    paths = [folder / "a.wav", folder / "a.m4a"]
    for path in paths:
        path.write_text("old")
    with started(
        script, *paths, VCLAB_CACHE=str(tmp_path / "cache"), PYTHONDONTWRITEBYTECODE="1"
    ) as run:
        lines = run.stdout.read().splitlines()
    assert lines == [f"{path}: cannot be written (File too large)." for path in paths]
    assert [path.read_text() for path in folder.iterdir()] == ["old", "old"]


def test_workers_end_with_a_killed_parent():
    script = """
import os, time, joblib
from vclab.support.parallel import worker_processes
def work():
    os.write(1, b"busy\\n")
    time.sleep(60)
with worker_processes():
    joblib.Parallel(2)(joblib.delayed(work)() for _ in range(2))
"""
    with started(script) as parent:
        assert parent.stdout.readline() == "busy\n"
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()

    def is_running(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(children) >= 2
    assert not any(map(is_running, children))


def test_numba_gets_a_passing_cache_where_nothing_else_is_writable(tmp_path):
    script = """
import os
import numba
os.access = lambda path, mode: False  # the tests may run as root, who can write anywhere
from vclab.speech import mlsa
print(*{f.stats.cache_path for f in vars(mlsa).values() if isinstance(f, numba.core.dispatcher.Dispatcher)})
"""  # noqa: E501
    with started(script, TMPDIR=str(tmp_path), NUMBA_CACHE_DIR="") as run:
        assert run.stdout.read().startswith(str(tmp_path))
    assert not list(tmp_path.iterdir())
