"""Opening the course in JupyterLab."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from vclab.support.files import atomic_write

PACKAGE = Path(__file__).parents[1]
SHIPPED, IN_CHECKOUT = PACKAGE / "notebooks", PACKAGE.parent / "notebooks"
FIRST_LESSON = "00_start_here.ipynb"


def course_folder(folder: Path | None) -> Path:
    """A folder that holds every lesson. A notebook that is already there is never replaced."""
    originals = SHIPPED if SHIPPED.is_dir() else IN_CHECKOUT
    folder = folder or (Path("vclab-course") if originals == SHIPPED else IN_CHECKOUT)
    for notebook in originals.glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            with atomic_write(folder / notebook.name, overwrite=False) as scratch:
                shutil.copyfile(notebook, scratch)
    return folder


def open_lab(folder: Path | None, jupyter_options: Sequence[str] = ()) -> int:
    """Run JupyterLab until it is stopped, and return its exit code."""
    folder = course_folder(folder).absolute()
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}"]
    command += [f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}", *jupyter_options]
    with subprocess.Popen(command) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:
                continue  # Jupyter gets the same Ctrl-C, and asks before it shuts down
