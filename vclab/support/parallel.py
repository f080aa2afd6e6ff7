"""Loops that use every core."""

import functools
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext

import joblib
import psutil
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from vclab.support.errors import VclabError
from vclab.support.notices import notify

OURS = "vclab"
CROWDED = f"{OURS}-on-every-core"  # such a thread starts no more: each would keep memory of its own

core_count = functools.cache(joblib.cpu_count)


def chunks(count: int, size: int = 4096) -> list[slice]:
    """Slices that cover `count` rows, to keep the memory for long inputs in bounds."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def progress[Item](items: Iterable[Item], label: str, total: int, done: int = 0) -> Iterable[Item]:
    """A progress bar that appears only if the wait is long. `TQDM_DISABLE=1` hides it."""
    hidden = bool(os.environ.get("TQDM_DISABLE"))
    # In a saved notebook, a widget would leave an error behind, and stderr a pink box.
    file = sys.stdout if "ipykernel" in sys.modules else None
    return tqdm(items, label, total, leave=False, file=file, delay=1, initial=done, disable=hidden)


def single_threaded_blas() -> AbstractContextManager[object]:
    """Each of our threads has a core already, so threads that BLAS starts only get in the way."""
    if threading.current_thread().name.startswith(OURS):
        # The limit holds already. And listing libraries while a sibling loads one would deadlock.
        return nullcontext()
    return _blas_libraries(len(sys.modules)).limit(limits=1, user_api="blas")


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> list[Result]:
    """Map in one thread per core, for work that releases the GIL. A label adds a progress bar."""
    if len(items) < 2 or threading.current_thread().name.startswith(CROWDED):
        return [function(item) for item in items]
    name = CROWDED if len(items) >= core_count() else OURS
    with single_threaded_blas(), ThreadPoolExecutor(core_count(), name) as pool:
        return _collect(pool.map(function, items), len(items), label)


def map_processes[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> list[Result]:
    """Map in one process per core, for work that holds the GIL. A label adds a progress bar."""
    with worker_processes():
        run = joblib.Parallel(n_jobs=core_count() if len(items) > 4 else 1, return_as="generator")
        return _collect(run(joblib.delayed(function)(item) for item in items), len(items), label)


def worker_processes() -> AbstractContextManager[object]:
    """Within this, joblib's workers end when their parent does, even if that is killed."""
    return joblib.parallel_config("loky", initializer=_end_with, initargs=(os.getpid(),))


def attempt_all[Item, Result](
    step: Callable[[Item], Result], items: Sequence[Item], label: str | None = None
) -> tuple[list[Result], list[VclabError]]:
    """`map_threads`, where a bad item stops no other. Returns the results and the failures."""

    def attempt(item: Item) -> Result | VclabError:
        try:
            return step(item)
        except VclabError as error:
            return error

    outcomes = map_threads(attempt, items, label)
    failures = [outcome for outcome in outcomes if isinstance(outcome, VclabError)]
    return [outcome for outcome in outcomes if not isinstance(outcome, VclabError)], failures


def keep_usable[Item, Result](
    step: Callable[[Item], Result], items: Sequence[Item], label: str
) -> list[Result]:
    """`map_threads`, naming and leaving out bad items. If most are bad, the first is raised."""
    results, failures = attempt_all(step, items, label)
    if len(failures) > len(results):
        raise failures[0]
    for failure in failures:
        notify(f"Left out {failure}")
    return results


def _end_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent and psutil.pid_exists(parent):  # Windows never changes ppid
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _collect[Result](results: Iterable[Result], total: int, label: str | None) -> list[Result]:
    return list(progress(results, label, total) if label else results)


@functools.lru_cache(maxsize=1)
def _blas_libraries(module_count: int) -> ThreadpoolController:
    # The search takes milliseconds, so it is repeated only when an import may have added one.
    return ThreadpoolController()
