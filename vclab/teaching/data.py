"""The speech and the models that the lessons share, each made once per kernel."""

import functools
from dataclasses import replace
from typing import Any, Literal

from vclab.corpora.catalogue import available_corpus
from vclab.corpora.corpus import Corpus
from vclab.evaluation.measures import phone_accuracy
from vclab.speech.features import Features, analyse
from vclab.speech.labelling import with_phone_times
from vclab.speech.noise import add_noise
from vclab.speech.settings import Analysis
from vclab.support.notices import muted
from vclab.systems.model import Model
from vclab.systems.presets import find_preset
from vclab.systems.si.model import load_si_model
from vclab.systems.training import fit, read_speech, training_split
from vclab.systems.training_speech import TrainingSpeech

Kind = Literal["audio-visual", "sentences"]


@functools.cache
def corpus(kind: Kind) -> Corpus:
    return available_corpus(kind)


def describe(*kinds: Kind) -> None:
    """Say which recordings a lesson is running on."""
    for kind in kinds:
        print(f"Data: {corpus(kind).description}.")


def pair(kind: Kind = "sentences", rate: int = 16000, index: int = 0) -> tuple[Features, Features]:
    """A development sentence as the source and the target say it. No model has trained on it."""
    return _pair(kind, rate, index)


@functools.cache
def _pair(kind: Kind, rate: int, index: int) -> tuple[Features, Features]:
    recordings = [utterance.load() for utterance in corpus(kind).development[index]]
    source, target = with_phone_times([analyse(one, Analysis(rate)) for one in recordings])
    return source, target


def training_speech(
    kind: Kind = "sentences", rate: int = 16000
) -> tuple[list[Features], list[Features]]:
    """The source's and the target's training sentences, with lips for the audio-visual kind."""
    both = speech(kind, rate)
    return [*both.all_sources], [*both.all_targets]


def speech(kind: Kind = "sentences", rate: int = 16000) -> TrainingSpeech:
    """The same sentences, as a system's `fit` gets them."""
    return _speech(kind, rate)


def model(method: str, preset: str = "best", kind: Kind = "sentences", **changes: Any) -> Model:
    """`vclab.train` on `speech`, without doing again what an earlier call has done."""
    chosen = find_preset(method, preset).changed(**changes)
    fixed = chosen.settings_of(chosen.system.fit) | {"rate": chosen.analysis.rate}
    return replace(_trained(method, preset, kind, **fixed), preset=chosen)


@functools.cache
def _speech(kind: Kind, rate: int) -> TrainingSpeech:
    preset = find_preset("nmf").changed(rate=rate)
    with muted():
        return read_speech(preset, *training_split(corpus(kind), preset), kind == "audio-visual")


@functools.lru_cache(maxsize=24)
def _trained(method: str, preset: str, kind: Kind, **fixed: Any) -> Model:
    with muted():
        return fit(find_preset(method, preset).changed(**fixed), speech(kind, fixed["rate"]))


def in_noise(listener: Model, kind: Kind, snr_db: float = 0, index: int = 0) -> Features:
    """The source's half of `pair` in white noise, analysed as `listener` needs it."""
    clean = pair(kind, listener.analysis.rate, index)[0]
    return listener.analyse(add_noise(clean.recording, snr_db=snr_db, seed=index))


def phones_heard(speech: Features) -> float:
    """A stand-in for clarity: the percentage of frames whose phone the shipped classifier names."""
    si = load_si_model("classifier-118")
    return phone_accuracy(si.unit_phones[si.log_posteriors(speech).argmax(axis=1)], speech)
