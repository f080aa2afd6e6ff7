"""Comparing a student's function with the reference, and guessing what went wrong."""

import ast
import copy
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from IPython.display import Markdown

from vclab.support.errors import VclabError
from vclab.support.types import Array
from vclab.teaching.panels import source_of

TRIALS = 30
SIZES = range(2, 10)
type Answer = Callable[..., Any]
type Trial = tuple[Any, ...]


@dataclass(frozen=True)
class Exercise:
    reference: Answer
    inputs: Callable[..., Trial]
    mistakes: dict[str, Answer]  # a hint → an answer that makes that mistake

    def trial(self, seed: int) -> Trial:
        random = np.random.default_rng(seed)
        wanted = len(inspect.signature(self.inputs).parameters) - 1
        # No two sizes are equal, so that one axis cannot pass for another.
        return self.inputs(random, *random.choice(SIZES, wanted, replace=False).tolist())


EXERCISES: dict[str, Exercise] = {}
DISCUSSIONS: dict[str, str] = {}  # for the open questions


@dataclass(frozen=True, repr=False)
class Feedback:
    text: str
    passed: bool = False

    def __repr__(self) -> str:
        return textwrap.fill(self.text, 100)


def exercise(
    inputs: Callable[..., Trial], mistakes: dict[str, Answer]
) -> Callable[[Answer], Answer]:
    """Register a reference answer under its own name. It may use numpy, and nothing else.

    `inputs` makes one trial's arguments. It gets a random generator and, for each further
    parameter that it has, a size that changes from trial to trial: `lambda r, frames, bins: …`.
    """

    def register(reference: Answer) -> Answer:
        EXERCISES[reference.__name__] = Exercise(reference, inputs, mistakes)
        return reference

    return register


@np.errstate(all="ignore")
def check(answer: Answer) -> Feedback:
    """Try a student's function, which must keep the name that the lesson gave it."""
    name = getattr(answer, "__name__", "")
    if name not in EXERCISES:
        return Feedback(f"There is no exercise called {name!r}. Keep the function's given name.")
    task = EXERCISES[name]
    trials = [task.trial(seed) for seed in range(TRIALS)]
    given = []
    for trial in trials:
        try:
            result = answer(*copy.deepcopy(trial))
            given.append(_numbers(result))
        except Exception as error:  # a wrong answer must never stop the notebook
            if isinstance(error, _Blank) or _has_blank(answer):
                return Feedback(
                    f"Not solved yet. Replace each ... in {name}, then run this cell again."
                )
            problem = f"{type(error).__name__}: {error}"
            return Feedback(f"Not yet. {problem}{_described(task, trial)}")

    def results(function: Answer) -> list[Array]:
        return [_numbers(function(*trial)) for trial in trials]

    wanted = results(task.reference)
    if all(map(_same, given, wanted, strict=True)):
        return Feedback(f"Right, on all {TRIALS} test inputs.", passed=True)
    for hint, mistake in task.mistakes.items():
        if all(map(_same, given, results(mistake), strict=True)):
            return Feedback(f"Not yet. {hint}")
    return Feedback(f"Not yet. {_general_hint(task, trials, given, wanted)}")


def solution(name: str | Answer) -> Markdown:
    """The answer to an open question, or to an exercise, given as its name or your function."""
    title = getattr(name, "__name__", str(name))
    if title in DISCUSSIONS:
        return Markdown(DISCUSSIONS[title])
    if title not in EXERCISES:
        raise VclabError(f"There is no exercise called {title!r}.")
    reference = EXERCISES[title].reference
    # It must run when pasted into a lesson, which knows no `Array` and may not know `np`.
    body = re.split(r"\) -> .*:\n", source_of(reference), maxsplit=1)[1]
    imports = "import numpy as np\n\n\n" if "np." in body else ""
    parameters = ", ".join(inspect.signature(reference).parameters)
    return Markdown(f"```python\n{imports}def {title}({parameters}):\n{body}\n```")


class _Blank(Exception):
    """The function returns the lesson's `...`."""


def _numbers(result: Any) -> Array:
    if result is ...:
        raise _Blank
    if result is None:
        raise TypeError("the function returns nothing. Is a `return` missing?")
    return np.array(result, dtype=float)


def _has_blank(answer: Answer) -> bool:
    """Whether a `...` is left in the function, other than in an index such as `[..., 1:]`."""
    try:
        nodes = list(ast.walk(ast.parse(source_of(answer))))
    except OSError, TypeError, SyntaxError:  # it was not typed into a cell or a file
        return False
    indices = [node.slice for node in nodes if isinstance(node, ast.Subscript)]
    in_an_index = {*ast.walk(index) for index in indices}
    return any(getattr(node, "value", None) is ... for node in set(nodes) - in_an_index)


def _same(given: Array, wanted: Array) -> bool:
    return given.shape == wanted.shape and np.allclose(given, wanted, rtol=1e-4, atol=1e-7)


def _described(task: Exercise, trial: Trial) -> str:
    def one(name: str, value: Any) -> str:
        if isinstance(value, np.ndarray):
            return f"{name} of shape {value.shape}"
        return f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"

    names = inspect.signature(task.reference).parameters
    return f" (Tried with {', '.join(map(one, names, trial, strict=False))}.)"


def _general_hint(
    task: Exercise, trials: list[Trial], given: list[Array], wanted: list[Array]
) -> str:
    """A fault that every trial shows, or else what is wrong with the first bad one."""
    if all(_same(mine.T, right) for mine, right in zip(given, wanted, strict=True)):
        return "Your result is transposed. In vclab, time runs along the first axis."
    largest = int(np.argmax([abs(right.sum()) for right in wanted]))
    factor = given[largest].sum() / wanted[largest].sum()
    scaled = (factor * right for right in wanted)
    if np.isfinite(factor) and all(map(_same, given, scaled, strict=True)):
        return f"Every value is {factor:.4g} times what it should be. Check your constants."

    wrong = [index for index, same in enumerate(map(_same, given, wanted, strict=True)) if not same]
    mine, right = given[wrong[0]], wanted[wrong[0]]
    if mine.shape != right.shape:
        fault = f"Your result has shape {mine.shape}, where {right.shape} is wanted."
    elif not np.isfinite(mine).all():
        fault = "Your result holds NaN or infinity. Look for a zero in a division or a logarithm."
    elif right.ndim == 0:
        fault = f"You return {mine:.5g}, where {right:.5g} is wanted. Work a small case on paper."
    else:
        fault = "The shape is right, but some values are not. Work a small case on paper."
    count = f"Wrong on {len(wrong)} of {TRIALS} test inputs. " if len(wrong) < TRIALS else ""
    return count + fault + _described(task, trials[wrong[0]])
