import csv
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from vclab import VclabError
from vclab.cli.marking import app
from vclab.teaching.assignments.marking import mark_folder
from vclab.teaching.assignments.versions import find_source, write_versions

STUDENTS = Path(__file__).parents[2] / "notebooks" / "assignments"
pytestmark = pytest.mark.grading


def read_marks(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["submission"]: row for row in csv.DictReader(file)}


def hand_in(path, notebook, *replacements, more=""):
    text = notebook.read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    content = json.loads(text)
    content["cells"].append({"cell_type": "code", "source": more})
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), "utf-8-sig")


@pytest.mark.parametrize("number", "12345")
def test_the_solution_gets_full_marks_and_the_blank_none(number, tmp_path):
    student, solution, source = write_versions(number, tmp_path / "set")
    shipped = (STUDENTS / student.name).read_text("utf-8")
    assert student.read_text("utf-8") == shipped, "See 'Changing an assignment' in the manual."
    source.unlink()
    source.parent.rmdir()
    rows = mark_folder(number, tmp_path / "set", tmp_path / "marks.csv", seed=int(number))
    assert [row["code_total"] for row in rows] == ["70", "0"]
    assert rows[0]["submission"] == f"./solution/{solution.name}"
    assert not rows[0]["notes"]


def test_mistakes_get_part_marks_and_no_submission_stops_the_rest(tmp_path):
    _, solution, _ = write_versions("3", tmp_path / "set")
    folder, marks = tmp_path / "class", tmp_path / "marks.csv"
    hand_in(folder / "1-2.ipynb", solution, more="import os\ndef mlpg(*_):\n    os._exit(1)")
    hand_in(
        folder / "=1+1" / "work.ipynb",
        solution,
        (" + floor * np.eye(len(mean))", ""),
        ("A point has 96 dimensions", "<b>My own</b> answer"),
        more="from vclab.algorithms import generate\n"
        "def mlpg(means, variances):\n    return generate(means, variances, 1)\n"
        "def global_variance(sentences):\n    while True: pass\n"
        "def stretch(*_):\n    raise ValueError('so;=1+1')\n"
        "while True: pass",
    )
    hand_in(folder / "=1+1" / ".ipynb_checkpoints" / "work-checkpoint.ipynb", solution)
    hand_in(folder / "other.ipynb", STUDENTS / find_source("5").name)
    (folder / "Zoë.pdf").write_bytes(b"%PDF-\xff")
    result = CliRunner().invoke(app, ["mark", "3", str(folder), "--seed", "7", "-o", str(marks)])
    assert "Marked 1 of 4" in result.output

    rows = read_marks(marks)
    partly = rows.pop("./=1+1/work.ipynb")
    steps = "m_step", "fit_mixture", "mlpg", "global_variance", "stretch", "MyGmm", "code_total"
    assert [partly[step] for step in steps] == ["4", "5", "0", "0", "0", "9", "49"]
    for note in ("calls generate of vclab", "does not finish", "ValueError: so =1+1"):
        assert note in partly["notes"]
    assert {name: (row["code_total"], row["notes"]) for name, row in rows.items()} == {
        "./1-2.ipynb": ("", "Not marked. It crashed Python."),
        "./Zoë.pdf": ("", "Not marked. This is not a readable notebook."),
        "./other.ipynb": ("", "Not marked. It has none of this assignment's steps."),
    }
    page = (tmp_path / "marks-answers.html").read_text("utf-8")
    assert "&lt;b&gt;My own&lt;/b&gt; answer" in page
    assert page.count("Count the free numbers") == 1
    with pytest.raises(VclabError, match="already exists"):  # it may hold marks given by hand
        mark_folder("3", folder, marks, seed=7)


def test_a_submission_that_waits_for_ever_is_stopped(tmp_path):
    waits = "import time\ndef mlpg(*_):\n    time.sleep(1e6)"
    hand_in(tmp_path / "class" / "a.ipynb", STUDENTS / find_source("3").name, more=waits)
    (row,) = mark_folder("3", tmp_path / "class", tmp_path / "marks.csv", seed=0, seconds=6)
    assert row["notes"] == "Not marked. It was stopped after 6 s."


def test_the_public_solution_loses_points_in_a_variant(tmp_path):
    _, public, source = write_versions("3", tmp_path / "set")
    source.write_text(
        source.read_text("utf-8").replace("variance), 1, 2)", "variance), 1, 1.5)"), "utf-8"
    )
    assert len(write_versions(str(source), tmp_path / "variant")) == 2
    (row,) = mark_folder(str(source), public.parent, tmp_path / "marks.csv", seed=0)
    assert (row["stretch"], row["code_total"]) == ("0", "65")


def test_a_wrong_source_or_folder_is_named(tmp_path):
    student = STUDENTS / find_source("1").name
    for assignment, folder, message in [
        ("9", STUDENTS, "no assignment '9'"),
        ("1", tmp_path / "missing", "is not a folder"),
        ("1", tmp_path, "holds no notebooks"),
        (str(student), STUDENTS, "has no hidden tests"),
        (__file__, STUDENTS, "Otter cannot read"),
    ]:
        with pytest.raises(VclabError, match=message):
            mark_folder(assignment, folder, tmp_path / "marks.csv", seed=0)
