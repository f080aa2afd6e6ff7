"""Analysis and synthesis: Recording → Features → Recording."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import ndimage

from vclab.speech import world
from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.detection import detect_speech, estimate_snr_db
from vclab.speech.envelope import BINS, spectral_envelope
from vclab.speech.files import bandwidth
from vclab.speech.files.cleaning import cleaned
from vclab.speech.passages import split_passages
from vclab.speech.pitch import estimate_pitch_range, follow_pitch
from vclab.speech.recording import Recording, Segment
from vclab.speech.settings import Analysis, Speaker
from vclab.speech.spectrum import magnitude_spectrum
from vclab.support.cache import disk_cached
from vclab.support.errors import VclabError
from vclab.support.parallel import map_threads
from vclab.support.types import Array
lazy from vclab.speech.video.lips import lips_at
lazy from vclab.speech.video.mouth import track_mouth

SHORTEST_SECONDS = 0.1
NOTE_SECONDS = 5  # a steady pitch that lasts longer is taken for an instrument or a machine
HELD_SECONDS = 600  # of recordings, beyond which their envelopes are not kept in memory
PEAK = 0.99
LIMITER_SECONDS = 0.02  # a pitch period at least, or the gain would itself be a sound
SILENT_POWER = 1e-16


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """Speech frame by frame. Lesson 01.

    The `with_…` methods describe a sound that nobody has made yet. So their results keep only
    the name and the labels of `recording`, and have no samples, spectrum or lips.
    """

    recording: Recording  # at the analysis rate
    analysis: Analysis
    f0: Array  # (frames,) in Hz, zero where unvoiced
    envelope: Array  # (frames, 513) power
    is_speech: Array  # (frames,)
    lips: Array | None = None  # (frames, 50) DCT coefficients of the mouth
    mouth_lost: Array | bool = False  # (frames,): where `lips` only bridge a gap
    passages: tuple[slice, ...] = (slice(None),)  # of frames, each with its own level and noise

    def __len__(self) -> int:
        return len(self.f0)

    def __repr__(self) -> str:
        return f"<Features of {self.recording.name}: {len(self)} frames>"

    @property
    def times(self) -> Array:
        """The centre of each frame in seconds, (frames,)."""
        return np.arange(len(self)) * self.analysis.hop_seconds

    @property
    def samples(self) -> Array:
        """The sound that was analysed, (samples,)."""
        if len(self.recording.samples) == 0:
            raise VclabError("Converted features have no sound yet. Synthesise them first.")
        return self.recording.samples

    @property
    def spectrum(self) -> Array:
        """The sound's magnitude spectra, (frames, bins)."""
        return magnitude_spectrum(self.samples, self.analysis)

    @property
    def power(self) -> Array:
        """The mean square of the sound that each frame describes, (frames,)."""
        return self.envelope.mean(axis=1)

    @cached_property
    def mel_cepstrum(self) -> Array:
        """The envelope as c0 … c24, (frames, 25)."""
        order, warping = self.analysis.cepstrum_order, self.analysis.warping
        return to_mel_cepstrum(self.envelope, order, warping)

    @property
    def timbre(self) -> Array:
        """c1 … c24, (frames, 24): the envelope's shape, without its loudness."""
        return self.mel_cepstrum[:, 1:]

    @property
    def speech_level(self) -> Array:
        """The mean c0 of the speech in each frame's passage, (frames,)."""
        c0 = self.mel_cepstrum[:, 0]
        level = np.full(len(self), c0[self.is_speech].mean())
        for part in self.passages:
            if self.is_speech[part].any():
                level[part] = c0[part][self.is_speech[part]].mean()
        return level

    @property
    def sees_mouth(self) -> Array:
        """Where `lips` describe a mouth that is really in the picture, (frames,)."""
        return np.full(len(self), self.lips is not None) & ~np.asarray(self.mouth_lost)

    @cached_property
    def snr_db(self) -> float:
        """How far the speech stands above the pauses of its own passage, on average. Lesson 05."""
        power, ratios = self.power, np.empty(len(self))
        for part in self.passages:
            ratios[part] = estimate_snr_db(power[part], self.is_speech[part])
        return float(ratios[self.is_speech].mean()) if self.is_speech.any() else -np.inf

    def with_envelope(self, envelope: Array) -> Features:
        """These features with another envelope, (frames, 513)."""
        labels = replace(self.recording, samples=np.zeros(0, np.float32), video=None)
        return replace(self, recording=labels, envelope=envelope, lips=None)

    def with_f0(self, f0: Array) -> Features:
        """These features with another pitch, (frames,), in Hz and zero where unvoiced."""
        return replace(self.with_envelope(self.envelope), f0=f0)

    def with_mel_cepstrum(self, mel_cepstrum: Array) -> Features:
        """These features with the envelope that `mel_cepstrum`, (frames, 25), describes."""
        envelope = to_envelope(mel_cepstrum.astype(np.float32), BINS, self.analysis.warping)
        return self.with_envelope(envelope)

    def with_power(self, power: Array) -> Features:
        """These features with each frame turned up or down to `power`, (frames,)."""
        gains = np.maximum(power, SILENT_POWER) / self.power
        return self.with_envelope(self.envelope * gains[:, None].astype(np.float32))

    def with_timbre(self, timbre: Array) -> Features:
        """These features with new c1 … c24, (frames, 24), and every frame as loud as it was."""
        if np.shape(timbre) != (wanted := (len(self), self.analysis.cepstrum_order)):
            raise VclabError(f"The new timbre has shape {np.shape(timbre)}, and needs {wanted}.")
        return self.with_mel_cepstrum(np.pad(timbre, ((0, 0), (1, 0)))).with_power(self.power)

    def with_labels(self, **changes: Any) -> Features:
        """These features with other facts about the same sound, such as `lips` or `recording`."""
        vars(changed := copy.copy(self)).update(changes)
        return changed

    def slimmed(self) -> Features:
        """The same in a fifth of the memory. The envelope is worked out again when it is read."""
        slim = object.__new__(_SlimFeatures)
        vars(slim).update(vars(self), mel_cepstrum=self.mel_cepstrum, snr_db=self.snr_db)
        del vars(slim)["envelope"]
        return slim

    def frames_of(self, segment: Segment) -> Array:
        """The indices of the frames within a word or a phone."""
        start, end = map(self.analysis.frames_in, (segment.start_seconds, segment.end_seconds))
        return np.arange(max(start, 0), min(end, len(self)))


