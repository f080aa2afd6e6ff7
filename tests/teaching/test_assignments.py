"""The assignments' checks and hidden tests, run in this process and without Otter."""

import functools
import inspect
import re
import signal
from pathlib import Path

import nbformat
import numpy as np
import pytest

from data_scripts.store_outputs import run
from vclab.teaching.assignments import expect, guards
from vclab.teaching.assignments.checks import prepare_tests
from vclab.teaching.assignments.guards import NotYet
from vclab.teaching.assignments.submissions import Submission
from vclab.teaching.assignments.versions import find_source

STUDENTS = Path(__file__).parents[2] / "notebooks" / "assignments"
each_assignment = pytest.mark.parametrize("number", "12345")

# The assignment, the step, a piece of its solution, and what a student might write instead.
MISTAKES = [
    ("1", "split_frames", "len(samples) // hop + 1", "(len(samples) - 1) // hop + 1"),
    ("1", "hann", "np.arange(length) / length", "np.arange(length) / (length - 1)"),
    ("1", "istft", "+= window ** 2", "+= window"),
    ("1", "mfcc", "np.maximum(power @ filters, 1e-10)", "power @ filters"),
    ("1", "mel_cepstrum", "cepstrum[:, 0] /= 2", "pass"),
    ("1", "yin_curves", "out=np.ones(", "out=np.zeros("),
    ("1", "pick_pitch", "shortest + below[0]", "shortest + curve[shortest:].argmin()"),
    ("1", "accumulate", "m + 1), np.inf)", "m + 1), 0.0)"),
    ("1", "backtrace", "[(i - 1, j - 1), (i - 1, j),", "[(i - 1, j), (i - 1, j - 1),"),
    ("1", "align", "second - frame, axis=1)", "second - frame, axis=1) ** 2"),
    ("1", "mcd", "align(first[:, 1:], second[:, 1:])", "align(first, second)"),
    ("1", "MyLinear", " + self.weights[-1]", ""),
    ("2", "kl_cost", " - frames + model", ""),
    ("2", "update", "dictionary.sum(axis=1) + prices + TINY", "1 + prices"),
    ("2", "factorise", "activity = update(frames, dictionary, activity, free)", "pass"),
    ("2", "merge_twins", "np.add.at(sums, places, twins)", "sums[places] += twins"),
    ("2", "lip_rows", "np.maximum(lips + offset, 0)", "lips + offset"),
    ("2", "margins", "t + guard + 1", "t + guard"),
    ("2", "explain", "[sparsity, 0]", "[sparsity, sparsity]"),
    ("2", "build_dictionaries", "np.sqrt(envelopes)", "envelopes"),
    ("2", "MyNmf", "lip_weight * self.lips", "self.lips"),
    ("3", "log_gaussian", "np.linalg.slogdet(covariance)[1]", "np.log(np.linalg.det(covariance))"),
    ("3", "e_step", "scores.max(axis=1, keepdims=True)", "scores.max()"),
    ("3", "e_step", "np.log(weights) + ", ""),
    ("3", "m_step", "scatter / counts[k]", "scatter / len(points)"),
    ("3", "predict", " - covariance[y, x] @ slope", ""),
    ("3", "mlpg", "delta.T @ (slope", "delta @ (slope"),
    ("3", "stretch", "np.sqrt(wanted / variance)", "wanted / variance"),
    ("3", "MyGmm", "in speech.targets", "in speech.sources"),
    ("4", "unit_scores", "np.logaddexp.reduce(", "np.max("),
    ("4", "pooled", " + (means[own] - mean) ** 2", ""),
    ("4", "select", "pooled(sd, unit)[1]", "sd[2][own]"),
    ("4", "select", "own[distances.argmin(axis=1)]", "distances.argmin(axis=1)"),
    ("4", "viterbi_tables", "+ transitions", "+ transitions.T"),
    ("4", "viterbi", "came_from[t, path[t]]", "best[t - 1].argmax()"),
    ("4", "MyMapping", "scale * scores", "scores"),
    ("5", "forward", "values if is_last else ", ""),
    ("5", "squared_error", "errors / len(errors))", "errors / errors.size)"),
    ("5", "backpropagate", "(below > 0)", "(below >= 0)"),
    ("5", "adam", " / (1 - 0.9 ** t)", ""),
    ("5", "train", "losses = []", "losses, t = [], 0"),
    ("5", "MyNetwork", " + self.y_mean", ""),
]


@functools.cache
def source_of(number):
    return nbformat.read(find_source(number), 4)


@functools.cache
def definitions_of(number):
    return Submission.of(source_of(number)).definitions


def defined(definitions):
    namespace = {"__name__": "__main__"}
    for statement in definitions:
        try:
            exec(statement, namespace)
        except NameError:
            continue
    return namespace


def mistaken(number, step, right, wrong):
    namespace = defined(definitions_of(number))
    (own,) = (one for one in definitions_of(number) if re.search(rf"(def|class) {step}\b", one))
    assert right in own
    exec(own.replace(right, wrong), namespace)
    return namespace


