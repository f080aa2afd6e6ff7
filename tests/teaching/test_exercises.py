import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

from vclab.teaching.exercises import check, solution, solutions
from vclab.teaching.exercises.checking import DISCUSSIONS, EXERCISES

MISTAKES = [(name, hint) for name, task in EXERCISES.items() for hint in task.mistakes]


def named(name, function):
    def answer(*arguments):
        return function(*arguments)

    answer.__name__ = name
    return answer


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_as_shown_passes_its_check(name):
    namespace = {"np": np, "Array": np.ndarray, "as_exemplars": solutions.as_exemplars}
    exec(solution(name).data.strip("`").removeprefix("python"), namespace)
    assert check(namespace[name]).passed


@pytest.mark.parametrize(("name", "hint"), MISTAKES)
def test_each_typical_mistake_fails_with_its_own_hint(name, hint):
    feedback = check(named(name, EXERCISES[name].mistakes[hint]))
    assert not feedback.passed
    assert hint in feedback.text


@pytest.mark.parametrize(
    ("answer", "hint"),
    [
        (lambda x: (x / x.sum(axis=1, keepdims=True)).T, "transposed"),
        (lambda x: 2 * x / x.sum(axis=1, keepdims=True), "2 times"),
        (lambda x: x.sum(axis=1), "shape (4,)"),
        (lambda x: x / 0, "NaN"),
        (lambda x: x / x.sum(axis=1), "ValueError"),
        (lambda x: None, "`return`"),
        (lambda x: "one", "ValueError"),
        (lambda x: x.__imul__(0), "0 times"),
    ],
)
def test_unforeseen_mistakes_get_a_hint_and_never_raise(answer, hint):
    feedback = check(named("as_exemplars", answer))
    assert not feedback.passed
    assert hint in feedback.text


def test_a_half_filled_blank_counts_as_unsolved():
    def as_exemplars(spectra):
        sums = ...
        return spectra / sums

    assert "Not solved yet" in check(as_exemplars).text


def test_the_lessons_set_exactly_these_exercises():
    paths = (Path(__file__).parents[2] / "notebooks").glob("*.ipynb")
    text = "\n".join(cell.source for path in paths for cell in nbformat.read(path, 4).cells)
    assert set(re.findall(r"^check\((\w+)\)", text, re.MULTILINE)) == EXERCISES.keys()
    assert set(re.findall(r'Open question: "(.*?)"', text)) == DISCUSSIONS.keys()