class _SlimFeatures(Features):
    def __getattr__(self, name: str) -> Array:
        if name != "envelope":
            raise AttributeError(name)
        return _envelope_of(self)


@lru_cache(maxsize=4)  # each word of a recording may ask in turn
def _envelope_of(features: Features) -> Array:
    return spectral_envelope(features.samples, features.f0, features.analysis)


def analyse(
    recording: Recording, analysis: Analysis | None = None, speaker: Speaker | None = None
) -> Features:
    """Pitch, envelope and speech detection, at the analysis rate. Lesson 01."""
    return analyse_all([recording], analysis, speaker)[0]


def analyse_all(
    recordings: Sequence[Recording],
    analysis: Analysis | None = None,
    speaker: Speaker | None = None,
) -> list[Features]:
    """`analyse` one speaker's recordings on all cores, with a progress bar. Lesson 03."""
    analysis, speaker = analysis or Analysis(), speaker or Speaker()
    for recording in recordings:
        check_usable(recording)
    pitch_range = speaker.pitch_range_hz or estimate_pitch_range(recordings)
    is_much = len(recordings) > 1 and sum(one.seconds for one in recordings) > HELD_SECONDS

    def passage(samples: Array, recorded_rate: int) -> tuple[Array, ...]:
        if recorded_rate < analysis.rate == bandwidth.WIDE.rate:
            samples = bandwidth.widened(samples, recorded_rate)
        samples = cleaned(Recording(samples, analysis.rate)).samples
        return samples, *_streams(samples, analysis, speaker, pitch_range)

    def whole(recording: Recording) -> Features:
        parts = split_passages(recording.resampled(analysis.rate).samples, analysis)
        sounds, *streams = zip(*(passage(part, recording.rate) for part in parts), strict=True)
        # A passage's last frame is the next one's first.
        f0, envelope, is_speech = (
            np.concatenate([*(one[:-1] for one in stream), stream[-1][-1:]]) for stream in streams
        )
        edges = np.cumsum([0, *map(len, parts[:-1])]) // analysis.hop_samples
        passages = tuple(slice(*pair) for pair in pairwise([*edges.tolist(), None]))
        for part in passages if len(passages) > 1 else ():
            if len(f0[part]) < analysis.frames_in(NOTE_SECONDS) and (f0[part] > 0).mean() > 0.9:
                is_speech[part] = True  # a sung note has no pauses to stand out from
        recording = replace(recording, samples=np.concatenate(sounds), rate=analysis.rate)
        features = Features(recording, analysis, f0, envelope, is_speech, passages=passages)
        return features.slimmed() if is_much else features

    return map_threads(whole, recordings, "Analysing")


