"""The mel log spectrum approximation (MLSA) filter (Imai, 1983), and its excitation. Lesson 08.

A mel-cepstrum is the logarithm F(z) of a filter, so the filter itself is exp F(z). A Padé
approximation turns that exponential into a ratio of polynomials, which is a feedback circuit.
"""

from math import comb, factorial

import numpy as np
from numba import njit

from vclab.speech.settings import Analysis
from vclab.support.errors import VclabError
from vclab.support.parallel import chunks
from vclab.support.types import Array

PADE_ORDER = 7
PADE = np.array(
    [comb(PADE_ORDER, n) / comb(2 * PADE_ORDER, n) / factorial(n) for n in range(PADE_ORDER + 1)]
)
STABLE_RANGE = 7.0  # the largest |F| for which that approximation is stable and accurate


def excitation(f0: Array, analysis: Analysis, seed: int = 0) -> Array:
    """Pulses where F0 (frames,) is positive and white noise elsewhere, both with power 1."""
    positions = np.arange(len(f0) * analysis.hop_samples) / analysis.hop_samples
    signal = np.random.default_rng(seed).standard_normal(len(positions))
    if (voiced_frames := np.flatnonzero(f0)).size:
        cycles_per_sample = np.interp(positions, voiced_frames, f0[voiced_frames]) / analysis.rate
        starts_cycle = np.diff(np.floor(np.cumsum(cycles_per_sample)), prepend=0) > 0
        voiced = f0[np.minimum(positions.round().astype(int), len(f0) - 1)] > 0
        signal[voiced] = (starts_cycle / np.sqrt(cycles_per_sample))[voiced]
    return signal


def mlsa_filter(signal: Array, mel_cepstrum: Array, analysis: Analysis) -> Array:
    """Filter a signal by mel-cepstra (frames, order + 1), gliding from each frame to the next."""
    if not (np.isfinite(mel_cepstrum).all() and np.isfinite(signal).all()):
        raise VclabError("The MLSA filter needs finite samples and coefficients.")
    warping, hop = analysis.warping, analysis.hop_samples
    taps = mel_cepstrum.astype(float)
    for m in range(taps.shape[1] - 2, -1, -1):  # this form has no loop without a delay in it
        taps[:, m] -= warping * taps[:, m + 1]

    # exp F = (exp F/n)ⁿ, so a steep spectrum goes through a gentler filter several times.
    passes = int(_largest_log_gain(mel_cepstrum, taps[:, 0]) / STABLE_RANGE) + 1
    gains = np.interp(np.arange(len(signal)) / hop, np.arange(len(taps)), taps[:, 0])
    signal = signal * np.exp(gains)
    for _ in range(passes):
        signal = _exponential(signal, taps / passes, hop, warping)
    return signal


def _largest_log_gain(mel_cepstrum: Array, gains: Array) -> float:
    """The largest |F| at any frequency: the log magnitude and the phase together."""
    return max(
        np.abs(np.fft.rfft(mel_cepstrum[part], 128) - gains[part, None]).max()
        for part in chunks(len(gains))
    )


@njit(cache=True, nogil=True, fastmath=True)
def _exponential(signal: Array, taps: Array, hop: int, warping: float) -> Array:
    order = taps.shape[1] - 1
    output = np.empty(len(signal))
    # powers[n] is Fⁿ of the circuit's input. Each F is a chain of all-pass delays.
    powers, delays = np.zeros(PADE_ORDER + 1), np.zeros((order + 1, PADE_ORDER))
    before = np.zeros(PADE_ORDER)
    for t in range(len(signal)):
        frame, blend = min(t // hop, len(taps) - 1), t % hop / hop
        following = min(frame + 1, len(taps) - 1)
        for n in range(PADE_ORDER):
            before[n] = delays[1, n]
            delays[1, n] = (1 - warping**2) * powers[n] + warping * before[n]
        powers[:] = 0
        for m in range(1, order + 1):
            tap = (1 - blend) * taps[frame, m] + blend * taps[following, m]
            for n in range(PADE_ORDER):
                if m > 1:
                    old = delays[m, n]
                    delays[m, n] = before[n] + warping * (old - delays[m - 1, n])
                    before[n] = old
                powers[n + 1] += tap * delays[m, n]
        powers[0], forward = signal[t], 0.0
        for n in range(1, PADE_ORDER + 1):
            powers[0] += PADE[n] * powers[n] * (1 if n % 2 else -1)  # the denominator
            forward += PADE[n] * powers[n]  # the numerator
        output[t] = powers[0] + forward
    return output
