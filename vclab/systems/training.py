"""From folders or a corpus to a trained model."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from vclab.corpora.catalogue import load_corpus
from vclab.corpora.corpus import Corpus, Utterance
from vclab.corpora.folder import read_folder
from vclab.speech import screening
from vclab.speech.features import Features, analyse_all, check_has_speech, check_usable, with_lips
from vclab.speech.media import check_total_length
from vclab.speech.recording import Box, Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.support.errors import VclabError
from vclab.support.extras import require_extra
from vclab.support.notices import notify
from vclab.support.parallel import keep_usable
from vclab.support.types import AnyPath
from vclab.systems.methods import SYSTEMS, Preset, find_preset
from vclab.systems.model import Model
from vclab.systems.rendering import Voice

Speech = AnyPath | Sequence[Utterance | Recording]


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
        sources = _well_paired(sources, targets)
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


def read_speaker(
    speech: Speech, analysis: Analysis, speaker: Speaker | None = None
) -> list[Features]:
    """Read and analyse one speaker's recordings. Unusable ones are named and left out."""

    def read(item: Utterance | Recording) -> Recording:
        recording = item.load() if isinstance(item, Utterance) else item
        check_usable(recording)
        if concern := screening.clipping_concern(recording):
            notify(concern)
        return recording.resampled(min(recording.rate, analysis.rate))

    items = read_folder(speech) if isinstance(speech, str | PathLike) else speech
    if not items:
        raise VclabError("There are no recordings to train on.")
    check_total_length([item.path for item in items if isinstance(item, Utterance)])
    features = analyse_all(keep_usable(read, items, "Reading"), analysis, speaker)
    features = keep_usable(check_has_speech, features, "Checking")
    for concern in filter(None, map(screening.noise_concern, features)):
        notify(concern)
    return features


def _well_paired(sources: list[Features], targets: list[Features]) -> list[Features]:
    """The sources, less those whose partner would teach the model a wrong pairing."""
    pairing = screening.match_speakers(sources, targets)
    if len(pairing.problems) > len(pairing.pairs) / 2:
        first, count = next(iter(pairing.problems.values())), len(pairing.problems)
        raise VclabError(f"{count} of {len(pairing.pairs)} pairs are unusable, such as {first}")
    if pairing.pairs:
        for remark in pairing.remarks:
            notify(remark)
    for problem in pairing.problems.values():
        notify(f"Left out {problem}")
    unwanted = {source for source, _ in pairing.problems}
    return [source for source in sources if source not in unwanted]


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


def with_lips_if_filmed(sources: list[Features], mouth_box: Box | None = None) -> list[Features]:
    """Add the lips, if most recordings are video. Those with no face are named and left out."""

    def track(features: Features) -> Features:
        recording = features.recording
        if recording.video and mouth_box:
            recording = replace(recording, video=replace(recording.video, mouth_box=mouth_box))
        return with_lips(replace(features, recording=recording))

    filmed = sum(source.recording.video is not None for source in sources)
    if filmed > len(sources) / 2:
        return keep_usable(track, sources, "Following the lips")
    if filmed:
        notify(f"Only {filmed} of {len(sources)} source files are video, so lips are not used.")
    return sources
