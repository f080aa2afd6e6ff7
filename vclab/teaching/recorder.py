"""Recording prompts in the browser. Lesson 13."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anywidget
import traitlets

from vclab.corpora.folder import media_by_name
from vclab.speech.features import analyse, check_has_speech
from vclab.speech.files.media import load_recording, save_recording
from vclab.speech.files.screening import clipping_concern
from vclab.speech.pairing import partner_key
from vclab.support.errors import VclabError
from vclab.support.types import AnyPath
from vclab.teaching.widgets import PLACEHOLDER


class Recorder(anywidget.AnyWidget):
    """Shows each prompt, and saves its take as `folder/<name>.wav`."""

    _esm = Path(__file__).with_name("recorder.js").read_text("utf-8")
    prompts = traitlets.Dict().tag(sync=True)
    recorded = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(self, folder: AnyPath, prompts: Mapping[str, str]) -> None:
        super().__init__(prompts=dict(prompts))
        self.folder = Path(folder)
        self._list_takes()
        self.on_msg(self._on_take)

    def save_take(self, name: str, content: bytes, *, overwrite: bool = False) -> str:
        """Keep a take if it holds speech. Returns what to tell the speaker."""
        if name not in self.prompts:
            raise VclabError(f"{name!r} is not one of the prompts.")
        path = self.folder / f"{name}.wav"
        if (earlier := self._takes().get(partner_key(path.name), path)) != path:
            raise VclabError(f"{earlier}: holds this sentence already. Move it away first.")
        with TemporaryDirectory() as scratch:
            (take := Path(scratch) / "take").write_bytes(content)
            recording = replace(load_recording(take), name=path.name)
        check_has_speech(analyse(recording))
        save_recording(recording, path, overwrite=overwrite)
        self._list_takes()
        return f"Saved {path}. {clipping_concern(recording) or ''}".strip()

    def _on_take(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        try:
            text = self.save_take(message["name"], bytes(buffers[0]), overwrite=message["replace"])
        except VclabError as error:
            self.send({"saved": False, "text": f"Not saved. {error}"})
        else:
            self.send({"saved": True, "text": text})

    def _takes(self) -> dict[str, Path]:
        return media_by_name(self.folder) if self.folder.is_dir() else {}

    def _list_takes(self) -> None:
        takes = self._takes()
        self.recorded = [name for name in self.prompts if partner_key(f"{name}.wav") in takes]

    def __repr__(self) -> str:
        return PLACEHOLDER