def hidden_failures(number, namespace, seed=0, step=""):
    """For each hidden test, or each that tries `step`, its error or None."""
    prepare_tests(namespace, definitions_of(number), seed)
    errors = []
    for statement in definitions_of(number):
        if statement.startswith("def test_") and f"agrees('{step}" + "'" * bool(step) in statement:
            (test,) = (one for one in defined([statement]).values() if inspect.isfunction(one))
            try:
                with np.errstate(all="ignore"):
                    test(*(namespace[name] for name in inspect.signature(test).parameters))
                errors.append(None)
            except Exception as error:
                errors.append(error)
    assert errors
    return errors


def run_checks(number, namespace, step=""):
    for cell in source_of(number).cells:
        if cell.cell_type == "code" and re.search(rf"expect\(\s*{step}\b", cell.source):
            with np.errstate(all="ignore"):
                exec(re.sub(r"(?m)^assert.*", "", cell.source), namespace)


@each_assignment
def test_the_solution_passes_every_check_and_hidden_test(number):
    run_checks(number, namespace := defined(definitions_of(number)))
    assert not any(hidden_failures(number, namespace))


@each_assignment
def test_the_students_version_passes_none_and_holds_no_answers(number):
    path = STUDENTS / find_source(number).name
    namespace = defined(Submission.read(path).definitions)
    assert all("still has a `...`" in str(error) for error in hidden_failures(number, namespace))
    assert not re.search("SOLUTION|HIDDEN|Rubric|otter", path.read_text("utf-8"))


@each_assignment
def test_the_points_add_up_and_each_question_has_a_rubric_of_ten(number):
    text = "\n".join(cell.source for cell in source_of(number).cells)
    assert sum(map(int, re.findall(r"(?m)^points: (\d+)", text))) == 100
    for rubric in (rubrics := re.findall(r"\*\*Rubric.*", text)):
        shares = re.findall(r"(\d)( for each case)?[:,] ", rubric)
        assert sum(int(points) * (2 if twice else 1) for points, twice in shares) == 10
    assert len(rubrics) == 3


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda one: one[1])
def test_a_typical_mistake_is_shown_to_the_student_and_costs_points(mistake):
    number, step = mistake[:2]
    namespace = mistaken(*mistake)
    with pytest.raises(NotYet, match=step):
        run_checks(number, namespace, step)
    assert any(hidden_failures(number, namespace, step=step))


def test_a_mistake_costs_points_only_in_its_own_step():
    namespace = mistaken("3", "m_step", " + floor * np.eye(len(mean))", "")
    assert [str(error).split()[0] for error in hidden_failures("3", namespace) if error] == [
        "m_step"
    ]


def test_a_step_may_lean_on_the_students_own_extras():
    namespace = defined(definitions_of("2"))
    namespace["plain"] = namespace["update"]
    exec("def update(*tables, times=1): return plain(*tables)", namespace)
    (solve,) = (one for one in definitions_of("2") if one.startswith("def solve("))
    exec(solve.replace("activity, prices)", "activity, prices, times=1)"), namespace)
    assert not any(hidden_failures("2", namespace, step="solve"))


def test_the_seed_chooses_the_hidden_inputs():
    def seen(seed):
        namespace = defined(["tables = []", "def unit_rows(table): return tables.append(table)"])
        hidden_failures("2", namespace, seed, "unit_rows")
        return namespace["tables"][0].tolist()

    assert seen(1) == seen(1) != seen(2)


@pytest.mark.parametrize(
    "code",
    [
        "from vclab.algorithms import unit_sum as unit_rows",
        "import vclab\ndef unit_rows(table): return vclab.algorithms.unit_sum(table)",
        "def unit_rows(table):\n"
        "    from sklearn.preprocessing import normalize\n"
        "    return normalize(table, 'l1')",
        "from vclab.algorithms import unit_sum\ndef unit_rows(table):\n"
        "    return np.apply_along_axis(lambda row: unit_sum(row[None])[0], 1, table)",
        "from vclab.algorithms import unit_sum\ndef unit_rows(table):\n"
        "    try: unit_sum(table)\n"
        "    except Exception: return unit_sum(table)",
    ],
)
def test_a_ready_routine_earns_nothing(code):
    import sklearn.preprocessing  # noqa: F401  (its import alone may outlast a step's time)

    namespace = defined(["import numpy as np", code])
    assert np.allclose(namespace["unit_rows"](np.ones((1, 2))) if "try" not in code else 0.5, 0.5)
    (error,) = hidden_failures("2", namespace, step="unit_rows")
    assert "numpy alone" in str(error)


