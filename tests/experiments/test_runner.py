from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from vclab import VclabError
from vclab.algorithms.nmf import estimate_activity
from vclab.experiments.claims import Claim
from vclab.experiments.runner import Outcome, fingerprint, run_cells


def logged(log, value):
    if (log.parent / f"fail-{value}").exists():
        raise RuntimeError("killed")
    with log.open("a") as file:
        file.write(f"{value} ")
    return Outcome([{"square": value**2}])


def solved(seed):
    random = np.random.default_rng(seed)
    activity = estimate_activity(random.random((5, 8)), random.random((30, 8)))
    return Outcome([{"seed": seed, "total": float(activity.sum())}])


@pytest.mark.usefixtures("in_this_process")
def test_a_killed_run_goes_on_and_changed_settings_are_never_reused(tmp_path):
    log = tmp_path / "log"

    def run(values, context="a"):
        log.write_text("")
        cells = {f"{context}-{v}": partial(logged, log, v) for v in values}
        table, _ = run_cells(cells, tmp_path / "cells", tmp_path)
        return table.square.tolist(), log.read_text().split()

    (tmp_path / "fail-3").touch()
    with pytest.raises(RuntimeError):
        run([1, 2, 3])
    (tmp_path / "fail-3").unlink()
    assert run([1, 2, 3]) == ([1, 4, 9], ["3"])
    assert run([2, 5]) == ([4, 25], ["5"])
    assert run([2], context="b") == ([4], ["2"])
    for path in (tmp_path / "cells").iterdir():
        path.write_text('[{"squ')
    assert run([1]) == ([1], ["1"])


def test_the_fingerprint_follows_sound_labels_and_libraries(sentences, monkeypatch):
    one, other = sentences.target_train[:2]
    cases = [one, replace(one, path=other.path), replace(one, words=()), one]
    prints = [fingerprint([utterance]) for utterance in cases]
    monkeypatch.setattr("vclab.experiments.runner.versions", lambda: {"numpy": "1"})
    assert len({*prints, fingerprint([one])}) == 4
    assert prints[0] == prints[-1]


@pytest.mark.cluster
def test_a_dask_cluster_gives_the_same_results(tmp_path):
    from distributed import LocalCluster

    cells = {str(seed): partial(solved, seed) for seed in range(6)}
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        remote, _ = run_cells(cells, tmp_path / "dask", tmp_path, cluster.scheduler_address)
        assert cluster.scheduler.n_tasks >= len(cells)
    pd.testing.assert_frame_equal(remote, run_cells(cells, tmp_path / "local", tmp_path)[0])


def test_a_scheduler_without_the_extra_gives_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setattr("vclab.support.extras.find_spec", lambda name: None)
    with pytest.raises(VclabError, match=r"pip install .*cluster"):
        run_cells({"0": partial(solved, 0)}, tmp_path, tmp_path, "tcp://127.0.0.1:1")


@pytest.mark.parametrize(
    ("shift", "count", "expects_none", "verdict"),
    [
        (2, 10, False, "holds"),
        (0.1, 10, False, "not shown"),
        (-2, 10, False, "fails"),
        (0.1, 10, True, "holds"),
        (2, 10, True, "fails"),
        (2, 3, False, "too few"),
        (2, 0, False, "not run"),
    ],
)
def test_verdicts_follow_the_interval(shift, count, expects_none, verdict):
    differences = pd.Series(shift + np.linspace(-1, 1, count))
    assert Claim("", "", differences, expects_none).judged()["Verdict"] == verdict
