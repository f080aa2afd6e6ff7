"""Reading what a student hands in: the definitions, and the written answers."""

import ast
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from vclab.support.errors import VclabError

DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef | ast.TypeAlias
FOR_CONSTANTS = ("np", "numpy", "math", "float", "int")


@dataclass(frozen=True)
class Submission:
    definitions: list[str]  # statements, in the notebook's order
    answers: dict[int, str]  # all that stands under each heading "Question N"
    broken_cells: int  # that are not valid Python

    @classmethod
    def read(cls, path: Path) -> Submission:
        try:
            return cls.of(json.loads(path.read_bytes()))
        except OSError, ValueError, LookupError, TypeError:
            raise VclabError("This is not a readable notebook.") from None

    @classmethod
    def of(cls, notebook: dict[str, Any]) -> Submission:
        """Only what defines something is kept, so that marking trains and plays nothing."""
        definitions: list[str] = []
        answers: dict[int, str] = {}
        broken, question = 0, None
        for cell in notebook["cells"]:
            text = "".join(cell["source"])
            if cell["cell_type"] == "code":
                try:
                    definitions += _definitions(text)
                except SyntaxError, ValueError:
                    broken += 1
            elif heading := re.match(r"\s*#{2,3} (?:Question (\d+)|Handing in|Step \d)", text):
                question = heading[1] and int(heading[1])
            if question:
                answers[question] = f"{answers.get(question, '')}\n\n{text}".strip()
        return cls(definitions, answers, broken)


def _definitions(cell: str) -> list[str]:
    python = TransformerManager().transform_cell(re.sub(r"\A\s*%%(time|capture).*\n", "", cell))
    return [
        ast.unparse(node)
        for node in ast.parse(python).body
        if isinstance(node, DEFINITIONS) or _is_constant(node)
    ]


def _is_constant(node: ast.stmt) -> bool:
    """An assignment that calls numpy at most, or that names a lambda."""
    if not isinstance(node, ast.Assign | ast.AnnAssign):
        return False
    called = [ast.unparse(one.func) for one in ast.walk(node) if isinstance(one, ast.Call)]
    is_light = all(re.split(r"\W", name)[0] in FOR_CONSTANTS for name in called)
    return is_light or isinstance(node.value, ast.Lambda)
