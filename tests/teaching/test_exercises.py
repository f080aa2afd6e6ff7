import ast
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from tests.teaching.mutation import mutants
from vclab.teaching.exercises import check, solution
from vclab.teaching.exercises.checking import DISCUSSIONS, EXERCISES, TRIALS

MISTAKES = [(name, hint) for name, task in EXERCISES.items() for hint in task.mistakes]
# Changes to a solution that leave it right.
STILL_RIGHT = {
    "return [samples[start:start + length] for start in starts]",
    "return test[:, development.sum(axis=0).argmin()].mean()",
    "return ((shifted - means) ** 2 / variances).mean(axis=1).argmin()",
    "both = (converted > 0) & (target > 1)",
    "both = (converted > 1) & (target > 0)",
}


def named(name, function):
    def answer(*arguments):
        return function(*arguments)

    answer.__name__ = name
    return answer


def shown(name):
    return solution(name).data.strip("`").removeprefix("python")


def pasted(name, code):
    namespace = {}
    exec(code, namespace)
    return namespace[name]


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_as_shown_passes_its_check_in_an_empty_notebook(name):
    assert check(pasted(name, shown(name))).passed


def test_a_solution_can_be_asked_for_by_the_students_function():
    assert solution(named("transpose", np.add)).data == solution("transpose").data


@pytest.mark.parametrize("name", EXERCISES)
def test_no_slip_in_the_solution_passes(name):
    slips = set(mutants(shown(name)))
    passing = [code for code in slips if check(pasted(name, code)).passed]
    original = set(ast.unparse(ast.parse(shown(name))).splitlines())
    lines = {line.strip() for code in passing for line in set(code.splitlines()) - original}
    assert slips
    assert lines <= STILL_RIGHT


@pytest.mark.parametrize("name", EXERCISES)
def test_the_inputs_change_size(name):
    task = EXERCISES[name]
    trials = [task.trial(seed) for seed in range(TRIALS)]
    assert len({tuple(map(np.shape, [*trial, task.reference(*trial)])) for trial in trials}) > 4


def no_border(distances):
    total = np.zeros_like(distances)
    for i, j in np.ndindex(distances.shape):
        total[i, j] = distances[i, j] + min(total[i - 1, j], total[i, j - 1], total[i - 1, j - 1])
    return total[-1, -1]


@pytest.mark.parametrize(
    ("name", "answer", "right"),
    [
        ("cheapest_path_cost", no_border, False),
        ("cheapest_path_cost", lambda d: d.min(axis=0).sum(), False),
        (
            "cut_frames",
            lambda x, n, hop: [x[i : i + n] for i in range(0, len(x) - hop, hop)],
            False,
        ),
        ("cut_frames", lambda x, n, hop: sliding_window_view(x, n)[::hop], True),
        ("divergence", lambda x, model: scipy.special.kl_div(x, model).sum(), True),
        ("paired_t", lambda a, b: scipy.stats.ttest_rel(b, a).statistic, True),
        ("standard_error", lambda scores: scipy.stats.sem(scores.mean(axis=1)), True),
        ("mix_in_log", lambda w, x: scipy.stats.gmean(x, weights=w[:, None]), True),
        ("as_exemplars", lambda x: x / (x.sum(axis=1)[:, None] + 1e-9), True),
    ],
)
def test_answers_written_another_way(name, answer, right):
    assert check(named(name, answer)).passed == right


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
        (lambda x: x.sum(axis=1), "Your result has shape"),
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


def test_an_ellipsis_in_an_index_is_no_blank():
    def mean_distortion(first, second):
        return first[..., 1:] - second

    assert "ValueError: operands" in check(mean_distortion).text


def test_a_wrong_number_is_blamed_on_a_constant_only_if_the_factor_never_changes():
    assert "constants" not in check(named("divergence", lambda x, m: abs(x - m).sum())).text
    doubled = named("divergence", lambda x, m: 2 * scipy.special.kl_div(x, m).sum())
    assert "2 times" in check(doubled).text


def test_the_lessons_set_exactly_these_exercises():
    paths = (Path(__file__).parents[2] / "notebooks").glob("*.ipynb")
    text = "\n".join(cell.source for path in paths for cell in nbformat.read(path, 4).cells)
    assert set(re.findall(r"^check\((\w+)\)", text, re.MULTILINE)) == EXERCISES.keys()
    assert set(re.findall(r'Open question: "(.*?)"', text)) == DISCUSSIONS.keys()
