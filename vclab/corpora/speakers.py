"""A speaker's recordings, read, analysed and screened."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike

import numpy as np

from vclab.corpora.corpus import Utterance
from vclab.corpora.folder import read_folder
from vclab.speech.features import Features, analyse_all, check_has_speech, check_usable, with_lips
from vclab.speech.files import screening
from vclab.speech.files.media import check_total_length
from vclab.speech.pairing import telling_names
from vclab.speech.pieces import piece_of, spans_of
from vclab.speech.recording import Box, Recording
from vclab.speech.settings import Analysis, Speaker
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import attempt_all, map_threads
from vclab.support.types import AnyPath

LONGEST_WHOLE_MINUTES = 5  # a longer recording is analysed in pieces

type Speech = AnyPath | Sequence[Utterance | Recording]


@dataclass(frozen=True)
class Screened:
    """What reading one speaker's recordings brought to light."""

    speech: list[Features]
    failures: list[VclabError]  # one for each recording that is left out
    concerns: list[str]
    clipped_shares: dict[str, float]  # by name


def screen_speaker(
    items: Sequence[Utterance | Recording],
    analysis: Analysis,
    speaker: Speaker | None = None,
    prefix: str = "",
    is_paired: bool = False,
) -> Screened:
    """Read and analyse what can be, and look for faults. `prefix` goes before each name."""
    if not items:
        raise VclabError("There are no recordings to train on.")
    check_total_length([item.path for item in items if isinstance(item, Utterance)])

    def read(named: tuple[Utterance | Recording, str]) -> list[tuple[Recording, float, str | None]]:
        item, name = named
        whole = replace(item.load() if isinstance(item, Utterance) else item, name=prefix + name)
        if whole.seconds <= 60 * LONGEST_WHOLE_MINUTES or whole.words:
            return [measured(whole)]
        if is_paired:
            raise VclabError(f"{whole.name}: is too long to align. Split it into sentences.")
        usable, failures = attempt_all(lambda x: measured(piece_of(whole, x)), spans_of(whole))
        if not usable:
            raise failures[0]
        return usable

    def measured(whole: Recording) -> tuple[Recording, float, str | None]:
        check_usable(whole)
        smaller = whole.resampled(min(whole.rate, analysis.rate))  # which hides the clipping
        return smaller, screening.clipped_share(whole), screening.clipping_concern(whole)

    # Positions are noted first, since leaving a recording out would shift them.
    named = list(zip(items, telling_names(items), strict=True))
    pieces, unreadable = attempt_all(read, named, "Reading")
    readable = [*chain(*pieces)]
    analysed = analyse_all([one for one, _, _ in readable], analysis, speaker) if readable else []
    speech, speechless = attempt_all(check_has_speech, analysed)
    concerns = [concern for _, _, concern in readable if concern]
    concerns += chain(*map_threads(screening.concerns, speech))
    clipped_shares = {one.name: share for one, share, _ in readable}
    return Screened(speech, unreadable + speechless, concerns, clipped_shares)


def read_speaker(
    speech: Speech, analysis: Analysis, speaker: Speaker | None = None, is_paired: bool = False
) -> list[Features]:
    """Read and analyse one speaker's recordings. Unusable ones are named and left out."""
    items = read_folder(speech) if isinstance(speech, str | PathLike) else speech
    screened = screen_speaker(items, analysis, speaker, is_paired=is_paired)
    if len(screened.failures) > len(screened.speech):
        raise screened.failures[0]
    for notice in (*(f"Left out {failure}" for failure in screened.failures), *screened.concerns):
        notify(notice)
    return screened.speech


def screen_pairs(
    sources: list[Features], targets: list[Features]
) -> tuple[list[Features], list[Features]]:
    """Both speakers' recordings, less those that would teach the model a wrong pairing."""
    pairing = screening.match_speakers(sources, targets)
    if len(pairing.problems) > len(pairing.pairs) / 2:
        first, count = next(iter(pairing.problems.values())), len(pairing.problems)
        raise VclabError(f"{count} of {len(pairing.pairs)} pairs are unusable, such as {first}")
    if any(np.array_equal(x.samples, y.samples) for x, y in pairing.pairs):
        notify("The source and the target share a recording. Are they two different speakers?")
    if pairing.pairs:
        for remark in pairing.remarks:
            notify(remark)
    for problem in pairing.problems.values():
        notify(f"Left out {problem}")
    proven = {*pair for pair in pairing.pairs if pair not in pairing.problems}
    unwanted = {*pair for pair in pairing.problems} - proven
    return [x for x in sources if x not in unwanted], [x for x in targets if x not in unwanted]


def with_lips_if_filmed(sources: list[Features], mouth_box: Box | None = None) -> list[Features]:
    """Add the lips, if most recordings show a mouth. Those that do not are named and left out."""
    filmed = sum(source.recording.video is not None for source in sources)
    if filmed <= len(sources) / 2:
        if filmed:
            notify(f"Only {filmed} of {len(sources)} source files are video, so lips are not used.")
        return sources
    seen, lost = attempt_all(lambda one: with_whole_lips(one, mouth_box), sources, "Lips")
    if len(lost) > len(seen):
        if mouth_box:
            raise lost[0]
        notify(f"Lips are not used: {len(lost)} of {len(sources)} files fail, such as {lost[0]}")
        return sources
    for failure in lost:
        notify(f"Left out {failure}")
    return seen


def with_whole_lips(features: Features, mouth_box: Box | None = None) -> Features:
    """`with_lips`, for training: the mouth must be seen in all of the speech."""
    recording = features.recording
    if recording.video and mouth_box:
        recording = replace(recording, video=replace(recording.video, mouth_box=mouth_box))
    features = with_lips(features.with_labels(recording=recording))
    if lost := np.mean(~features.sees_mouth[features.is_speech]):
        raise VclabError(
            f"{recording.name}: the mouth is lost in {max(lost, 0.01):.0%} of the speech. "
            "Face the camera throughout, or give --mouth-box."
        )
    return features
