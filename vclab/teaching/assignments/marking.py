"""Marking a folder of submissions. Otter runs each one, in a kernel of its own, and scores it."""

import contextlib
import csv
import html
import re
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from tqdm import tqdm
lazy from nbclient.exceptions import DeadKernelError
lazy from otter.execute import grade_notebook

from vclab.support.errors import VclabError
from vclab.support.files import atomic_write, refuse_existing, write_file
from vclab.teaching.assignments.submissions import Submission
from vclab.teaching.assignments.versions import Versions, find_source, versions_of

# faulthandler's timer is a thread of C, so it ends a kernel that is stuck in any way.
FIRST_CELL = """\
import faulthandler, os, threadpoolctl, numpy
faulthandler.dump_traceback_later({seconds}, exit=True, file=open(os.devnull, "w"))
threadpoolctl.threadpool_limits(1)
from vclab.teaching.assignments.checks import prepare_tests as _prepare_tests
"""
LAST_CELL = "_prepare_tests(globals(), {definitions!r}, {seed})"
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Written answers</title>
<style>body {{font: 15px/1.5 sans-serif; max-width: 52em; margin: 2em auto; padding: 0 1em}}
pre {{white-space: pre-wrap; font: inherit; border-left: 3px solid #ccc; padding-left: 1em}}</style>
<h1>Written answers</h1>{}</html>
"""


def mark_folder(
    assignment: str,
    folder: Path,
    output: Path,
    *,
    seed: int,
    seconds: float = 300,
    overwrite: bool = False,
) -> list[dict[str, Any]]:
    """Write the marks to `output`, a row a submission, and the written answers to a page beside it.

    This runs the students' code, with all the rights of whoever calls it.
    """
    source, page = find_source(assignment), answers_page(output)
    if output.suffix.lower() != ".csv":
        raise VclabError(f"{output}: the marks need a name that ends in .csv.")
    for path in () if overwrite else (output, page):
        refuse_existing(path)
    paths = [
        one for one in _handed_in(folder) if one.resolve() not in map(Path.resolve, (output, page))
    ]
    if not any(path.suffix.lower() == ".ipynb" for path in paths):
        raise VclabError(f"{folder}: holds no notebooks. If they came in a zip file, unpack it.")
    versions = versions_of(source)
    solution, blank = Submission.of(versions.solution), Submission.of(versions.student)
    rows, answers = [], {}
    for path in tqdm(paths, "Marking", leave=False):
        # With ./ in front, no spreadsheet takes a name for a formula, a number or a date.
        name = f"./{path.relative_to(folder).as_posix()}"
        try:
            submission = Submission.read(path)
            answers[name] = submission.answers
            points, notes = _marked(submission, solution, versions, seed, seconds)
        except VclabError as error:
            points, notes = {}, [f"Not marked. {error}"]
        rows.append(
            {"submission": name, "code_total": f"{sum(points.values()):g}" if points else ""}
            | {step: f"{points[step]:g}" if points else "" for step in versions.tests}
            | {f"question_{number}": "" for number in solution.answers}
            # A spreadsheet that splits at semicolons must find no new cell in an error's text.
            | {"seed": seed, "notes": re.sub(r"[;\s]+", " ", " ".join(notes))}
        )
    with (
        atomic_write(output, overwrite=overwrite) as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file,
    ):
        writer = csv.DictWriter(file, rows[0], quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)
    write_file(page, _written(solution, blank, answers), overwrite=overwrite)
    return rows


def summary(rows: list[dict[str, Any]], output: Path) -> str:
    left = [f"{row['submission']}: {row['notes']}" for row in rows if not row["code_total"]]
    done = f"Marked {len(rows) - len(left)} of {len(rows)}: {output}."
    return "\n".join([*left, f"{done} The written answers are in {answers_page(output)}."])


def answers_page(marks: Path) -> Path:
    return marks.with_name(f"{marks.stem}-answers.html")


def _handed_in(folder: Path) -> Iterator[Path]:
    """Every notebook, and whatever lies in `folder` and holds none, so that nobody is missed."""
    if not folder.is_dir():
        raise VclabError(f"{folder}: is not a folder.")

    def is_shown(path: Path) -> bool:
        return not any(
            part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts
        )

    for entry in filter(is_shown, sorted(folder.iterdir())):
        yield from sorted(filter(is_shown, entry.rglob("*.[iI][pP][yY][nN][bB]"))) or [entry]


def _marked(
    submission: Submission, solution: Submission, versions: Versions, seed: int, seconds: float
) -> tuple[dict[str, float], list[str]]:
    if not re.search(
        rf"(def|class) ({'|'.join(versions.tests)})\b", "\n".join(submission.definitions)
    ):
        raise VclabError("It has none of this assignment's steps.")
    cells = [
        FIRST_CELL.format(seconds=seconds),
        *submission.definitions,  # a cell each, so that one that fails stops no other
        LAST_CELL.format(definitions=solution.definitions, seed=seed),
    ]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    start = time.monotonic()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch, contextlib.chdir(scratch):
        nbformat.write(notebook, "submission.ipynb")
        files = [Path(scratch, f"{name}.py") for name in versions.tests]
        for file in files:
            file.write_text(versions.tests[file.stem], "utf-8")
        try:
            results = grade_notebook(
                "submission.ipynb", tests_glob=[*map(str, files)], test_dir=Path(scratch).as_posix()
            )
        except DeadKernelError:
            is_late = time.monotonic() - start >= seconds
            raise VclabError(
                f"It was stopped after {seconds:g} s." if is_late else "It crashed Python."
            ) from None
    if results.has_catastrophic_failure():
        raise VclabError("Its code kept the tests from finishing.")
    notes = [f"Cells that are not valid Python: {submission.broken_cells}."]
    notes *= submission.broken_cells > 0
    for step in versions.tests:
        failed = [one for one in results.get_result(step).test_case_results if not one.passed]
        for case in failed[:1]:
            reason = case.message.split("\n", 3)[-1].removeprefix("NotYet: ").removeprefix(step)
            notes.append(f"[{step}] {reason[:200]}")
    return {step: results.get_score(step) for step in versions.tests}, notes


def _written(solution: Submission, blank: Submission, answers: dict[str, dict[int, str]]) -> str:
    """Question by question: the rubric, then everyone's answer, less the words of the question."""
    parts = []
    for number, rubric in solution.answers.items():
        parts.append(f"<h2>Question {number}</h2><pre>{html.escape(rubric)}</pre>")
        asked = blank.answers[number].splitlines()
        for name, own in answers.items():
            lines = [one for one in own.get(number, "").splitlines() if not one or one not in asked]
            text = "\n".join(lines).strip() or "(no answer found)"
            parts.append(f"<h3>{html.escape(name)}</h3><pre>{html.escape(text)}</pre>")
    return PAGE.format("\n".join(parts))