@disk_cached
def _streams(
    samples: Array, analysis: Analysis, speaker: Speaker, pitch_range: tuple[float, float]
) -> tuple[Array, Array, Array]:
    """One passage's F0, its envelope, and where there is speech."""
    spectrum = magnitude_spectrum(samples, analysis)
    is_speech = detect_speech(spectrum, analysis, speaker.speech_range_db)
    track = world.track_pitch if speaker.pitch_range_hz else follow_pitch
    f0 = track(samples, analysis, pitch_range)
    return f0, spectral_envelope(samples, f0, analysis), is_speech


def with_lips(features: Features) -> Features:
    """The features with the mouth's coefficients at every frame. Lesson 04."""
    if features.recording.video is None:
        raise VclabError(f"{features.recording.name}: has no video to take lips from.")
    track = track_mouth(features.recording.video)
    lost = np.interp(features.times, track.times, ~track.sees_mouth) > 0
    return features.with_labels(lips=lips_at(track, features.times), mouth_lost=lost)


def synthesise(features: Features, aperiodicity: Array) -> Recording:
    """Sound from features and an aperiodicity of shape (frames, 513). Lesson 01."""
    samples = world.synthesise(features.f0, features.envelope, aperiodicity, features.analysis)
    return as_recording(samples, features.recording)


def aperiodicity_of(features: Features) -> Array:
    """WORLD's third stream, (frames, 513). It is the slowest, and only synthesis needs it."""
    return world.aperiodicity(features.samples, features.f0, features.analysis)


def as_recording(samples: Array, original: Recording) -> Recording:
    """New samples with the original's length and labels, turned down where they would clip."""
    samples = samples[: len(original.samples) or None]
    if np.abs(samples).max() > PEAK:
        width = round(LIMITER_SECONDS * original.rate) | 1
        gains = ndimage.minimum_filter1d(PEAK / np.maximum(np.abs(samples), PEAK), width)
        samples = samples * ndimage.uniform_filter1d(gains, width)
    return replace(original, samples=samples.astype(np.float32, copy=False), video=None)


def check_usable(recording: Recording) -> None:
    """Raise if the recording is one that no analysis can use."""
    name = recording.name
    if recording.seconds < SHORTEST_SECONDS:
        raise VclabError(f"{name}: lasts under {SHORTEST_SECONDS} s. Record a whole sentence.")
    if not np.isfinite(recording.samples).all():
        raise VclabError(f"{name}: holds NaN or infinite samples. Export it again.")
    if np.ptp(recording.samples) == 0:
        raise VclabError(f"{name}: is silent. Check the microphone and record it again.")


def check_has_speech(features: Features) -> Features:
    """Raise if next to no speech was detected."""
    if features.is_speech.sum() < features.analysis.frames_in(SHORTEST_SECONDS):
        raise VclabError(
            f"{features.recording.name}: no speech was found. "
            "Record a whole sentence, closer to the microphone."
        )
    return features
