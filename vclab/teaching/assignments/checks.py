"""Trying one step of an assignment: against a number in the notebook, or against the solution."""

import copy
import dis
import inspect
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np

from vclab.support.types import Array
from vclab.teaching.assignments import toys
from vclab.teaching.assignments.guards import NotYet, Step, called, guarded

TRIALS = 6
SIZES = range(2, 10)
NO_WORK = {"RESUME", "NOP", "LOAD_COMMON_CONSTANT", "RETURN_VALUE"}


def expect(
    step: Step, *inputs: Any, gives: Any, use: Step | None = None, lent: Collection[str] = ()
) -> None:
    """Check that `step(*inputs)`, or `use(step, *inputs)`, gives these numbers to three decimals.

    `lent` names the functions of vclab that the step may call.
    """
    result = _tried(step, inputs, use, lent)
    if difference := _difference(result, gives, 1e-3):
        raise NotYet(f"{step.__name__} {difference}")
    print(f"Right: {step.__name__}.")


@dataclass(frozen=True)
class Examiner:
    """What the hidden tests know as `agrees`. Both dictionaries hold a notebook's definitions."""

    student: dict[str, Any]
    solution: dict[str, Any]
    seed: int

    def __call__(
        self,
        name: str,
        inputs: Callable[..., tuple[Any, ...]],
        use: Step | None = None,
        lent: Collection[str] = (),
    ) -> None:
        """Raise unless the student's step gives what the solution's gives.

        `inputs` gets a random generator and, for each further parameter, a size from 2 to 9. No
        two sizes are equal, so that one axis cannot pass for another.
        """
        if not callable(self.student.get(name)):
            raise NotYet(f"{name} is not defined.")
        random = np.random.default_rng([self.seed, zlib.crc32(name.encode())])
        count = len(inspect.signature(inputs).parameters) - 1
        trials = [
            inputs(random, *random.choice(SIZES, count, replace=False).tolist())
            for _ in range(TRIALS)
        ]
        wanted = [called(self.solution[name], copy.deepcopy(one), use) for one in trials]

        def examine() -> None:
            for trial, right in zip(trials, wanted, strict=True):
                result = _tried(self.student[name], trial, use, lent)
                if difference := _difference(result, right, 1e-4):
                    raise NotYet(f"{name} {difference.splitlines()[0]}")

        # A mistake costs points once: a step passes on the solution's earlier steps, or on its own.
        names = [*self.solution]
        earlier = {one: self.solution[one] for one in names[: names.index(name)]}
        try:
            with patch.dict(self.student, {k: v for k, v in earlier.items() if callable(v)}):
                return examine()
        except Exception:
            with suppress(Exception):
                return examine()
            raise


def prepare_tests(student: dict[str, Any], definitions: list[str], seed: int) -> None:
    """Give a submission's namespace the names that hidden tests use: `agrees`, `np` and `toys`."""
    solution: dict[str, Any] = {"__name__": "solution"}
    for statement in definitions:
        with suppress(NameError):  # it needs a result of the cells that marking leaves out
            exec(statement, solution)
    student.update(agrees=Examiner(student, solution, seed), np=np, toys=toys)


def _tried(step: Step, inputs: tuple[Any, ...], use: Step | None, lent: Collection[str]) -> Any:
    if _is_blank(step):
        raise NotYet(f"{step.__name__} still has a `...` to replace.")
    copies = copy.deepcopy(inputs)
    result = guarded(step, copies, use, lent)
    for before, after in zip(inputs, copies, strict=True):
        if isinstance(before, np.ndarray) and not np.allclose(before, after, 1e-9, 1e-12):
            raise NotYet(f"{step.__name__} changes an array that it was given. Work on a copy.")
    return result


def _is_blank(step: Step) -> bool:
    """Whether the step, or a method of it, is a `...` and nothing else."""
    parts = [getattr(step, name) for name in vars(step)] if isinstance(step, type) else [step]
    codes = [part.__code__ for part in parts if hasattr(part, "__code__")]
    return any(
        all(one.opname in NO_WORK and not one.argval for one in dis.get_instructions(code))
        for code in codes
    )


def _difference(result: Any, wanted: Any, tolerance: float) -> str:
    """How a result differs from the wanted one, or "". Several arrays are compared in turn."""
    if result is None:
        return "returns nothing. Is a `return` missing?"
    if isinstance(wanted, tuple) or (isinstance(wanted, list) and hasattr(wanted[0], "shape")):
        if not isinstance(result, tuple | list) or len(result) != len(wanted):
            return f"should return {len(wanted)} things."
        for number, pair in enumerate(zip(result, wanted, strict=True), start=1):
            if difference := _difference(*pair, tolerance):
                return f"(result {number}) {difference}"
        return ""
    try:
        mine, right = np.asarray(result) + 0.0, np.asarray(wanted) + 0.0
    except TypeError, ValueError:
        return "returns something that is not an array of numbers."
    if mine.shape != right.shape:
        return f"gives shape {mine.shape}, where {right.shape} is wanted."
    if np.allclose(mine, right, rtol=tolerance, atol=tolerance, equal_nan=True):
        return ""
    fault = "other values" if np.isfinite(mine).all() else "NaN or infinity"
    return f"gives {fault}.\nYours:\n{_shown(mine)}\nWanted:\n{_shown(right)}"


def _shown(values: Array) -> str:
    return np.array2string(np.asarray(values), precision=3, suppress_small=True)
