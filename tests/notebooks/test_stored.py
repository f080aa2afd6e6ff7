import re
from pathlib import Path

import nbformat
import pytest

from data_scripts.store_outputs import run
from tests.notebooks.outputs import SILENCE_DB, contents, differences, ink, levels_db

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


@each_notebook
def test_stored_outputs_are_small_synthetic_and_described(path):
    assert path.stat().st_size < 1.5e6
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    assert all(cell.execution_count for cell in code)
    assert not [one for one in outputs if one.output_type == "error" or one.get("name") == "stderr"]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "real recordings" not in printed
    if "audio/mpeg" in path.read_text("utf-8"):
        assert "Data: synthetic" in printed
    for output in outputs:
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]


@each_notebook
def test_no_stored_figure_is_blank_and_no_player_silent(path):
    for cell in nbformat.read(path, 4).cells:
        for kind, content in contents(cell):
            assert kind != "image" or ink(content).std() > 1, cell.source
            assert kind != "audio" or levels_db(content).max() > SILENCE_DB + 10, cell.source


@each_notebook
def test_the_lesson_gives_its_stored_outputs(path, monkeypatch):
    monkeypatch.setenv("VCLAB_CORPUS", "bundled")
    monkeypatch.setenv("TQDM_DISABLE", "1")
    cells = zip(nbformat.read(path, 4).cells, run(path).cells, strict=True)
    # Training magnifies a processor's rounding errors. Lesson 01 only analyses, so it guards that.
    strict = path.name.startswith("01")
    faults = [
        f"{old.source}\n--- {one}" for old, new in cells for one in differences(old, new, strict)
    ]
    if faults:
        pytest.fail("\n\n".join([*faults, "If this is meant, run `make notebooks`."]), False)


@each_notebook
def test_links_between_lessons_lead_somewhere(path):
    links = re.findall(r"\]\((\w+\.ipynb)\)", path.read_text("utf-8"))
    assert links
    assert set(links) <= {one.name for one in NOTEBOOKS}


@pytest.mark.real
@each_notebook
def test_the_lesson_runs_and_its_assertions_hold_on_real_recordings(path, monkeypatch):
    monkeypatch.setenv("VCLAB_CORPUS", "real")
    outputs = [output for cell in run(path).cells for output in cell.get("outputs", [])]
    assert "Data: synthetic" not in "".join(output.get("text", "") for output in outputs)
