"""Changing the pitch of a waveform by pitch-synchronous overlap-add (PSOLA). Lesson 12.

The idea is Moulines and Charpentier's (1990): cut a grain round each pulse of the vocal folds, and
lay the grains down again closer together or farther apart.
"""

import numpy as np
import soxr
from scipy import ndimage

from vclab.speech.features import Features
from vclab.speech.recording import Recording
from vclab.support.parallel import chunks
from vclab.support.types import Array

POINTS = 16  # in each cycle, while looking for its pulse
FINER = 8  # a grain is placed to an eighth of a sample
BLEND = 1.5  # pulses on each side that a grain is mixed from: a grain repeated as it is buzzes


def pulse_times(speech: Features) -> Array:
    """The moment of each pulse in seconds, carried on through unvoiced frames."""
    samples, rate = speech.samples, speech.analysis.rate
    seconds = np.arange(len(samples)) / rate
    turned = np.cumsum(_contour(speech.f0, speech.times, seconds)) / rate
    cycles = np.arange(0, turned[-1], 1 / POINTS)  # on this clock, every cycle is equally long
    times = np.interp(cycles, turned, seconds)
    width = round(rate / np.median(speech.f0[speech.f0 > 0]) / POINTS) | 1
    wave, bursts = (
        np.interp(times, seconds, ndimage.uniform_filter1d(values, width))
        for values in (samples, np.diff(samples, prepend=0) ** 2)
    )
    # The fundamental's phase follows every small change of the period, which F0 is too smooth for.
    fundamental = _smoothed(wave * np.exp(-2j * np.pi * cycles), 2)
    cycles += np.unwrap(np.angle(fundamental)) / (2 * np.pi)
    # Where in its cycle the burst of energy comes changes only slowly.
    trust = np.abs(fundamental) * np.interp(times, speech.times, speech.f0 > 0)
    beat = trust * bursts / (_smoothed(bursts, 2) + 1e-20) * np.exp(-2j * np.pi * cycles)
    cycles = np.maximum.accumulate(cycles + np.unwrap(np.angle(_smoothed(beat, 20))) / (2 * np.pi))
    return np.interp(np.arange(np.ceil(cycles[0]), cycles[-1]), cycles, times)


def with_pitch(sound: Recording, speech: Features, f0: Array) -> Array:
    """The samples of `sound`, which `speech` describes, with the pitch `f0` where it is voiced."""
    if not (f0.any() and speech.f0.any()) or len(pulses := pulse_times(speech) * sound.rate) < 3:
        return sound.samples
    frames, numbers = speech.times * sound.rate, np.arange(len(pulses))
    ratios = _contour(f0, frames, pulses) / _contour(speech.f0, frames, pulses)
    turned = np.cumsum(ratios) - ratios[0]
    wanted = np.interp(np.arange(turned[-1]), turned, numbers)  # new pulses, among the old ones
    near_voice = ndimage.maximum_filter1d(speech.f0 > 0, speech.analysis.frames_in(0.04) | 1)
    wanted = wanted[np.interp(np.interp(wanted, numbers, pulses), frames, near_voice) > 0]
    output = np.zeros(len(sound.samples), np.float32)
    for part in chunks(len(wanted), 200):
        nearby = np.round(wanted[part, None]) + np.arange(-1, 2)
        weights = np.maximum(BLEND - np.abs(nearby - wanted[part, None]), 0)
        weights /= weights.sum(axis=1, keepdims=True)
        crowding = np.interp(wanted[part, None], numbers, ratios)
        weights /= np.sqrt(crowding)  # more grains, each softer
        places = np.interp(wanted[part], numbers, pulses).repeat(3)
        chosen = nearby.clip(1, len(pulses) - 2).astype(int).ravel()
        grains = pulses[chosen[:, None] + np.arange(-1, 2)]
        _add_grains(output, sound.samples, grains, places, weights.ravel())
    voiced = ndimage.uniform_filter1d(1.0 * (speech.f0 > 0), 2)
    voicing = np.interp(np.arange(len(output)), frames, voiced)
    return (sound.samples + voicing * (output - sound.samples)).astype(np.float32)


def _add_grains(
    output: Array, samples: Array, pulses: Array, places: Array, weights: Array
) -> None:
    """Grain g fades in from pulses[g, 0] and out to pulses[g, 2]. Its middle goes to places[g]."""
    before, after = np.diff(pulses).T
    starts, lengths = np.ceil(places - before).astype(int), (before + after).astype(int)
    grain = np.repeat(np.arange(len(places)), lengths)
    to = np.arange(len(grain)) + (starts - np.cumsum(lengths) + lengths)[grain]
    offsets = (to - places[grain]).astype(np.float32)
    reach = np.where(offsets < 0, before[grain], after[grain]).astype(np.float32)
    window = 0.5 + 0.5 * np.cos(np.pi * offsets / reach)
    first = max(int(pulses.min()) - 64, 0)
    fine = soxr.resample(samples[first : int(pulses.max()) + 64], 1, FINER)
    positions = FINER * (offsets + (pulses[:, 1] - first)[grain])
    faded = weights[grain] * window * fine.take((positions + 0.5).astype(int), mode="clip")
    np.add.at(output, to.clip(0, len(output) - 1), faded.astype(np.float32))


def _contour(f0: Array, times: Array, wanted_times: Array) -> Array:
    return np.exp(np.interp(wanted_times, times[f0 > 0], np.log(f0[f0 > 0])))


def _smoothed(values: Array, cycles: int) -> Array:
    width = cycles * POINTS
    return ndimage.uniform_filter1d(ndimage.uniform_filter1d(values, width), width)
