"""Giving a listening test inside a notebook. Lesson 11."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anywidget
import pandas as pd
import traitlets

from vclab.evaluation.listening.design import SCRIPT, ListeningTest
from vclab.evaluation.listening.tables import ANSWER_COLUMNS, folded, read_answers, write_table
from vclab.support.errors import VclabError
from vclab.support.types import AnyPath
from vclab.teaching.widgets import PLACEHOLDER

type Answer = dict[str, Any]  # clip, question, score


class ListeningBooth(anywidget.AnyWidget):
    """The exported page as a widget. Each answer goes at once to a file in `folder`."""

    _esm = SCRIPT.read_text("utf-8")
    test = traitlets.Dict().tag(sync=True)
    runs = traitlets.List[Any]().tag(sync=True)  # (listener, answers), for the page to offer
    folder_name = traitlets.Unicode().tag(sync=True)

    def __init__(self, test: ListeningTest, folder: AnyPath = "practice") -> None:
        super().__init__(test=test.content, folder_name=str(folder))
        self.folder = Path(folder)
        self.runs = [*self._stored_runs().items()]
        self.on_msg(self._on_answers)

    @property
    def files(self) -> list[Path]:
        """The answers to this test, for `merge_answers`."""
        return [self._file_of(listener) for listener, _ in self.runs]

    def save(self, listener: str, answers: Sequence[Answer]) -> None:
        """Add answers to a listener's file. One to a trial that has an answer replaces it."""
        runs = dict(self.runs)
        listener = next((name for name in runs if folded(name) == folded(listener)), listener)
        path = self._file_of(listener)
        earlier = read_answers(path).to_dict("records") if path.exists() else []
        table = pd.DataFrame([*earlier, *answers], columns=ANSWER_COLUMNS).assign(listener=listener)
        table = table.drop_duplicates(["clip", "question"], keep="last")
        write_table(table, path, overwrite=True)
        self.runs = [*(runs | {listener: table.to_dict("records")}).items()]

    def _file_of(self, listener: str) -> Path:
        # A name may hold anything, so the file is named after its hash.
        tag = hashlib.sha256(f"{self.test['id']} {listener}".encode()).hexdigest()[:12]
        return self.folder / f"answers-{tag}.csv"

    def _stored_runs(self) -> dict[str, list[Answer]]:
        """What booths of this test have written. The folder may hold other files too."""
        runs = {}
        for path in sorted(self.folder.glob(f"answers-{'[0-9a-f]' * 12}.csv")):
            for listener, answers in read_answers(path).groupby("listener"):
                if path == self._file_of(listener):
                    runs[listener] = answers.to_dict("records")
        return runs

    def _on_answers(self, _: object, message: dict[str, Any], buffers: object) -> None:
        try:
            self.save(message["listener"], message["answers"])
        except VclabError as error:
            self.send({"id": message["id"], "error": str(error)})
        else:
            self.send({"id": message["id"]})

    def __repr__(self) -> str:
        return PLACEHOLDER
