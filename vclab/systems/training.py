"""From folders or a corpus to a trained model."""

from collections.abc import Sequence
from typing import Any

from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Corpus
from vclab.corpora.speakers import Speech, read_speaker, well_paired, with_lips_if_filmed
from vclab.speech.features import Features
from vclab.speech.files import screening
from vclab.speech.recording import Box
from vclab.speech.settings import Speaker
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.systems.model import Model
from vclab.systems.presets import SYSTEMS, Preset, find_preset
from vclab.systems.rendering import Voice


def train(
    method: str,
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
    """Train on folders of recordings, or on a corpus's training split. Lesson 00.

    `nmf` uses the lips when the source is video, unless `lips=False`. Further keywords replace
    settings of the preset, as in `train("nmf", corpus="grid", sparsity=0.2)`.
    """
    chosen = find_preset(method, preset).changed(**settings)
    if method == "neural-exemplar":
        require_extra("neural", method)  # before the slow part
    source, target = _training_speech(method, source, target, corpus)
    targets = read_speaker(target, chosen.analysis, target_speaker)
    sources = [] if source is None else read_speaker(source, chosen.analysis, source_speaker)
    for role, speech in {"The target": targets, "The source": sources}.items():
        if speech and (shortage := screening.shortage(speech, role)):
            raise VclabError(shortage)
    if sources:
        sources = well_paired(sources, targets)
    if lips and method == "nmf":
        sources = with_lips_if_filmed(sources, mouth_box)
    return fit(method, preset, chosen, sources, targets)


def fit(
    method: str, name: str, preset: Preset, sources: Sequence[Features], targets: Sequence[Features]
) -> Model:
    """Train on speech that has been analysed already."""
    voice = Voice.of(targets)
    system = SYSTEMS[method].fit(sources, targets, preset.settings)
    return Model(method, name, preset.analysis, system, preset.rendering, voice)


def _training_speech(
    method: str, source: Speech | None, target: Speech | None, corpus: str | Corpus | None
) -> tuple[Speech | None, Speech]:
    needs_source = SYSTEMS[method].NEEDS_SOURCE
    if corpus is not None:
        if source is not None or target is not None:
            raise VclabError("Give either a corpus or your own recordings, not both.")
        corpus = load_corpus(corpus) if isinstance(corpus, str) else corpus
        if needs_source:
            return corpus.source_train, corpus.target_train
        return None, corpus.target_only_train
    if target is None:
        raise VclabError("Give the target speaker's recordings (--target), or a corpus (--corpus).")
    if needs_source and source is None:
        raise VclabError(f"{method} also needs the source speaker's recordings (--source).")
    if not needs_source and source is not None:
        raise VclabError(f"{method} learns from the target alone. Leave the source out.")
    return source, target
