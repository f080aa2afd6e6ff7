"""What the benchmarks share."""

import multiprocessing
import os
import platform
import time
from collections.abc import Callable


def timed[Result](function: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The median of the runs' seconds, and the last run's result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return sorted(seconds)[repeats // 2], result


def run_without_subnormals(main: Callable[[], None]) -> None:
    """Run `main` with the tiniest floats taken as zero. Needs the neural extra.

    scikit-learn makes many, and on Intel's processors they alone slow it severalfold.
    """
    import torch

    torch.set_flush_denormal(True)
    # The switch is per thread. After a fork, BLAS starts new threads, which inherit it.
    child = multiprocessing.get_context("fork").Process(target=main)
    child.start()
    child.join()
    raise SystemExit(child.exitcode)


def table_head(*columns: str) -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    table_row(*columns)
    print("|---" * len(columns) + "|")


def table_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
