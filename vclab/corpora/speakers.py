"""A speaker's recordings, read, analysed and screened."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike

from vclab.corpora.corpus import Utterance
from vclab.corpora.folder import read_folder
from vclab.speech.features import Features, analyse_all, check_has_speech, check_usable, with_lips
from vclab.speech.files import screening
from vclab.speech.files.media import check_total_length
from vclab.speech.pairing import telling_names
from vclab.speech.recording import Box, Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import keep_usable
from vclab.support.types import AnyPath

Speech = AnyPath | Sequence[Utterance | Recording]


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
    # Positions are noted now, since leaving a recording out would shift them.
    items = [
        one if isinstance(one, Utterance) else replace(one, name=name)
        for one, name in zip(items, telling_names(items), strict=True)
    ]
    check_total_length([item.path for item in items if isinstance(item, Utterance)])
    features = analyse_all(keep_usable(read, items, "Reading"), analysis, speaker)
    features = keep_usable(check_has_speech, features, "Checking")
    for concern in filter(None, map(screening.noise_concern, features)):
        notify(concern)
    return features


def well_paired(sources: list[Features], targets: list[Features]) -> list[Features]:
    """The sources that `screen_pairs` keeps."""
    return screen_pairs(sources, targets)[0]


def screen_pairs(
    sources: list[Features], targets: list[Features]
) -> tuple[list[Features], list[Features]]:
    """Both speakers' recordings, less those that would teach the model a wrong pairing."""
    pairing = screening.match_speakers(sources, targets)
    if len(pairing.problems) > len(pairing.pairs) / 2:
        first, count = next(iter(pairing.problems.values())), len(pairing.problems)
        raise VclabError(f"{count} of {len(pairing.pairs)} pairs are unusable, such as {first}")
    if pairing.pairs:
        for remark in pairing.remarks:
            notify(remark)
    for problem in pairing.problems.values():
        notify(f"Left out {problem}")
    proven = {one for pair in pairing.pairs if pair not in pairing.problems for one in pair}
    unwanted = {one for pair in pairing.problems for one in pair} - proven
    return [x for x in sources if x not in unwanted], [x for x in targets if x not in unwanted]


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
