"""Having numba compile while the user waits for something else. It keeps the result on disk."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from vclab.algorithms.alignment import align
from vclab.algorithms.nmf import estimate_activity
from vclab.speech.settings import Analysis
lazy from vclab.speech.mlsa import mlsa_filter

_waiting = ["active-set", "one-pass", "mlsa"]  # the solver and the vocoder that need compiling


@contextmanager
def compiling(settings: Iterable[object]) -> Iterator[None]:
    """Meanwhile, compile what these settings' values name, in a process of its own.

    A thread that loads libraries can deadlock with `single_threaded_blas`, which lists them.
    """
    if not (wanted := [one for one in settings if isinstance(one, str) and one in _waiting]):
        yield
        return
    with subprocess.Popen([sys.executable, "-m", __name__, *wanted]) as compiler:
        try:
            yield
        except BaseException:
            compiler.kill()
            raise
    _waiting[:] = {*_waiting} - {*wanted}


if __name__ == "__main__":
    steps = {
        "active-set": lambda: estimate_activity(np.ones((2, 2)), np.eye(2)),
        "one-pass": lambda: estimate_activity(np.ones((2, 2)), np.eye(2), solver="one-pass"),
        "mlsa": lambda: mlsa_filter(np.zeros(80), np.zeros((1, 25)), Analysis()),
        "dtw": lambda: align(np.eye(2), np.eye(2)),
    }
    for name in sys.argv[1:] or steps:
        steps[name]()
