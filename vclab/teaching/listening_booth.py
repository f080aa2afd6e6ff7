"""Giving a listening test inside a notebook. Lesson 11."""

import hashlib
from pathlib import Path
from typing import Any

import anywidget
import pandas as pd
import traitlets

from vclab.evaluation.listening.design import SCRIPT, ListeningTest
from vclab.evaluation.listening.tables import ANSWER_COLUMNS, read_answers, write_table
from vclab.support.errors import VclabError
from vclab.support.types import AnyPath
from vclab.teaching.widgets import PLACEHOLDER


class ListeningBooth(anywidget.AnyWidget):
    """The exported page as a widget. Each answer goes at once to a file in `folder`."""

    _esm = SCRIPT.read_text("utf-8")
    test = traitlets.Dict().tag(sync=True)

    def __init__(self, test: ListeningTest, folder: AnyPath) -> None:
        super().__init__(test=test.content)
        self.folder = Path(folder)
        self.on_msg(self._on_request)

    def answers(self, listener: str, new: dict[str, Any] | None = None) -> list[dict[str, Any]]:
        """A listener's answers so far, after saving a new one if it is given."""
        # A name may hold anything, so the file is named after its hash.
        tag = hashlib.sha256(f"{self.test['id']} {listener}".encode()).hexdigest()[:12]
        path = self.folder / f"answers-{tag}.csv"
        rows = read_answers(path).to_dict("records") if path.exists() else []
        if new:
            table = pd.DataFrame([*rows, new | {"listener": listener}], columns=ANSWER_COLUMNS)
            table = table.drop_duplicates(["clip", "question"], keep="last")
            write_table(table, path, overwrite=True)
            rows = table.to_dict("records")
        return rows

    def _on_request(self, _: object, message: dict[str, Any], buffers: object) -> None:
        try:
            self.send({"answers": self.answers(message["listener"], message.get("answer"))})
        except VclabError as error:
            self.send({"error": str(error)})

    def __repr__(self) -> str:
        return PLACEHOLDER
