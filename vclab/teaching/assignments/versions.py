"""From an assignment's one source, in Otter's format, to the student's and the instructor's."""

import contextlib
import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
lazy from otter.assign import main as assign

from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.files import atomic_write, refuse_existing

SOURCES = Path(__file__).with_name("sources")


@dataclass(frozen=True)
class Versions:
    student: nbformat.NotebookNode
    solution: nbformat.NotebookNode
    tests: dict[str, str]  # a step's name → its hidden tests, as an Otter test file


def find_source(assignment: str) -> Path:
    """A shipped assignment by its number, or the source notebook of a variant."""
    shipped = {path.name.partition("_")[0]: path for path in sorted(SOURCES.glob("*.ipynb"))}
    if not (source := shipped.get(assignment, Path(assignment))).is_file():
        choices = ", ".join(shipped)
        raise VclabError(f"There is no assignment {assignment!r}. Give {choices} or a source file.")
    return source


def versions_of(source: Path) -> Versions:
    require_extra("grading", "Setting or marking an assignment")
    with TemporaryDirectory() as scratch, contextlib.redirect_stderr(io.StringIO()):
        folder = Path(scratch).resolve()
        try:
            assign(shutil.copy(source, folder / "source.ipynb"), folder / "made", no_run_tests=True)
        except Exception as error:  # Otter has no error type of its own
            reason = " ".join(str(error).split())
            raise VclabError(f"{source}: Otter cannot read this source ({reason}).") from error
        files = sorted(folder.glob("made/autograder/tests/*.py"))
        if not files:
            raise VclabError(f"{source}: has no hidden tests. Give the source, not a version.")
        student, solution = (
            _plain(nbformat.read(folder / "made" / name / "source.ipynb", 4))
            for name in ("student", "autograder")
        )
        tests = {file.stem: file.read_text("utf-8") for file in files}
    in_order = re.findall(
        r"# BEGIN QUESTION\\n.*?name: (\w+)", source.read_text("utf-8"), re.DOTALL
    )
    return Versions(student, solution, {name: tests[name] for name in in_order if name in tests})


def write_versions(assignment: str, folder: Path, overwrite: bool = False) -> list[Path]:
    """Write `student/NAME` and `solution/NAME`, and for a shipped assignment, `source/NAME`."""
    source = find_source(assignment)
    versions = versions_of(source)
    notebooks = {"student": versions.student, "solution": versions.solution}
    if source.parent == SOURCES:
        notebooks["source"] = nbformat.read(source, 4)
    paths = {folder / kind / source.name: notebook for kind, notebook in notebooks.items()}
    for path in () if overwrite else paths:
        refuse_existing(path)
    for path, notebook in paths.items():
        with atomic_write(path, overwrite=overwrite) as scratch:
            nbformat.write(notebook, scratch)
    return [*paths]


def _plain(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Without outputs or Otter's metadata, and the same each time. Students need no Otter."""
    notebook.metadata.pop("otter", None)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        cell.source = re.sub(r"<!-- (BEGIN|END) QUESTION -->\s*", "", cell.source)
    return notebook
