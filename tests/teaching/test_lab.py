import json
import shutil
import sys
from pathlib import Path

import nbformat
import pytest

from vclab.teaching import lab
from vclab.teaching.lab import FIRST_LESSON, course_folder


def write(path, *sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


def run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info = {"name": "python", "version": "3.99"}
    notebook.cells[0].execution_count = 7
    notebook.cells[0].outputs = [nbformat.v4.new_output("stream", text="ran")]
    notebook.cells.append(nbformat.v4.new_code_cell())  # as Shift-Enter in the last cell does
    path.write_text(json.dumps(notebook))


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): nbformat.read(path, 4).cells[0].source
        for path in folder.rglob("*.ipynb")
    }


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Publish a version of one lesson, and start the course with it."""
    monkeypatch.setattr(lab, "SHIPPED", tmp_path / "shipped")

    def publish(text):
        write(lab.SHIPPED / "01_a.ipynb", text)
        return course_folder(tmp_path / "mine")

    return publish


def test_every_lesson_is_copied_and_a_deleted_one_comes_back(tmp_path):
    notebooks = sorted(course_folder(tmp_path).glob("*.ipynb"))
    assert len(notebooks) >= 14
    (tmp_path / FIRST_LESSON).write_text("my notes")
    notebooks[-1].unlink()
    assert sorted(course_folder(tmp_path).glob("*.ipynb")) == notebooks
    assert (tmp_path / FIRST_LESSON).read_text() == "my notes"


def test_a_lesson_that_was_only_run_is_refreshed_once_it_is_outdated(release):
    run_and_save(copy := release("one") / "01_a.ipynb")
    with_outputs = copy.read_bytes()
    release("one")
    assert copy.read_bytes() == with_outputs
    assert contents(release("two")) == {"01_a.ipynb": "two"}


def test_an_edited_lesson_gets_the_new_one_beside_it_once(release, caplog):
    write(release("one") / "01_a.ipynb", "my work")
    assert contents(release("one")) == {"01_a.ipynb": "my work"}
    for version in ("two", "two", "three"):
        assert contents(release(version)) == {"01_a.ipynb": "my work", "01_a-new.ipynb": version}
    assert caplog.text.count("beside it: 01_a-new.ipynb") == 2
    write(release("three") / "01_a-new.ipynb", "more work")
    expected = {"01_a.ipynb": "my work", "01_a-new.ipynb": "more work"}
    assert contents(release("three")) == expected
    folder = release("four")
    assert contents(folder) == expected | {"01_a-new2.ipynb": "four"}
    (folder / "01_a-new2.ipynb").unlink()
    assert contents(release("four")) == expected


def test_a_copy_from_the_first_release_is_known_without_a_record(release, tmp_path, monkeypatch):
    assert len(json.loads(lab.FIRST_RELEASE.read_text())) == 14
    write(copy := tmp_path / "mine/01_a.ipynb", "first")
    monkeypatch.setattr(lab, "FIRST_RELEASE", tmp_path / "first.json")
    lab.FIRST_RELEASE.write_text(json.dumps({copy.name: [lab.fingerprint(copy)]}))
    run_and_save(copy)
    assert contents(release("two")) == {"01_a.ipynb": "two"}


def test_students_get_the_assignments_and_nothing_else(release):
    for name in ("assignments/a1.ipynb", "assignments/source/a1.ipynb", "Untitled.ipynb"):
        write(lab.SHIPPED / name, name)
    assert set(contents(release("one"))) == {"01_a.ipynb", "assignments/a1.ipynb"}


def test_jupyter_gets_this_environments_commands_first(tmp_path, monkeypatch):
    seen = tmp_path / "seen"
    (tmp_path / "jupyterlab.py").write_text(
        f"import shutil; open({str(seen)!r}, 'w').write(shutil.which('vclab'))"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(shutil.which("ls") or "ls").parent))
    assert lab.open_lab(tmp_path / "course") == 0
    assert Path(seen.read_text()).is_relative_to(sys.prefix)
