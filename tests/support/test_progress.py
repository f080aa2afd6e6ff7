import nbformat
from nbclient import NotebookClient

CELL = """
import time
from vclab.support.parallel import progress
for _ in progress(range(3), "Waiting", 3):
    time.sleep(0.6)
"""


def test_a_finished_bar_leaves_no_widget_and_no_pink_box_in_a_notebook(monkeypatch):
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(CELL)])
    outputs = NotebookClient(notebook).execute().cells[0].outputs
    assert {output.get("name") for output in outputs} == {"stdout"}
    text = "".join(output.text for output in outputs)
    assert "Waiting" in text
    assert not text.rstrip("\r").rpartition("\r")[2].strip()
