"""A blind listening test, and its export as one page. Lesson 11."""

import base64
import hashlib
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import soundfile

from vclab.corpora.folder import read_folder
from vclab.display.players import PEAK
from vclab.evaluation.listening.tables import ANCHOR, QUESTIONS, REFERENCE, tidied, write_table
from vclab.speech.features import check_usable
from vclab.speech.files.media import load_recording
from vclab.speech.noise import add_noise, speech_span
from vclab.speech.pairing import partner_key
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.files import atomic_write, refuse_existing
from vclab.support.notices import notify
from vclab.support.types import AnyPath

PAGE, SCRIPT = Path(__file__).with_name("page.html"), Path(__file__).with_name("page.js")
RATES = (16000, 24000, 48000)  # that MP3 allows


@dataclass(frozen=True)
class Sentence:
    """One sentence: as the source and the target said it, and as each system converted it."""

    source: Recording | AnyPath
    target: Recording | AnyPath
    converted: Mapping[str, Recording | AnyPath]


@dataclass(frozen=True, repr=False)
class ListeningTest:
    """What listeners get, and the key that says which clip is which."""

    content: dict[str, Any]  # holds no system's name
    key: pd.DataFrame  # clip, system, sentence, questions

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
            parts = {"script": SCRIPT.read_text("utf-8"), "test": json.dumps(self.content)}
            scratch.write_text(PAGE.read_text("utf-8").format(**parts), "utf-8")


def read_sentences(source: AnyPath, target: AnyPath, systems: Sequence[AnyPath]) -> list[Sentence]:
    """The files of one name in every folder, in order of name. A system is named by its folder."""
    labels = _labels([Path(folder).absolute().name for folder in systems])
    folders = [source, target, *systems]
    files = [{partner_key(one.path.name): one.path for one in read_folder(f)} for f in folders]
    sentences = []
    for name in sorted(set().union(*files[2:])):
        if lacking := [str(f) for f, own in zip(folders, files, strict=True) if name not in own]:
            notify(f"{name}: is left out, since it is not in {' or '.join(lacking)}.")
        else:
            said, wanted, *converted = (own[name] for own in files)
            sentences.append(Sentence(said, wanted, dict(zip(labels, converted, strict=True))))
    return sentences


def design_test(
    sentences: Sequence[Sentence], questions: Sequence[str] = (*QUESTIONS,)
) -> ListeningTest:
    """Add a hidden reference and a hidden anchor to each sentence, match levels, and hide names."""
    if not sentences or not questions or not set(questions) <= QUESTIONS.keys():
        raise VclabError(f"A test needs sentences, and questions from {', '.join(QUESTIONS)}.")
    sounds: dict[tuple[int, str], Recording] = {}
    for number, sentence in enumerate(sentences):
        clips = dict(zip(_labels(sentence.converted), sentence.converted.values(), strict=True))
        clips |= {REFERENCE: sentence.target, ANCHOR: anchor(_loaded(sentence.source))}
        sounds |= {(number, system): _loaded(sound) for system, sound in clips.items()}
    # One rate for all, so that it gives no system away; a high one, so that none loses its top.
    highest = max(sound.rate for sound in sounds.values())
    rate = next((rate for rate in RATES if rate >= highest), RATES[-1])
    sounds = {place: level_matched(sound.resampled(rate)) for place, sound in sounds.items()}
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
            _address(_delayed(sounds[(number + 1) % len(sentences), REFERENCE]), gain)
            for number in range(len(sentences))
        ],
        "clips": [
            {"name": names[place], "sentence": place[0], "sound": _address(sounds[place], gain)}
            for place in places
        ],
    }
    rows = [(names[place], place[1], place[0]) for place in sounds]
    key = pd.DataFrame(rows, columns=["clip", "system", "sentence"])
    return ListeningTest(content, key.assign(questions=" + ".join(questions)))


def level_matched(sound: Recording) -> Recording:
    """The sound with a root mean square of 1 over its speech."""
    check_usable(sound)
    sound = replace(sound, words=())
    return replace(sound, samples=sound.samples / sound.samples[speech_span(sound)].std())


def anchor(source: Recording) -> Recording:
    """The wrong voice, muffled and noisy. It should come last on every question."""
    return add_noise(source.resampled(2000).resampled(RATES[0]), "pink", snr_db=5)


def _delayed(sound: Recording) -> Recording:
    """With a moment's silence in front, so that its bytes do not point out the hidden reference."""
    return replace(sound, samples=np.pad(sound.samples, (sound.rate // 7, 0)))


def _labels(given: Iterable[object]) -> list[str]:
    """The systems' names as the key will hold them."""
    names = [tidied(name) for name in given]
    if not names or len({*names} - {"", ANCHOR, REFERENCE}) < len(names):
        raise VclabError(f"A test needs systems with distinct names: {[*names, ANCHOR, REFERENCE]}")
    return names


def _loaded(sound: Recording | AnyPath) -> Recording:
    check_usable(sound := sound if isinstance(sound, Recording) else load_recording(sound))
    return sound


def _address(sound: Recording, gain: float) -> str:
    """As MP3 of the best quality: listeners are to judge the system, and not the coding."""
    file = io.BytesIO()
    soundfile.write(file, gain * sound.samples, sound.rate, format="MP3", compression_level=0)
    return f"data:audio/mpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
