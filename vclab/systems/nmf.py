"""Exemplar-based conversion in noise, with or without lips (NMF paper §3). Lessons 03 to 05."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
from scipy import ndimage, sparse

from vclab.algorithms.nmf import Activity, estimate_activity
from vclab.speech.detection import cleanliness, clear_of_speech, estimate_snr_db
from vclab.speech.features import SILENT_POWER, Features
from vclab.speech.pairing import parallel_stretches
from vclab.speech.pitch import with_voicing
from vclab.support.errors import VclabError
from vclab.support.notices import notify
from vclab.support.parallel import chunks
from vclab.support.types import Array
from vclab.systems import exemplars
from vclab.systems.exemplars import NmfSettings
from vclab.systems.interface import Mapping

MAX_NOISE_EXEMPLARS = 400
NOISY_DB = 15
QUIET_DB = (30, 40)  # the SNRs between which λ fades out
VOTES = (0.3, 0.7)  # the share of voiced exemplars needed with, and against, the pitch tracker
LIP_WEIGHT_BY_SNR_DB = {10: 1.0, 30: 2.0}


@dataclass(frozen=True, eq=False, repr=False)
class ExemplarNmf:
    """Parallel dictionaries: row j of each array describes the same sound."""

    NEEDS_SOURCE: ClassVar = True
    ADJUSTABLE: ClassVar = frozenset(
        {"audio_weight", "lip_weight", "sparsity", "solver", "use_noise_dictionary"}
        | {"smoothing_seconds", "exemplar_voicing", "audio_decay", "focus_when_clean"}
    )

    settings: NmfSettings
    source_audio: Array  # (J, D)
    source_lips: Array | None  # (J, 250)
    target: Array  # (J, 513) magnitudes, or (J, 24) mel-cepstra
    voicing: Array  # (J,): whether the source frame was voiced
    band_gains: Array
    lip_offset: Array | None

    @classmethod
    def fit(
        cls, sources: Sequence[Features], targets: Sequence[Features], settings: NmfSettings
    ) -> Self:
        """Build the dictionaries (§3.2). There is nothing to learn: the frames are the model."""
        pairs = [stretch.aligned() for stretch in parallel_stretches(sources, targets)]
        frames, averager = exemplars.twin_averager(pairs)
        kept = _evenly(np.arange(averager.shape[0]), settings.max_exemplars)
        if len(kept) < (offered := averager.shape[0]):
            notify(f"The dictionary was thinned from {offered:,} to {len(kept):,} exemplars.")
        twins = [exemplars.target_part(p.target, p.target_frames, settings) for p in pairs]
        places = np.cumsum([len(rows) for rows in frames.values()])[:-1]
        is_kept = np.split(np.isin(np.arange(offered), kept), places)
        thinned = {s: rows[own] for (s, rows), own in zip(frames.items(), is_kept, strict=True)}
        voicing = np.concatenate([source.f0[rows] > 0 for source, rows in thinned.items()])

        bands = {source: exemplars.audio_bands(source, settings) for source in frames}
        average = np.mean([bands[source][rows].mean(axis=0) for source, rows in frames.items()], 0)
        gains = (average / average.max() + 1e-4) ** -settings.flattening
        audio = [
            exemplars.audio_part(bands[s], gains, settings)[rows] for s, rows in thinned.items()
        ]

        lips = offset = None
        if all(source.lips is not None for source in sources):
            offset = exemplars.lip_offset(sources, settings)
            parts = [
                exemplars.lip_part(exemplars.signed_lips(source, settings), offset, settings)[rows]
                for source, rows in thinned.items()
            ]
            lips = np.vstack(parts)
        target = averager[kept] @ np.vstack(twins)
        return cls(settings, np.vstack(audio), lips, target, voicing, gains, offset)

    @property
    def summary(self) -> str:
        return f"{len(self.target):,} exemplars {'with' if self.uses_lips else 'without'} lips"

    @property
    def uses_lips(self) -> bool:
        return self.source_lips is not None and self.settings.lip_weight != 0

    def convert(self, source: Features) -> Mapping:
        """Explain the input with source and noise exemplars, then rebuild it from the target's."""
        frames, speech_dictionary, lip_weight = self.joint_problem(source)
        noise_frames = self.noise_frames(source)
        dictionary = np.vstack([speech_dictionary, frames[noise_frames]])  # Eq. 2
        is_speech_exemplar = np.arange(len(dictionary)) < len(speech_dictionary)
        sparsity = self._sparsity(source) * is_speech_exemplar
        activity = self._activity(frames, dictionary, sparsity)  # Eq. 3
        del frames  # for a long recording, this is a lot of memory
        speech, noise = activity[:, : len(self.target)], activity[:, len(self.target) :]
        converted = self.rebuild(source, speech)
        if self.settings.log_domain:
            power = self._speech_power(source, activity, dictionary)
            converted = converted.with_power(power)
        details = {
            "activity": speech,
            "noise_activity": noise,
            "noise_frames": noise_frames,
            "lip_weight": lip_weight,
        }
        return Mapping(converted, details)

    def joint_problem(self, source: Features) -> tuple[Array, Array, float]:
        """Eq. 3 as plain NMF on [α·audio, β·lips]: the frames, the dictionary, and β. Lesson 05."""
        settings = self.settings
        alpha, beta = settings.audio_weight, self._lip_weight(source)
        bands = exemplars.audio_bands(source, settings)
        audio = [exemplars.audio_part(bands, self.band_gains, settings), self.source_audio]
        if settings.audio_neighbours:
            audio = [exemplars.tapered(part, self._taper(source), settings) for part in audio]
        frames, dictionary = ([alpha * part] for part in audio)
        del audio  # for a long recording, this is a lot of memory
        if beta and self.source_lips is not None and self.lip_offset is not None:
            lips = exemplars.signed_lips(source, settings)
            frames.append(beta * exemplars.lip_part(lips, self.lip_offset, settings))
            dictionary.append(beta * self.source_lips)
        elif alpha == 0:
            raise VclabError("With no lips, an audio weight of zero leaves nothing to go by.")
        return np.hstack(frames), np.hstack(dictionary), beta

    def noise_frames(self, source: Features) -> Array:
        """Which of the input's own frames serve as noise exemplars. Lesson 05."""
        clear = np.flatnonzero(clear_of_speech(source.is_speech, source.analysis))
        return _evenly(clear, MAX_NOISE_EXEMPLARS if self.settings.use_noise_dictionary else 0)

    def rebuild(self, source: Features, activity: Activity) -> Features:
        """The target's features from the speech activities, (frames, J). Lesson 03."""
        if self.settings.log_domain:
            converted = source.with_timbre(self._weighted_mean(self.target, activity, source))
        else:
            magnitudes = activity @ self.target  # Eq. 7
            # Every frame was scaled to sum to one. Give it back the sum that it had.
            sums = source.spectrum.mean(axis=1, keepdims=True) * magnitudes.shape[1]
            converted = replace(source, envelope=(magnitudes * sums) ** 2 + SILENT_POWER)
        if (
            self.settings.exemplar_voicing
            and estimate_snr_db(source.power, source.is_speech) < NOISY_DB
        ):
            # Noise hides voicing from the pitch tracker, and other talkers lend it their own.
            votes = self._weighted_mean(self.voicing[:, None], activity, source)[:, 0]
            voiced = votes > np.where(source.f0 > 0, *VOTES)
            converted = replace(converted, f0=with_voicing(source.f0, voiced))
        return converted

    def _activity(self, frames: Array, dictionary: Array, sparsity: Array) -> Activity:
        if self.settings.solver == "active-set":
            return estimate_activity(frames, dictionary, sparsity)
        # The paper's solver holds frames × exemplars numbers, so it takes a second at a time.
        parts = []
        for part in chunks(len(frames), 200):
            dense = estimate_activity(
                frames[part], dictionary, sparsity, solver=self.settings.solver
            )
            parts.append(sparse.csr_array(dense * (dense > 1e-9)))
        return sparse.vstack(parts, format="csr")

    def _sparsity(self, source: Features) -> float:
        # λ tilts the fit towards the noise exemplars. With no noise, they would take speech.
        quiet = np.interp(estimate_snr_db(source.power, source.is_speech), QUIET_DB, [0, 1])
        return self.settings.sparsity * (1 - self.settings.focus_when_clean * float(quiet))

    def _taper(self, source: Features) -> Array:
        return exemplars.taper(cleanliness(source.power, source.is_speech), self.settings)

    def _lip_weight(self, source: Features) -> float:
        if source.lips is None or self.source_lips is None:
            return 0.0
        if self.settings.lip_weight is not None:
            return self.settings.lip_weight
        snr_db = estimate_snr_db(source.power, source.is_speech)
        return float(np.interp(snr_db, [*LIP_WEIGHT_BY_SNR_DB], [*LIP_WEIGHT_BY_SNR_DB.values()]))

    def _smoothed(self, values: Array, source: Features) -> Array:
        width = self.settings.smoothing_seconds / source.analysis.hop_seconds
        return ndimage.gaussian_filter1d(values, width, axis=0) if width else values

    def _weighted_mean(self, values: Array, activity: Activity, source: Features) -> Array:
        """Exemplars' values (J, n) → (frames, n). A frame with no activity gets their mean."""
        totals = self._smoothed(activity @ values + 1e-5 * values.mean(axis=0), source)
        return totals / self._smoothed(activity.sum(axis=1) + 1e-5, source)[:, None]

    def _speech_power(self, source: Features, activity: Activity, dictionary: Array) -> Array:
        """The input's power, (frames,), after a Wiener filter takes out the noise's share."""
        bands = exemplars.audio_bands(source, self.settings)
        middle = len(self._taper(source)) // 2 * bands.shape[1] + np.arange(bands.shape[1])
        wanted, unwanted = (
            self._smoothed(activity[:, rows] @ dictionary[rows, middle], source)
            for rows in (slice(len(self.target)), slice(len(self.target), None))
        )
        mask = wanted / (wanted + unwanted + 1e-12)
        widths = exemplars.band_widths(source, self.settings)
        kept = ((mask * bands) ** 2 @ widths) / (bands**2 @ widths + 1e-20)
        return source.power * kept


def _evenly(indices: Array, most: int) -> Array:
    """At most `most` of the indices, evenly spread."""
    if len(indices) <= most:
        return indices
    return indices[np.linspace(0, len(indices) - 1, most).round().astype(int)]
