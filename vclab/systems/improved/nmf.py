"""Exemplars of mel bands with context, whose twins are mixed as mel-cepstra. Lesson 12."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field
from scipy import ndimage

from vclab.algorithms.alignment import stack_neighbours
from vclab.algorithms.neighbours import nearest
from vclab.algorithms.nmf import Activity, Solver, unit_sum
from vclab.speech import spectrum
from vclab.speech.features import Features
from vclab.speech.pitch import with_voicing
from vclab.support.settings import Count, FrameStep, Share, Weight
from vclab.support.types import Array
from vclab.systems.exemplars import Exemplars
from vclab.systems.interface import Converted
from vclab.systems.papers import nmf as paper
from vclab.systems.rendering import NOISY_DB, cleanliness, noisiness, restore_variance
from vclab.systems.training_speech import TrainingSpeech

Step = Annotated[int, Field(ge=0, le=200)]  # in frames

FOCUS_DECAY = 0.25  # from one audio neighbour to the next, on clean input
QUIET_DB = (30, 40)  # the SNRs between which λ fades out
LIP_WEIGHTS = (10, 30), (1.0, 2.0)  # β at two SNRs
NEIGHBOURS = 12
VOTES = (0.3, 0.7)  # the share of voiced exemplars needed with, and against, the pitch tracker


@dataclass(frozen=True, eq=False, repr=False)
class ContextNmf:
    NEEDS: ClassVar = paper.ExemplarNmf.NEEDS

    mel_bands: int | None
    audio_neighbours: int
    audio_step: int
    lip_step: int
    remove_lip_mean: bool
    log_domain: bool
    band_gains: Array
    source_audio: Array  # (J, neighbours × bands)
    target: Array  # (J, 24) mel-cepstra, or (J, 513) magnitudes
    voicing: Array  # (J,): whether the source frame was voiced
    source_lips: Array | None = None  # (J, 250)
    lip_offset: Array | None = None

    @classmethod
    def fit(
        cls,
        speech: TrainingSpeech,
        *,
        mel_bands: Annotated[int, Field(ge=1, le=80)] | None = 28,  # None keeps every FFT bin
        audio_neighbours: Annotated[int, Field(ge=0, le=32)] = 8,  # on each side
        audio_step: Step = 4,
        flattening: Annotated[float, Field(ge=0, le=2)] = 0.3,  # 1 levels the average spectrum
        log_domain: bool = True,
        lip_offset: paper.LipOffset = "per-coefficient",
        lip_step: Step = 8,
        remove_lip_mean: bool = True,
        exemplar_step: FrameStep = 1,  # keep every nth frame
        max_exemplars: Count = 40_000,
    ) -> Self:
        exemplars = Exemplars(speech, max_exemplars, exemplar_step)
        average = exemplars.source_rows(lambda one: _bands(one, mel_bands)).mean(axis=0)
        gains = (average / average.max() + 1e-4) ** -flattening
        audio = exemplars.source_rows(
            lambda one: _segments(_bands(one, mel_bands) * gains, audio_neighbours, audio_step)
        )
        target = exemplars.target_rows((lambda one: one.timbre) if log_domain else paper.twin_part)
        voicing = exemplars.source_rows(lambda one: one.f0 > 0)
        layout = mel_bands, audio_neighbours, audio_step, lip_step, remove_lip_mean, log_domain
        system = cls(*layout, gains, audio, target, voicing)
        if not speech.has_lips:
            return system
        offset = paper.lift(map(system._lips, speech.all_sources), lip_offset)
        lips = exemplars.source_rows(lambda s: paper.lip_part(system._lips(s), offset, lip_step))
        return replace(system, source_lips=lips, lip_offset=offset)

    summary = paper.ExemplarNmf.summary

    @property
    def is_whole(self) -> bool:
        return self.source_audio.shape[1] == (2 * self.audio_neighbours + 1) * len(self.band_gains)

    def convert(
        self,
        source: Features,
        *,
        audio_weight: Weight = 1.0,
        lip_weight: Weight | None = None,  # None chooses β by the SNR
        sparsity: Weight = 0.14,
        solver: Solver = "active-set",
        use_noise_dictionary: bool = False,  # after the denoiser, it would only take speech
        audio_decay: Share = 0.65,  # in weight, from one neighbour to the next
        focus_when_clean: bool = True,
        smoothing_seconds: Share = 0.0125,
        exemplar_share: Share = 0.0,  # how far to pull the mix towards the twins most like it
        exemplar_voicing: bool = False,
        frame_step: FrameStep = 1,  # solve every nth frame
    ) -> Converted[paper.Explanation]:
        if focus_when_clean:
            # With no noise to see through, far neighbours stand in the way of a close match,
            # and λ would only hand speech to the noise exemplars.
            audio_decay *= (FOCUS_DECAY / max(audio_decay, 1e-9)) ** cleanliness(source)
            sparsity *= float(np.interp(source.snr_db, QUIET_DB, [1, 0]))
        bands = _bands(source, self.mel_bands)
        heard = _segments(bands * self.band_gains, self.audio_neighbours, self.audio_step)
        heard = _tapered(heard, self.audio_neighbours, audio_decay)
        known = _tapered_dictionary(self, audio_decay)
        streams = [(audio_weight, heard, known)]
        if source.lips is not None and self.source_lips is not None:
            beta = np.interp(source.snr_db, *LIP_WEIGHTS) if lip_weight is None else lip_weight
            seen = paper.lip_part(self._lips(source), self.lip_offset, self.lip_step)
            streams.append((float(beta), seen, self.source_lips))
        noise_frames = paper.margins(source, paper.NOISE_EXEMPLARS * use_noise_dictionary)
        frames, dictionary = paper.joined(streams)
        noise_rows = np.unique(noise_frames // frame_step)
        solved = paper.explain(frames[::frame_step], dictionary, noise_rows, sparsity, solver)
        rows = np.minimum(np.arange(len(frames)) + frame_step // 2, len(frames) - 1) // frame_step
        found = paper.Explanation(
            activity=solved["activity"][rows],
            noise_activity=solved["noise_activity"][rows],
            noise_frames=(noise_frames := noise_rows * frame_step),
        )

        activity, width = found["activity"], smoothing_seconds / source.analysis.hop_seconds
        if self.log_domain:
            middle = (heard.shape[1] - bands.shape[1]) // 2 + np.arange(bands.shape[1])
            speech = _smoothed(activity @ known[:, middle], width)
            noise = _smoothed(found["noise_activity"] @ heard[noise_frames][:, middle], width)
            timbre = _mean(self.target, activity, width)
            if share := exemplar_share * (1 - noisiness(source)):  # a clear wrong sound costs words
                real = _smoothed(self._twins_like(timbre, source.is_speech, frame_step), width)
                timbre += share * (real - timbre)
            converted = source.with_timbre(timbre)
            kept = self._kept_share(source, bands, speech / (speech + noise + 1e-12))
            converted = converted.with_power(source.power * kept)
        else:
            converted = paper.rebuild(source, activity, self.target)
        if exemplar_voicing and source.snr_db < NOISY_DB:
            # Noise hides voicing from the pitch tracker, and other talkers lend it their own.
            votes = _mean(self.voicing[:, None], activity, width)[:, 0]
            voiced = votes > np.where(source.f0 > 0, *VOTES)
            converted = converted.with_f0(with_voicing(source.f0, voiced))
        return Converted(converted, found)

    def _lips(self, source: Any) -> Array:
        return source.lips - self.remove_lip_mean * source.lips.mean(axis=0)  # less the lighting

    def _twins_like(self, timbre: Array, is_speech: Array, step: int) -> Array:
        """For each of (frames, 24), the mean of its nearest twins. A mix of many is flatter."""
        centre = self.target.mean(axis=0)
        sharp = restore_variance(timbre, is_speech, self.target.var(axis=0), 1)
        return nearest(sharp - centre, self.target - centre, NEIGHBOURS, step=step) @ self.target

    def _kept_share(self, source: Features, bands: Array, mask: Array) -> Array:
        """How much of each frame's power gets through a Wiener filter, (frames,)."""
        widths, analysis = np.ones(bands.shape[1]), source.analysis
        if self.mel_bands:
            widths = spectrum.mel_triangles(
                analysis.spectrum_bins, self.mel_bands, analysis.warping
            ).mean(axis=0)
        return ((mask * bands) ** 2 @ widths) / (bands**2 @ widths + 1e-20)


