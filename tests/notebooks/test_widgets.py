import re
from pathlib import Path

import nbformat
import pytest

from book.grids import bold_phrases, named_by, numbers_in
from book.pages import widget_cells
from vclab import VclabError
from vclab.teaching.lessons import widget_makers
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import PLACEHOLDER, Explorer, extremes, slider

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("name", widget_makers())
def test_every_control_works_at_its_extremes_and_changes_the_panel(name):
    widget = widget_makers()[name]()
    for label, control in widget.controls.items():
        start, screens = control.value, {widget.screen.value}
        assert not getattr(control, "continuous_update", False)
        for value in extremes(control):
            control.value = value
            assert widget.error is None, f"{label} = {value}"
            assert widget.status.value == ""
            screens.add(widget.screen.value)
        assert len(screens) > 1, f"{label} does nothing"
        control.value = start


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_numbers_that_a_lesson_says_to_try_are_on_its_widget(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for cell in widget_cells(nbformat.read(path, 4).cells):
        if not cell.is_booth:
            controls = cell.evaluate(cell.call).controls.values()
            sliders = [one for one in controls if not isinstance(one.value, bool)]
            tasks = re.findall(r"^\d\. .*", cell.text.partition("<details>")[0], re.MULTILINE)
            for phrase in filter(numbers_in, bold_phrases(" ".join(tasks))):
                assert any(named_by(phrase, control) for control in sliders), phrase


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_book_finds_every_widget_that_needs_no_microphone(path):
    cells = nbformat.read(path, 4).cells
    found = {cell.index for cell in widget_cells(cells)}
    for index, cell in enumerate(cells):
        if PLACEHOLDER in str(cell.get("outputs")) and index not in found:
            assert "your_own_voice" in path.name, cell.source


def test_a_widget_is_busy_remembers_and_shows_an_error_in_place():
    calls, statuses = [], []

    def view(size):
        calls.append(size)
        if size == 3:
            raise VclabError("<too large>")
        return Panel(None, f"size {size}")

    widget = Explorer(view, size=slider("Size", [1, 2, 3], 1))
    widget.status.observe(lambda change: statuses.append(change.new), "value")
    for size in (2, 1, 3):
        widget.controls["size"].value = size
    assert calls == [1, 2, 3]
    assert "Working" in statuses[0]
    assert "&lt;too large&gt;" in widget.status.value
    widget.controls["size"].value = 2
    assert (widget.status.value, "size 2" in widget.screen.value) == ("", True)
