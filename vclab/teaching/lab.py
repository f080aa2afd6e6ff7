"""Opening the course in JupyterLab, with lessons that are up to date and no work lost."""

import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path

from vclab.support.files import atomic_write, write_file
from vclab.support.notices import notify

PACKAGE = Path(__file__).parents[1]
SHIPPED, IN_CHECKOUT = PACKAGE / "notebooks", PACKAGE.parent / "notebooks"
FIRST_LESSON = "00_start_here.ipynb"
FOR_STUDENTS = ("[0-9][0-9]_*.ipynb", "assignments/*.ipynb")
RECORD = ".vclab-lessons.json"  # in the student's folder: the fingerprints of all that was copied
FIRST_RELEASE = Path(__file__).with_name("first_release.json")  # which kept no such record
NO_START_UP_FILES = {"bash": "--norc", "zsh": "--no-rcs", "fish": "--no-config"}


def course_folder(folder: Path | None) -> Path:
    """A folder that holds every lesson as it is now. An edited notebook is never replaced."""
    originals = SHIPPED if SHIPPED.is_dir() else IN_CHECKOUT
    folder = folder or (Path("vclab-course") if originals == SHIPPED else IN_CHECKOUT)
    if folder.resolve() == originals.resolve():
        return folder
    record = _read_record(folder / RECORD) or _read_record(FIRST_RELEASE)
    before = json.dumps(record)
    for original in sorted(*originals.glob(pattern) for pattern in FOR_STUDENTS):
        name = original.relative_to(originals).as_posix()
        copied = record.setdefault(name, [])
        _bring_up_to_date(folder / name, original, copied)
        if (current := fingerprint(original)) not in copied:
            copied.append(current)
    if json.dumps(record) != before:
        write_file(folder / RECORD, json.dumps(record), overwrite=True)
    return folder


def fingerprint(notebook: Path) -> str:
    """A hash of what is typed in the cells. Running and saving a notebook leave it as it is."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        typed = [(cell["cell_type"], text) for cell in cells if (text := "".join(cell["source"]))]
    except OSError, ValueError, LookupError, TypeError:
        return "unreadable"
    return hashlib.sha256(json.dumps(typed).encode()).hexdigest()[:16]


def open_lab(folder: Path | None, jupyter_options: Sequence[str] = ()) -> int:
    """Run JupyterLab until it is stopped, and return its exit code."""
    folder = course_folder(folder).absolute()
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}"]
    command.append(f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}")
    # This environment's commands come first, and a shell's start-up files would undo that.
    path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    shell = os.environ.get("SHELL") or shutil.which("bash") or ""
    if option := NO_START_UP_FILES.get(Path(shell).name):
        command.append(f"--ServerApp.terminado_settings={ {'shell_command': [shell, option]} }")
    with subprocess.Popen([*command, *jupyter_options], env=os.environ | {"PATH": path}) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:
                continue  # Jupyter gets the same Ctrl-C, and asks before it shuts down


def _bring_up_to_date(copy: Path, original: Path, copied: list[str]) -> None:
    """Write `original` to the first of `copy`, `copy-new`, `copy-new2`… that holds no work."""
    current = fingerprint(original)
    endings = itertools.chain(["", "-new"], (f"-new{number}" for number in itertools.count(2)))
    for place in (copy.with_stem(copy.stem + ending) for ending in endings):
        if not (is_there := os.path.lexists(place)):
            break
        if (found := fingerprint(place)) == current:
            return
        if found in copied:
            break
        if current in copied:  # edited, and this version has been handed over already
            return
    with atomic_write(place, overwrite=is_there) as scratch:
        shutil.copyfile(original, scratch)
    if place != copy:
        notify(f"{copy}: is outdated, and has your edits. The new one is beside it: {place.name}")
    elif is_there:
        notify(f"{copy}: had no edits, and is now up to date.")


def _read_record(path: Path) -> dict[str, list[str]]:
    try:
        return json.loads(path.read_bytes())
    except OSError, ValueError:
        return {}
