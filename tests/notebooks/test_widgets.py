import pytest

from vclab import VclabError
from vclab.teaching.lessons import widget_makers
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, extremes, slider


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