def test_printing_and_pythons_own_library_are_allowed(capsys):
    code = "def step(x):\n    import collections, statistics\n    print(x)\n"
    code += "    return collections.namedtuple('Pair', 'a b')(statistics.mean(x), 0)"
    expect(defined([code])["step"], [1, 3], gives=(2, 0))
    assert capsys.readouterr().out == "[1, 3]\nRight: step.\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("x + 1", "returns nothing"),
        ("return x[:1]", r"shape \(1,\), where \(2,\)"),
        ("return x * float('nan')", "NaN"),
        ("return str(x)", "not an array of numbers"),
        ("x *= 2; return x", "changes an array"),
        ("raise SystemExit", "tries to end Python"),
        ("while True: pass", "does not finish"),
    ],
)
def test_a_check_says_what_is_wrong(body, message, monkeypatch):
    monkeypatch.setattr(guards, "STEP_SECONDS", 0.3)
    with pytest.raises(NotYet, match=message):
        expect(defined([f"def step(x):\n    {body}"])["step"], np.ones(2), gives=[2, 2])


def test_the_solutions_agree_with_independent_code():
    """Where the notebooks themselves have no such cross-check."""
    from librosa.sequence import dtw, viterbi
    from scipy.stats import multivariate_normal

    from vclab.algorithms import Mixture, Regression, kl_cost, update_activity
    from vclab.teaching.assignments import toys

    one, two, three, four = (defined(definitions_of(number)) for number in "1234")
    r = np.random.default_rng(0)
    totals, path = dtw(C=(costs := r.random((9, 7))))
    assert np.allclose(one["accumulate"](costs), totals)
    assert np.array_equal(one["backtrace"](totals), path[::-1].T)
    tables = r.random((4, 6)), r.random((3, 6)), r.random((4, 3)), r.random(3)
    assert np.allclose(two["update"](*tables), update_activity(*tables))
    assert np.isclose(two["kl_cost"](*tables), kl_cost(*tables).sum())
    mixture, points = toys.mixture(r, 3, 5), r.normal(size=(8, 5))
    gaussian = mixture[1][0], mixture[2][0]
    wanted = multivariate_normal(*gaussian).logpdf(points)
    assert np.allclose(three["log_gaussian"](points, *gaussian), wanted)
    wanted = Regression.from_joint(Mixture(*mixture), 2).predict(points[:, :2])[:2]
    assert np.allclose(three["predict"](points[:, :2], mixture), wanted, atol=1e-3)
    evidence, moves = r.random((30, 4)), r.dirichlet(np.ones(4), 4)
    assert np.array_equal(
        four["viterbi"](*map(np.log, (evidence, moves))), viterbi(evidence.T, moves)
    )


def test_marking_keeps_definitions_and_constants_and_runs_no_experiment():
    cells = [
        "%%time\nimport numpy as np\nDB = 10 / np.log(10)\nmodel = vclab.train('nmf')",
        "%matplotlib inline\ndef f(x):\n    return x\nwhile True: f(1)",
        "def g(:",
        "lazy import math\ntype Frames = np.ndarray",
    ]
    found = Submission.of({"cells": [{"cell_type": "code", "source": one} for one in cells]})
    assert found.definitions == [
        "import numpy as np",
        "DB = 10 / np.log(10)",
        "def f(x):\n    return x",
        "lazy import math",
        "type Frames = np.ndarray",
    ]
    assert found.broken_cells == 1


def test_links_in_the_assignments_lead_somewhere():
    for path in STUDENTS.glob("*.ipynb"):
        for link in re.findall(r"\]\(([\w./]+\.ipynb)\)", path.read_text("utf-8")):
            assert (STUDENTS / link).is_file()


@pytest.mark.parametrize(
    "corpus",
    [
        pytest.param("bundled", marks=pytest.mark.grading),
        pytest.param("real", marks=pytest.mark.real),
    ],
)
@each_assignment
def test_the_solution_runs_to_its_end_and_lands_beside_the_reference(number, corpus, monkeypatch):
    monkeypatch.setenv("VCLAB_CORPUS", corpus)
    monkeypatch.setenv(
        "LOKY_MAX_CPU_COUNT", "1"
    )  # starting workers would take longer than the work
    outputs = [one for cell in run(find_source(number)).cells for one in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    assert re.search(r"Right: yours is [+-]0\.(0\d|10) dB from reference", printed)
    assert ("Data: synthetic" in printed) == (corpus == "bundled")


@pytest.mark.grading
def test_the_projects_first_entry_beats_the_unconverted_speech(monkeypatch):
    monkeypatch.setenv("VCLAB_CORPUS", "bundled")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    *_, last = (one for one in run(STUDENTS / "6_term_project.ipynb").cells if "outputs" in one)
    scores = dict(re.findall(r"(\w+) +3 +([\d.]+)", last.outputs[-1].data["text/plain"]))
    assert float(scores["ours"]) < float(scores["unconverted"])


def test_an_endless_step_is_stopped_in_a_job_that_ignores_interrupts(monkeypatch):
    monkeypatch.setattr(guards, "STEP_SECONDS", 0.3)
    step = defined(["def step(x):\n    for _ in range(10**9): pass"])["step"]
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with pytest.raises(NotYet, match="does not finish"):
            expect(step, np.ones(2), gives=[2, 2])
    finally:
        signal.signal(signal.SIGINT, handler)
