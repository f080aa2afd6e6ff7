"""An `Explorer` as plain HTML: its states are drawn ahead, and `static/book.js` swaps them."""

import base64
import hashlib
import html
import itertools
import json
import math
import re
import time
from dataclasses import dataclass
from pathlib import Path

import ipywidgets

from book.grids import Grid, growing_grids, start_of
from vclab.support.errors import VclabError
from vclab.teaching.widgets import Explorer, settings

EMBEDDED = re.compile(r"data:\w+/(\w+);base64,([A-Za-z0-9+/=]+)")
type State = tuple[int, ...]  # a position for each control


@dataclass(frozen=True)
class Budget:
    """What one widget may cost. The settings that the lesson names are drawn whatever it is."""

    states: int
    cpu_seconds: float


@dataclass(frozen=True)
class Media:
    """Where figures and sounds are written, and that folder's address from a lesson's page."""

    folder: Path
    address: str

    def add(self, content: bytes, suffix: str) -> str:
        # Named by content, so that states which share a sound share its file.
        name = f"{hashlib.sha256(content).hexdigest()[:16]}.{suffix}"
        (self.folder / name).write_bytes(content)
        return f"{self.address}/{name}"

    def moved_out_of(self, markup: str) -> str:
        def move(match: re.Match[str]) -> str:
            return self.add(base64.b64decode(match[2]), match[1].replace("mpeg", "mp3"))

        return EMBEDDED.sub(move, markup)


def draw(explorer: Explorer, state: State) -> str:
    controls = zip(explorer.controls.items(), state, strict=True)
    values = {name: settings(control)[place][1] for (name, control), place in controls}
    try:
        return explorer.view(**values).html
    except VclabError as error:  # the lesson's own answer to this setting
        return f'<b role="alert">That did not work: {html.escape(str(error))}</b>'


def draw_states(
    explorer: Explorer, text: str, media: Media, budget: Budget
) -> tuple[Grid, dict[State, str]]:
    """The largest grid that the budget allows, and the panel of each state on it."""
    panels: dict[State, str] = {}
    begun = time.process_time()
    for grid in growing_grids(explorer.controls, text):
        count, spent = math.prod(map(len, grid)), time.process_time() - begun
        if panels and (count > budget.states or spent * count / len(panels) > budget.cpu_seconds):
            break
        for state in itertools.product(*grid):
            if state not in panels:
                panels[state] = media.moved_out_of(draw(explorer, state))
        drawn = grid
    return drawn, panels


def control_html(control: ipywidgets.ValueWidget, places: list[int]) -> str:
    labels = [settings(control)[place][0] for place in places]
    start = places.index(start_of(control))
    if isinstance(control, ipywidgets.Checkbox):
        field = f'<input type="checkbox"{" checked" * start}>'
    elif isinstance(control, ipywidgets.SelectionSlider):
        field = (
            f'<input type="range" max="{len(labels) - 1}" value="{start}" '
            f'data-labels="{html.escape(json.dumps(labels))}">'
            f'<span class="reading" aria-hidden="true">{html.escape(labels[start])}</span>'
        )
    else:
        options = "".join(
            f'<option value="{index}"{" selected" * (index == start)}>{html.escape(label)}</option>'
            for index, label in enumerate(labels)
        )
        field = f"<select>{options}</select>"
    return f"<label><span>{html.escape(control.description)}</span>{field}</label>"


def static_explorer(explorer: Explorer, text: str, media: Media, budget: Budget) -> str:
    """The widget's markup. `text` is what the lesson says about it."""
    grid, panels = draw_states(explorer, text, media, budget)
    controls = explorer.controls.values()
    by_position = {
        ",".join(map(str, map(list.index, grid, state, strict=True))): panel
        for state, panel in panels.items()
    }
    states = json.dumps(by_position).replace("<", r"\u003c")  # so that no caption ends the script
    complete = len(panels) == math.prod(len(settings(control)) for control in controls)
    return (
        '<div class="explorer">'
        f'<form autocomplete="off">{"".join(map(control_html, controls, grid, strict=True))}</form>'
        f'<div class="screen">{panels[tuple(map(start_of, controls))]}</div>'
        + ("" if complete else '<p class="aside">The notebook has more settings than these.</p>')
        + f'<script type="application/json">{states}</script></div>'
    )
