"""From folders or a corpus to a trained model."""

from typing import Any

from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Corpus
from vclab.corpora.speakers import Speech, read_speaker, screen_pairs, with_lips_if_filmed
from vclab.speech.files import screening
from vclab.speech.recording import Box
from vclab.speech.settings import Speaker
from vclab.support.errors import VclabError
from vclab.systems.interface import System, needs
from vclab.systems.model import Model
from vclab.systems.presets import Preset, find_preset
from vclab.systems.training_speech import TrainingSpeech
from vclab.systems.warming import compiling


def train(
    method: str | type[System],
    *,
    source: Speech | None = None,
    target: Speech | None = None,
    corpus: str | Corpus | None = None,
    preset: str = "best",
    lips: bool = True,
    mouth_box: Box | None = None,
    source_speaker: Speaker | None = None,
    target_speaker: Speaker | None = None,
    **settings: Any,
) -> Model:
    """Train a method, or a class of your own, on folders or a corpus's training split. Lesson 00.

    `nmf` uses the lips when the source is video, unless `lips=False`. Further keywords replace
    settings of the preset, as in `train("nmf", corpus="grid", sparsity=0.2)`.
    """
    chosen = find_preset(method, preset).changed(**settings)
    is_parallel = needs(chosen.system, "source")
    if corpus is not None:
        if source is not None or target is not None:
            raise VclabError("Give either a corpus or your own recordings, not both.")
        source, target = training_split(
            load_corpus(corpus) if isinstance(corpus, str) else corpus, chosen
        )
    if target is None:
        raise VclabError("Give the target speaker's recordings (--target), or a corpus (--corpus).")
    if is_parallel and source is None:
        raise VclabError(f"{chosen.method} also needs the source speaker's recordings (--source).")
    if not is_parallel and source is not None:
        raise VclabError(f"{chosen.method} learns from the target alone. Leave the source out.")
    speakers = source_speaker, target_speaker
    with compiling(chosen.settings.values()):
        return fit(chosen, read_speech(chosen, source, target, lips, mouth_box, speakers))


def training_split(corpus: Corpus, preset: Preset) -> tuple[Speech | None, Speech]:
    """The source's and the target's recordings that a corpus has for this kind of system."""
    if needs(preset.system, "source"):
        return corpus.source_train, corpus.target_train
    return None, corpus.target_only_train


def read_speech(
    preset: Preset,
    source: Speech | None,
    target: Speech,
    lips: bool = True,
    mouth_box: Box | None = None,
    speakers: tuple[Speaker | None, Speaker | None] = (None, None),
) -> TrainingSpeech:
    """Read, analyse and screen the recordings, as the preset needs them."""
    targets = read_speaker(target, preset.analysis, speakers[1], source is not None)
    sources = [] if source is None else read_speaker(source, preset.analysis, speakers[0], True)
    for role, speech in {"The target": targets, "The source": sources}.items():
        if speech and (shortage := screening.shortage(speech, role)):
            raise VclabError(shortage)
    if sources:
        sources, targets = screen_pairs(sources, targets)
    if lips and needs(preset.system, "lips"):
        sources = with_lips_if_filmed(sources, mouth_box)
    return TrainingSpeech(sources, targets)


def fit(preset: Preset, speech: TrainingSpeech) -> Model:
    """Train on speech that has been read already."""
    voice, system = speech.voice, preset.system.fit(speech, **preset.settings_of(preset.system.fit))
    if not isinstance(system, preset.system):
        raise VclabError(f"{preset.method}.fit must return the trained system, as in `cls(…)`.")
    return Model(preset, system, voice, speech.has_lips and needs(preset.system, "lips"))
