"""The speech and the models that the lessons share, each made once per kernel."""

import functools
from typing import Any, Literal

from vclab.corpora.catalogue import available_corpus
from vclab.corpora.corpus import Corpus
from vclab.corpora.speakers import read_speaker, with_lips_if_filmed
from vclab.speech.features import Features, analyse
from vclab.speech.labelling import with_phone_times
from vclab.speech.noise import add_noise
from vclab.speech.settings import Analysis
from vclab.support.notices import muted
from vclab.systems.interface import System
from vclab.systems.model import Model
from vclab.systems.presets import SYSTEMS, find_preset
from vclab.systems.rendering import Voice

Kind = Literal["audio-visual", "sentences"]


@functools.cache
def corpus(kind: Kind) -> Corpus:
    return available_corpus(kind)


def describe(*kinds: Kind) -> None:
    """Say which recordings a lesson is running on."""
    for kind in kinds:
        print(f"Data: {corpus(kind).description}.")


@functools.cache
def pair(kind: Kind = "sentences", rate: int = 16000, index: int = 0) -> tuple[Features, Features]:
    """A development sentence as the source and the target say it. No model has trained on it."""
    recordings = [utterance.load() for utterance in corpus(kind).development[index]]
    source, target = with_phone_times([analyse(one, Analysis(rate)) for one in recordings])
    return source, target


@functools.cache
def training_speech(
    kind: Kind = "sentences", rate: int = 16000
) -> tuple[list[Features], list[Features]]:
    """The source's and the target's training sentences, with lips for the audio-visual kind."""
    speakers = corpus(kind).source_train, corpus(kind).target_train
    with muted():
        sources, targets = (read_speaker(speech, Analysis(rate)) for speech in speakers)
        return with_lips_if_filmed(sources) if kind == "audio-visual" else sources, targets


def model(method: str, preset: str = "best", kind: Kind = "sentences", **changes: Any) -> Model:
    """`vclab.train` on `training_speech`, without doing again what an earlier call has done."""
    chosen = find_preset(method, preset).changed(**changes)
    rate = chosen.analysis.rate
    system = _system(method, chosen.settings, kind, rate)
    return Model(method, preset, chosen.analysis, system, chosen.rendering, _voice(kind, rate))


@functools.lru_cache(maxsize=24)
def _system(method: str, settings: Any, kind: Kind, rate: int) -> System:
    sources, targets = training_speech(kind, rate)
    system = SYSTEMS[method]
    with muted():
        return system.fit(sources if system.NEEDS_SOURCE else [], targets, settings)


@functools.cache
def _voice(kind: Kind, rate: int) -> Voice:
    return Voice.of(training_speech(kind, rate)[1])


def in_noise(listener: Model, kind: Kind, snr_db: float = 0, index: int = 0) -> Features:
    """The source's half of `pair` in white noise, analysed as `listener` needs it."""
    clean = pair(kind, listener.analysis.rate, index)[0]
    return listener.analyse(add_noise(clean.recording, snr_db=snr_db, seed=index))
