"""Running a student's step: within a time limit, and with no library doing its work."""

import _thread
import gc
import signal
import sys
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from vclab.support.errors import VclabError

STEP_SECONDS = 5.0  # of processor time, so that a busy machine fails nobody
# Besides numpy and Python's own library: printing, drawing, and what `fit` and `convert` are given.
ALWAYS_LENT = ["IPython", "ipykernel", "matplotlib", "tqdm"]
ALWAYS_LENT += ["vclab.speech.features", "vclab.speech.recording", "vclab.speech.settings"]
ALWAYS_LENT += ["vclab.systems.training_speech"]

type Step = Callable[..., Any]


class NotYet(VclabError):
    """A step is not right. It stops "Run All" where the work goes on."""

    def _render_traceback_(self) -> list[str]:
        return [f"Not yet. {self}"]


def called(step: Step, inputs: tuple[Any, ...], use: Step | None) -> Any:
    return use(step, *inputs) if use else step(*inputs)


def guarded(step: Step, inputs: tuple[Any, ...], use: Step | None, lent: Collection[str]) -> Any:
    with _time_limit(step.__name__), _own_work(step.__name__, lent):
        return called(step, inputs, use)


@contextmanager
def _time_limit(name: str) -> Iterator[None]:
    start, done, late = time.process_time(), threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            if time.process_time() - start > STEP_SECONDS:
                late.set()
                _thread.interrupt_main()
                return

    # A job started in the background ignores interrupts, and so would ignore ours.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except KeyboardInterrupt:
        if not late.is_set():
            raise
        raise NotYet(f"{name} does not finish. Look for a loop that never ends.") from None
    except SystemExit:
        raise NotYet(f"{name} tries to end Python.") from None
    finally:
        done.set()
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _own_work(name: str, lent: Collection[str]) -> Iterator[None]:
    """Watch the calls as they happen, so that it does not matter how a routine was imported."""
    faults = []

    def watch(frame: FrameType, event: str, _: Any) -> None:
        if event != "call" or not (library := _library(frame)):
            return
        routine, caller = frame.f_code.co_name, frame.f_back
        while caller and not _library(caller) and not _is_students(caller):
            caller = caller.f_back
        is_lent = library.startswith((*ALWAYS_LENT, "importlib", __name__)) or routine in lent
        if caller and _is_students(caller) and not is_lent:
            faults.append(f"{name} calls {routine} of {library}. Write it with numpy alone.")
            raise NotYet(faults[0])

    previous, was_collecting = sys.getprofile(), gc.isenabled()
    gc.disable()  # another library's finaliser would seem to be called by the student
    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(previous)
        if was_collecting:
            gc.enable()
        if faults:  # even if the step has caught it
            raise NotYet(faults[0]) from None


def _is_students(frame: FrameType) -> bool:
    """`called` counts too, since a step may be another name for a library's routine."""
    return frame.f_globals.get("__name__") == "__main__" or frame.f_code is called.__code__


def _library(frame: FrameType) -> str:
    """The frame's module, or "" if that is the notebook, numpy or Python's own library."""
    module = frame.f_globals.get("__name__") or ""
    package = module.partition(".")[0]
    if "importlib" in package:  # what runs during an import was not called by the student
        return "importlib"
    is_free = package in ("__main__", "numpy") or package in sys.stdlib_module_names
    return "" if is_free or package not in sys.modules else module
