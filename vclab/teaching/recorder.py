"""Recording in the browser. Lesson 13."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anywidget
import traitlets

from vclab.display.players import players
from vclab.speech.features import analyse, check_has_speech
from vclab.speech.files.media import load_recording
from vclab.speech.files.screening import clipping_concern
from vclab.support.errors import VclabError
from vclab.support.types import AnyPath
from vclab.systems.model import Model
from vclab.teaching.takes import Takes
from vclab.teaching.widgets import PLACEHOLDER

type Message = dict[str, Any]


class Recorder(anywidget.AnyWidget):
    """Shows each prompt, and saves its take as `folder/<name>.wav`. Free sentences need no prompt.

    With a `model`, each take is converted and played as soon as it is saved.
    """

    _esm = Path(__file__).with_name("recorder.js").read_text("utf-8")
    prompts = traitlets.List[Any]().tag(sync=True)  # (name, text)
    files = traitlets.Dict().tag(sync=True)  # each sentence's takes; "" has the free ones
    owner = traitlets.Unicode().tag(sync=True)  # whose unsaved takes the browser may send here
    converts = traitlets.Bool().tag(sync=True)

    def __init__(
        self, folder: AnyPath, prompts: Mapping[str, str] | None = None, model: Model | None = None
    ) -> None:
        self.folder, self.model = Path(folder), model
        self.takes = Takes(self.folder.absolute())
        texts = [(str(name), text) for name, text in (prompts or {}).items()]
        for name, _ in texts:
            if not name or name.startswith(".") or Path(name).name != name:
                raise VclabError(f"{name!r} cannot name a file. Give that prompt another name.")
        # On a hub, students may share a browser, and their folders may have the same path.
        owner = f"{os.environ.get('JUPYTERHUB_USER', '')} {self.takes.folder}"
        super().__init__(prompts=texts, owner=owner, converts=model is not None)
        self._list_takes()
        self.on_msg(self._on_request)

    def save_take(self, name: str | None, content: bytes, *, is_whole: bool = True) -> Message:
        """Keep a take if it holds speech. Returns its file, and what to tell the speaker."""
        if name and name not in dict(self.prompts):
            raise VclabError(f"{name!r} is not one of the prompts.")
        with TemporaryDirectory() as scratch:
            (take := Path(scratch) / "take").write_bytes(content)
            try:
                recording = replace(load_recording(take), name=f"{name or 'free'}.wav")
            except VclabError:
                raise VclabError("The take holds no sound. Record it again.") from None
        check_has_speech(analyse(recording))
        file = self._short(self.takes.add(name or None, recording, is_whole=is_whole))
        text = f"Saved {self.folder / file}{'' if is_whole else ', which was cut short'}."
        return {"file": file, "text": f"{text} {clipping_concern(recording) or ''}".strip()}

    def _answer(self, request: Message, buffers: list[memoryview]) -> Message:
        action, name = request["action"], request.get("name") or None
        if action == "save":
            return self.save_take(name, bytes(buffers[0]), is_whole=request["whole"])
        if action == "list":
            return {}
        path = {self._short(path): path for path in self.takes.of(name)}.get(request["file"])
        if path is None:
            raise VclabError(f"{request['file']}: is no longer there.")
        if action == "use" and name:
            self.takes.use(name, path)
            return {"text": f"{name} now uses that take. The other is kept."}
        sounds = {request["file"]: load_recording(path)}
        if action == "convert" and self.model:
            sounds["converted"] = self.model.convert(path).recording
        return {"players": players(sounds).html}

    def _on_request(self, _: object, request: Message, buffers: list[memoryview]) -> None:
        try:
            reply = self._answer(request, buffers)
            self._list_takes()
        except Exception as error:  # Jupyter would hide it in a log that students never open
            reply = {"error": str(error) or repr(error)}
        self.send({"id": request["id"], **reply})

    def _list_takes(self) -> None:
        names = [*dict(self.prompts), ""]
        self.files = {name: [*map(self._short, self.takes.of(name or None))] for name in names}

    def _short(self, path: Path) -> str:
        return path.relative_to(self.takes.folder).as_posix()

    def __repr__(self) -> str:
        return PLACEHOLDER
