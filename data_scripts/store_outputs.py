"""Run notebooks and store their outputs, without what differs from machine to machine."""

import os
import sys
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def run(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    options: dict[str, Any] = {
        "record_timing": False,
        "store_widget_state": False,
        "coalesce_streams": True,
    }
    NotebookClient(
        notebook, timeout=600, resources={"metadata": {"path": path.parent}}, **options
    ).execute()
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)  # without its kernel it shows only an error
    return notebook


if __name__ == "__main__":
    if os.environ.get("VCLAB_CORPUS") != "bundled":
        sys.exit("Real voices and faces must not be stored. Set VCLAB_CORPUS=bundled.")
    for name in sys.argv[1:]:
        start = time.perf_counter()
        nbformat.write(run(Path(name)), name)
        print(
            f"{name}: {time.perf_counter() - start:.0f} s, {Path(name).stat().st_size / 1e6:.2f} MB"
        )
