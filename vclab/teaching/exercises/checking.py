"""Comparing a student's function with the reference, and guessing what went wrong."""

import copy
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from IPython.display import Markdown

from vclab.support.errors import VclabError
from vclab.support.types import Array
from vclab.teaching.panels import show_source

TRIALS = 4
Answer = Callable[..., Any]
Inputs = Callable[[np.random.Generator], tuple[Any, ...]]


@dataclass(frozen=True)
class Exercise:
    reference: Answer
    inputs: Inputs
    mistakes: dict[str, Answer]  # a hint → an answer that makes that mistake


EXERCISES: dict[str, Exercise] = {}
DISCUSSIONS: dict[str, str] = {}  # for the open questions


@dataclass(frozen=True, repr=False)
class Feedback:
    text: str
    passed: bool = False

    def __repr__(self) -> str:
        return textwrap.fill(self.text, 100)


def exercise(inputs: Inputs, mistakes: dict[str, Answer]) -> Callable[[Answer], Answer]:
    """Register a reference answer under its own name."""

    def register(reference: Answer) -> Answer:
        EXERCISES[reference.__name__] = Exercise(reference, inputs, mistakes)
        return reference

    return register


def check(answer: Answer) -> Feedback:
    """Try a student's function, which must keep the name that the lesson gave it."""
    name = getattr(answer, "__name__", "")
    if name not in EXERCISES:
        return Feedback(f"There is no exercise called {name!r}. Keep the function's given name.")
    task = EXERCISES[name]
    unsolved = Feedback(f"Not solved yet. Replace each ... in {name}, then run this cell again.")
    trials = [task.inputs(np.random.default_rng(seed)) for seed in range(TRIALS)]
    try:
        with np.errstate(all="ignore"):
            given = [answer(*copy.deepcopy(inputs)) for inputs in trials]
        if given[0] is ...:
            return unsolved
        if given[0] is None:
            return Feedback("Not yet: the function returns nothing. Is a `return` missing?")
        results = [np.asarray(one, dtype=float) for one in given]
    except Exception as error:  # a wrong answer must never stop the notebook
        if ... in answer.__code__.co_consts:
            return unsolved
        return Feedback(f"Not yet: {type(error).__name__}: {error}")

    def behaves_like(function: Answer) -> bool:
        return all(
            _same(one, function(*inputs)) for one, inputs in zip(results, trials, strict=True)
        )

    if behaves_like(task.reference):
        return Feedback(f"Right, on all {TRIALS} test inputs.", passed=True)
    hints = (hint for hint, mistake in task.mistakes.items() if behaves_like(mistake))
    return Feedback(
        "Not yet. " + next(hints, _general_hint(results[0], np.asarray(task.reference(*trials[0]))))
    )


def solution(name: str) -> Markdown:
    """The answer to an exercise or an open question. Try it yourself first."""
    if name in DISCUSSIONS:
        return Markdown(DISCUSSIONS[name])
    if name not in EXERCISES:
        raise VclabError(f"There is no exercise called {name!r}.")
    return show_source(EXERCISES[name].reference)


def _same(given: Array, wanted: Any) -> bool:
    return given.shape == np.shape(wanted) and np.allclose(given, wanted, rtol=1e-4, atol=1e-7)


def _general_hint(given: Array, wanted: Array) -> str:
    if _same(given.T, wanted):
        return "Your result is transposed. In vclab, time runs along the first axis."
    if given.shape != wanted.shape:
        return f"Your result has shape {given.shape}, where {wanted.shape} is wanted."
    if not np.isfinite(given).all():
        return "Your result holds NaN or infinity. Look for a zero in a division or a logarithm."
    factor = given.sum() / (wanted.sum() or 1)
    if not np.isclose(factor, 1) and _same(given, factor * wanted):
        return f"Every value is {factor:.3g} times what it should be. Check your constants."
    return "The shape is right, but some values are not. Work one small case through on paper."