def _bands(features: Features, count: int | None) -> Array:
    magnitudes = features.spectrum
    return spectrum.mel_bands(magnitudes, count, features.analysis.warping) if count else magnitudes


def _segments(bands: Array, neighbours: int, step: int) -> Array:
    return unit_sum(stack_neighbours(bands, neighbours, step))


def _tapered(segments: Array, neighbours: int, decay: float) -> Array:
    """Weight each neighbour by its distance, and drop those that are not worth their time."""
    weights = (decay ** np.abs(np.arange(-neighbours, neighbours + 1))).astype(np.float32)
    kept = segments.reshape(len(segments), len(weights), -1)[:, weights > 0.01]
    return unit_sum((kept * weights[weights > 0.01, None]).reshape(len(segments), -1))


@lru_cache(maxsize=1)  # one file after another asks for the same
def _tapered_dictionary(system: ContextNmf, decay: float) -> Array:
    return _tapered(system.source_audio, system.audio_neighbours, decay)


def _smoothed(values: Array, width: float) -> Array:
    return ndimage.gaussian_filter1d(values, width, axis=0) if width > 1e-3 else values


def _mean(values: Array, activity: Activity, width: float) -> Array:
    """Exemplars' values (J, n) → (frames, n). A frame with no activity gets their mean."""
    totals = _smoothed(activity @ values + 1e-5 * values.mean(axis=0), width)
    return totals / _smoothed(activity.sum(axis=1) + 1e-5, width)[:, None]
