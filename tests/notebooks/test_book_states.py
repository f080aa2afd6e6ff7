import json
import math
import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from book.grids import growing_grids, named_by
from book.pages import fold_out_solutions, widget_cells
from book.states import Budget, Media, draw_states, static_explorer
from vclab import VclabError
from vclab.teaching.panels import Panel
from vclab.teaching.widgets import Explorer, choice, slider, switch


def explorer(view=lambda **values: Panel(None, str(values))):
    return Explorer(
        view,
        snr=slider("SNR", range(-10, 41), 0),
        size=slider("Size", [0.5, 6, 100, 1720], 100),
        noise=choice("Noise", ["white", "pink", "a crowd"]),
        smooth=switch("Smooth"),
    )


@pytest.mark.parametrize(
    ("phrase", "control", "positions"),
    [
        ("−10 dB", "snr", {0}),
        ("+12", "snr", {22}),
        ("1,720", "size", {3}),
        ("× 0.5", "size", {0}),
        ("Six", "size", {1}),
        ("crowd", "noise", {2}),
        ("pink noise", "noise", {1}),
        ("a vowel", "size", set()),
    ],
)
def test_settings_are_found_as_a_lesson_writes_them(phrase, control, positions):
    assert named_by(phrase, explorer().controls[control]) == positions


def test_the_grid_grows_from_what_the_text_names_to_everything():
    first, *_, last = growing_grids(explorer().controls, "Set **7 dB**\nand **pink**, not 9.")
    assert first == [[10, 17], [2], [0, 1], [0, 1]]
    assert list(map(len, last)) == [51, 4, 3, 2]


@pytest.mark.parametrize("budget", [Budget(1, 99), Budget(99, 0), Budget(60, 99)])
def test_a_budget_thins_the_grid_but_keeps_the_named_settings(budget, tmp_path):
    grid, panels = draw_states(explorer(), "**7** and **33**", Media(tmp_path, ""), budget)
    assert len(panels) == math.prod(map(len, grid)) <= max(budget.states, 6)
    assert "'snr': 33, 'size': 100" in panels[43, 2, 0, 1].replace("&#x27;", "'")
    assert all(len(places) > 1 for places in grid) == (budget == Budget(60, 99))


def test_a_caption_stays_text_and_a_refused_setting_says_why(tmp_path):
    def view(size):
        if size == 2:
            raise VclabError("too large")
        return Panel(None, "</script>")

    widget = Explorer(view, size=slider("Size", [1, 2], 1))
    markup = static_explorer(widget, "", Media(tmp_path, ""), Budget(9, 9))
    panels = json.loads(re.search(r'json">(.*?)</script>', markup)[1])
    assert "&lt;/script&gt;" in panels["0"]
    assert "too large" in panels["1"]


def test_a_widget_may_need_the_cells_above_it():
    cells = [
        new_code_cell("size = 3"),
        new_code_cell("def size_widget(n): return n + 1\nsize_widget(size)"),
        new_markdown_cell("Predict"),
        new_code_cell("%matplotlib inline"),
        new_markdown_cell("Another matter"),
    ]
    (cell,) = widget_cells(cells)
    assert (cell.index, cell.text, cell.evaluate(cell.call)) == (1, "Predict", 4)


def test_solutions_take_the_place_of_the_cell_that_shows_them():
    cells = [
        new_code_cell("def transpose(f0, semitones): ...\ncheck(transpose)"),
        new_markdown_cell('**4. Open question: "two windows".**'),
        new_code_cell("SHOW = None\nsolution(SHOW) if SHOW else None"),
    ]
    fold_out_solutions(cells)
    assert re.findall("Solution: (.*?)<", cells[2].source) == ["transpose", "two windows"]
