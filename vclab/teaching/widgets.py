"""Turning a plain function into a widget."""

import functools
import html
from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets

from vclab.teaching.panels import Panel

LABEL = {"description_width": "130px"}
REMEMBERED = 64
PLACEHOLDER = "(A widget appears here when you run the notebook.)"


def slider(label: str, values: Iterable[Any], start: Any) -> ipywidgets.SelectionSlider:
    """A slider over a few values. It reports when it is let go, not while it is dragged."""
    options = [(f"{value:g}", value) for value in values]
    layout = {"width": "400px"}
    return ipywidgets.SelectionSlider(
        options=options,
        value=start,
        description=label,
        continuous_update=False,
        style=LABEL,
        layout=layout,
    )


def choice(label: str, values: Iterable[Any], start: Any = None) -> ipywidgets.Dropdown:
    options = list(values)
    value = options[0] if start is None else start
    return ipywidgets.Dropdown(
        options=options, value=value, description=label, style=LABEL, layout={"width": "400px"}
    )


def switch(label: str, start: bool = True) -> ipywidgets.Checkbox:
    return ipywidgets.Checkbox(start, description=label, style=LABEL, layout={"width": "400px"})


class Explorer(ipywidgets.VBox):
    """Controls above the panel that `view` draws for their values.

    The panel must depend on those values alone: it is remembered, and the book draws it ahead.
    """

    def __init__(self, view: Callable[..., Panel], **controls: ipywidgets.ValueWidget) -> None:
        self.view, self.controls = view, controls
        self.status, self.screen = ipywidgets.HTML(layout={"min_height": "26px"}), ipywidgets.HTML()
        self.error: Exception | None = None
        self._drawn = functools.lru_cache(REMEMBERED)(lambda **values: view(**values).html)
        row = ipywidgets.HBox([*controls.values()], layout={"flex_flow": "row wrap"})
        super().__init__([row, self.status, self.screen])
        for control in controls.values():
            control.observe(lambda _: self.redraw(), "value")
        self.redraw()

    def redraw(self) -> None:
        self.status.value, self.error = "<i>Working…</i>", None
        try:
            self.screen.value = self._drawn(**{name: c.value for name, c in self.controls.items()})
        except Exception as error:  # Jupyter would hide it in a log that students never open
            self.error, self.screen.value = error, ""
            self.status.value = f'<b role="alert">That did not work: {html.escape(str(error))}</b>'
        else:
            self.status.value = ""

    def __repr__(self) -> str:
        return PLACEHOLDER


def settings(control: ipywidgets.ValueWidget) -> list[tuple[str, Any]]:
    """Every position of a control, as its label and its value."""
    if isinstance(control, ipywidgets.Checkbox):
        return [("off", False), ("on", True)]
    return [one if isinstance(one, tuple) else (str(one), one) for one in control.options]


def extremes(control: ipywidgets.ValueWidget) -> list[Any]:
    """The values at the two ends of a control."""
    return [settings(control)[end][1] for end in (0, -1)]
