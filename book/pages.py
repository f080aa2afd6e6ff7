"""A stored lesson as a page: its widgets work, and its solutions fold out."""

import ast
import contextlib
import io
import itertools
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from book.states import Budget, Media, static_explorer
from vclab.teaching.exercises import solution
from vclab.teaching.widgets import PLACEHOLDER

BOOTH = "ListeningBooth"
EXERCISE = re.compile(r'^check\((\w+)\)|Open question: "(.*?)"', re.MULTILINE)


def statements(cell: NotebookNode) -> list[ast.stmt]:
    code = cell.source if cell.cell_type == "code" else ""
    return ast.parse(TransformerManager().transform_cell(code)).body


@dataclass(frozen=True)
class WidgetCell:
    """A cell that ends by making a widget and showing it."""

    index: int
    call: ast.Call
    above: list[ast.stmt]  # all of the lesson's code up to that call
    text: str  # what the lesson says next, up to its next code

    @property
    def is_booth(self) -> bool:
        return ast.unparse(self.call.func).endswith(BOOTH)

    def evaluate(self, expression: ast.expr) -> Any:
        """Its value in the lesson. Most widgets need only the imports, which saves minutes."""
        imports = [one for one in self.above if isinstance(one, ast.Import | ast.ImportFrom)]

        def after(code: Sequence[ast.stmt]) -> Any:
            names = {"__name__": "__main__", "display": display}
            exec(compile(ast.Module([*code], []), "<lesson>", "exec"), names)
            return eval(ast.unparse(expression), names)

        try:
            return after(imports)
        except NameError:
            return after(self.above)


def widget_cells(cells: list[NotebookNode]) -> Iterator[WidgetCell]:
    code: list[ast.stmt] = []
    for index, cell in enumerate(cells):
        code += (own := statements(cell))
        match own:
            case [*_, ast.Expr(ast.Call() as call)]:
                above = code[:-1]
            case [*_, ast.Assign(value=ast.Call() as call), ast.Expr(ast.Name())]:
                above = code[:-2]
            case _:
                continue
        if ast.unparse(call.func).endswith(("_widget", "Explorer", BOOTH)):
            prose = itertools.takewhile(lambda one: one.cell_type != "code", cells[index + 1 :])
            yield WidgetCell(index, call, above, "\n\n".join(one.source for one in prose))


def static_widget(cell: WidgetCell, media: Media, budget: Budget) -> str:
    if not cell.is_booth:
        return static_explorer(cell.evaluate(cell.call), cell.text, media, budget)
    cell.evaluate(cell.call.args[0]).export("page.html", "key.csv")
    address = media.add(Path("page.html").read_bytes(), "html")
    return f'<iframe class="booth" title="Listening test" loading="lazy" src="{address}"></iframe>'


def show_instead_of_widget(cell: NotebookNode, markup: str) -> None:
    drop_output(cell, PLACEHOLDER)
    cell.outputs.append(new_output("display_data", {"text/html": markup}))


def drop_output(cell: NotebookNode, text: str) -> None:
    cell.outputs = [
        one for one in cell.outputs if text not in one.get("data", {}).get("text/plain", "")
    ]


def fold_out_solutions(cells: list[NotebookNode]) -> None:
    """Put the answers where the notebook has the cell that shows one on request."""
    names = [code or prose for cell in cells for code, prose in EXERCISE.findall(cell.source)]
    answers = "\n\n".join(
        f"<details><summary>Solution: {name}</summary>\n\n{solution(name).data}\n\n</details>"
        for name in names
    )
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"To see an answer, put its name below.*", "", cell.source)
        elif "solution(SHOW)" in cell.source:
            cells[index] = new_markdown_cell(answers)
        elif cell.cell_type == "code":
            drop_output(cell, "Not solved yet")


def lesson_page(path: Path, media: Media, budget: Budget | None) -> str:
    """The notebook to publish, as JSON. With no budget, its widgets are not drawn."""
    notebook = nbformat.read(path, 4)
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),  # a lesson may write files
        contextlib.redirect_stdout(io.StringIO()),
    ):
        for cell in widget_cells(notebook.cells):
            markup = '<p class="aside">This sample of the book leaves this widget out.</p>'
            if budget:
                markup = static_widget(cell, media, budget)
            show_instead_of_widget(notebook.cells[cell.index], markup)
    fold_out_solutions(notebook.cells)
    return nbformat.writes(notebook)
