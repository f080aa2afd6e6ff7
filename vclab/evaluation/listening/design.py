"""A blind listening test, and its export as one page. Lesson 11."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from vclab.display.players import PEAK, PLAYER_RATE, mp3_address
from vclab.evaluation.listening.tables import QUESTIONS, write_table
from vclab.speech.features import check_usable
from vclab.speech.noise import add_noise, speech_span
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.files import atomic_write, refuse_existing
from vclab.support.types import AnyPath

ANCHOR, REFERENCE = "hidden anchor", "hidden reference"
SCRIPT = Path(__file__).with_name("page.js")
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Listening test</title>
<meta name="viewport" content="width=device-width, initial-scale=1"></head>
<body style="font: 17px/1.5 sans-serif; max-width: 40em; margin: 2em auto; padding: 0 1em">
<h1>Listening test</h1><div id="test"></div>
<script type="module">{script}
const test = {test};
giveTest(document.getElementById("test"), test, browserStore(test.id));
</script></body></html>
"""


@dataclass(frozen=True)
class Sentence:
    """One sentence: as the source and the target said it, and as each system converted it."""

    source: Recording
    target: Recording
    converted: Mapping[str, Recording]


@dataclass(frozen=True, repr=False)
class ListeningTest:
    """What listeners get, and the key that says which clip is which."""

    content: dict[str, Any]  # holds no system's name
    key: pd.DataFrame  # clip, system, sentence

    def __repr__(self) -> str:
        trials = len(self.key) * len(self.content["questions"])
        return f"<ListeningTest: {len(self.key)} clips, {trials} trials>"

    def export(self, page: AnyPath, key: AnyPath, *, overwrite: bool = False) -> None:
        """Write the page for the listeners and the key for yourself. Hand out the page only."""
        if Path(page).resolve() == Path(key).resolve():
            raise VclabError("The page and the key need two different names.")
        for path in () if overwrite else (page, key):
            refuse_existing(path)
        write_table(self.key, key, overwrite=overwrite)
        with atomic_write(page, overwrite=overwrite) as scratch:
            script = SCRIPT.read_text("utf-8")
            scratch.write_text(PAGE.format(script=script, test=json.dumps(self.content)), "utf-8")


def design_test(
    sentences: Sequence[Sentence], questions: Sequence[str] = (*QUESTIONS,)
) -> ListeningTest:
    """Add a hidden reference and a hidden anchor to each sentence, match levels, and hide names."""
    if not sentences or not questions or not set(questions) <= QUESTIONS.keys():
        raise VclabError(f"A test needs sentences, and questions from {', '.join(QUESTIONS)}.")
    sounds = {}
    for number, sentence in enumerate(sentences):
        hidden = {REFERENCE: sentence.target, ANCHOR: anchor(sentence.source)}
        if hidden.keys() & sentence.converted.keys():
            raise VclabError(f"No system may be called {ANCHOR!r} or {REFERENCE!r}.")
        for system, sound in {**sentence.converted, **hidden}.items():
            sounds[number, system] = level_matched(sound)
    gain = PEAK / max(np.abs(sound.samples).max() for sound in sounds.values())

    # A name comes from the uncompressed sound, which listeners never get. So it tells them
    # nothing, and designing the same test again gives the same names.
    names = {
        place: "clip-"
        + hashlib.sha256(repr(place).encode() + sound.samples.tobytes()).hexdigest()[:12]
        for place, sound in sounds.items()
    }
    places = sorted(sounds, key=names.__getitem__)
    content = {
        "id": hashlib.sha256(json.dumps([*names.values(), *questions]).encode()).hexdigest()[:12],
        "questions": {question: QUESTIONS[question] for question in questions},
        # The reference is another sentence where there is one, so only the voice can match.
        "references": [
            mp3_address(_delayed(sounds[(number + 1) % len(sentences), REFERENCE]), gain)
            for number in range(len(sentences))
        ],
        "clips": [
            {"name": names[place], "sentence": place[0], "sound": mp3_address(sounds[place], gain)}
            for place in places
        ],
    }
    rows = [(names[place], place[1], place[0]) for place in sounds]
    return ListeningTest(content, pd.DataFrame(rows, columns=["clip", "system", "sentence"]))


def level_matched(sound: Recording) -> Recording:
    """The sound with a root mean square of 1 over its speech."""
    check_usable(sound)
    sound = replace(sound.resampled(PLAYER_RATE), words=())
    return replace(sound, samples=sound.samples / sound.samples[speech_span(sound)].std())


def anchor(source: Recording) -> Recording:
    """The wrong voice, muffled and noisy. It should come last on every question."""
    return add_noise(source.resampled(2000).resampled(PLAYER_RATE), "pink", snr_db=5)


def _delayed(sound: Recording) -> Recording:
    """With a moment's silence in front, so that its bytes do not point out the hidden reference."""
    return replace(sound, samples=np.pad(sound.samples, (PLAYER_RATE // 7, 0)))
