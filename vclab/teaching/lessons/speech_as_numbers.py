"""Lesson 01."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.fft import dct, idct
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from vclab.display.spectrograms import draw_power
from vclab.display.style import BLUE, GREEN, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import frame_distortion
from vclab.speech.cepstrum import to_envelope, to_mel_cepstrum
from vclab.speech.features import Features, aperiodicity_of, synthesise
from vclab.speech.pairing import Stretch, shared_stretches
from vclab.speech.settings import Analysis
from vclab.speech.spectrum import decibels, magnitude_spectrum, mel_bands, mel_triangles
from vclab.support.types import Array
from vclab.teaching import data
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, draw_pitch, draw_words, kilohertz
from vclab.teaching.widgets import Explorer, slider


def vowel_frame(speech: Features) -> int:
    """The loudest voiced frame."""
    return int((speech.power * (speech.f0 > 0)).argmax())


def waveform_view() -> Picture:
    speech = data.pair()[0]
    samples, rate = speech.recording.samples, speech.recording.rate
    seconds, centre = np.arange(len(samples)) / rate, speech.times[vowel_frame(speech)]
    figure, (whole, close) = new_figure(1, 2, height=2.4, width_ratios=[2.4, 1], sharey=True)
    whole.plot(seconds[::3], samples[::3], linewidth=0.5)
    whole.axvspan(centre - 0.02, centre + 0.02, color=ORANGE, alpha=0.6)
    whole.set(xlabel="Time (s)", ylabel="Pressure (full scale = 1)")
    draw_words(whole, speech)
    near = np.abs(seconds - centre) < 0.02
    close.plot(1000 * (seconds[near] - centre), samples[near], color=ORANGE, linewidth=1)
    close.set(title="The marked 40 ms", xlabel="Time (ms)")
    return Picture.of(figure, "A sentence's waveform, and 40 ms of a vowel that repeats itself.")


def window_view(window_ms: float) -> Panel:
    speech = data.pair()[0]
    analysis = Analysis(hop_seconds=0.001, window_seconds=window_ms / 1000)
    power = magnitude_spectrum(speech.samples, analysis) ** 2
    start = max(round(1000 * speech.times[vowel_frame(speech)]) - 300, 0)
    part = power[start : start + 601]
    figure, axes = new_figure(height=2.6)
    title, top = f"A window of {window_ms:g} ms", float(np.percentile(part, 99.9))
    draw_power(axes, part, (len(part) - 1) / 1000, analysis.rate, title, top)
    axes.set_ylim(0, 4)
    figure.colorbar(axes.images[0], label="Level (dB)", pad=0.015)

    voiced = np.flatnonzero((speech.f0 > 0) & speech.is_speech)
    rows, levels = np.minimum(5 * voiced, len(power) - 1), decibels(power)
    bins_apart = speech.f0[voiced, None] / (analysis.rate / 2) * (power.shape[1] - 1)

    def lines(harmonics: Array) -> float:
        on, between = (
            np.minimum((bins_apart * (harmonics + half)).round().astype(int), power.shape[1] - 1)
            for half in (0, 0.5)
        )
        return max(0.0, (levels[rows[:, None], on] - levels[rows[:, None], between]).mean())

    loudness = decibels(power.sum(axis=1))
    ripple = loudness - uniform_filter1d(loudness, 9)
    stripes = np.median((maximum_filter1d(ripple, 9) - minimum_filter1d(ripple, 9))[rows])
    caption = (
        f"Lines stand out by {lines(np.arange(2, 6)):.0f} dB at the low harmonics, and by "
        f"{lines(np.arange(10, 16)):.0f} dB higher up. Stripes stand out by {stripes:.0f} dB."
    )
    alt = f"A spectrogram of 0.6 s of speech, window {window_ms:g} ms."
    return Panel(Picture.of(figure, alt), caption)


def window_widget() -> Explorer:
    return Explorer(
        window_view, window_ms=slider("Window (ms)", [2, 4, 8, 12, 20, 40, 80, 160], 20)
    )


def source_and_filter_view() -> Picture:
    speech = data.pair()[0]
    frame = vowel_frame(speech)
    spectrum, envelope = decibels(speech.spectrum[frame] ** 2), decibels(speech.envelope[frame])
    figure, axes = new_figure(height=2.6)
    axes.plot(kilohertz(spectrum, speech), spectrum, color=GREY, linewidth=0.9, label="spectrum")
    axes.plot(kilohertz(envelope, speech), envelope, color=BLUE, linewidth=2, label="envelope")
    axes.set(
        xlim=(0, 4),
        ylim=envelope.max() + np.array([-65, 12]),
        xlabel="Frequency (kHz)",
        ylabel="Level (dB)",
    )
    axes.legend()
    return Picture.of(figure, "One vowel's spectrum: a comb of harmonics under a smooth envelope.")


def streams_view() -> Picture:
    speech = data.pair()[0]
    figure, (pitch, envelope, noise) = new_figure(
        3, 1, height=5.2, sharex=True, height_ratios=[2, 3, 2]
    )
    draw_pitch(pitch, speech)
    draw_words(pitch, speech)
    draw_frames(envelope, speech.envelope, speech, "Envelope")
    extent = envelope.images[0].get_extent()
    image = noise.imshow(
        aperiodicity_of(speech).T, origin="lower", aspect="auto", extent=extent, cmap="cividis"
    )
    noise.set(title="Aperiodicity", xlabel="Time (s)", ylabel="Frequency (kHz)")
    figure.colorbar(envelope.images[0], label="Level (dB)", pad=0.015)
    figure.colorbar(image, label="Noisiness", pad=0.015, aspect=13)
    for axes in (pitch, envelope):
        axes.set_xlabel("")
    return Picture.of(figure, "WORLD's three streams over time: pitch, envelope and aperiodicity.")


def shifted(speech: Features, semitones: float, formant_ratio: float) -> Features:
    """The pitch and the envelope's frequency axis, each scaled on its own."""
    bins = np.arange(speech.envelope.shape[1])
    read_from = np.minimum((bins / formant_ratio).round().astype(int), bins[-1])
    return speech.with_envelope(speech.envelope[:, read_from]).with_f0(
        speech.f0 * 2 ** (semitones / 12)
    )


def shift_view(semitones: float, formant_ratio: float) -> Panel:
    speech = data.pair()[0]
    changed, frame = shifted(speech, semitones, formant_ratio), vowel_frame(speech)
    figure, (pitch, envelope) = new_figure(1, 2, height=2.4)
    for features, label, colour in ((speech, "original", GREY), (changed, "shifted", BLUE)):
        draw_pitch(pitch, features, label, color=colour)
        envelope.plot(
            kilohertz(speech.envelope, speech), decibels(features.envelope[frame]), color=colour
        )
    pitch.set(title="Source: the pitch", ylim=(0, None))
    pitch.legend(ncols=2, loc="lower left")
    envelope.set(
        title="Filter: one vowel's envelope",
        xlim=(0, 5),
        xlabel="Frequency (kHz)",
        ylabel="Level (dB)",
    )
    sounds = {"original": speech.recording, "shifted": synthesise(changed, aperiodicity_of(speech))}
    own, hers = (np.median(one.f0[one.f0 > 0]) for one in (changed, data.pair()[1]))
    caption = f"The median F0 is now {own:.0f} Hz. The target's is {hers:.0f} Hz."
    alt = "The pitch and one envelope, before and after the shift."
    return Panel(Picture.of(figure, alt), caption, sounds)


def shift_widget() -> Explorer:
    return Explorer(
        shift_view,
        semitones=slider("Pitch (semitones)", range(-12, 19, 3), 9),
        formant_ratio=slider("Formants ×", [0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.3, 1.5], 1.2),
    )


def order_view(order: int) -> Panel:
    speech = data.pair()[0]
    frame, warping = vowel_frame(speech), speech.analysis.warping
    rebuilt = to_envelope(to_mel_cepstrum(speech.envelope, order, warping), 513, warping)
    mfcc = dct(decibels(mel_bands(speech.spectrum[[frame]] ** 2, 26, warping))[0])[: order + 1]
    khz = kilohertz(rebuilt, speech)
    figure, axes = new_figure(height=2.6)
    axes.plot(khz, decibels(speech.envelope[frame]), color=GREY, label="envelope, 513 numbers")
    axes.plot(khz, decibels(rebuilt[frame]), color=BLUE, linewidth=2, label=f"from c0 … c{order}")
    axes.plot(
        khz[mel_triangles(513, 26, warping).argmax(axis=0)],
        idct(mfcc, n=26),
        "o",
        color=GREEN,
        markersize=4,
        label="from MFCCs",
    )
    axes.set(xlabel="Frequency (kHz)", ylabel="Level (dB)")
    axes.legend()
    sound = synthesise(speech.with_envelope(rebuilt), aperiodicity_of(speech))
    alt = "An envelope, the smooth curve that its mel-cepstrum gives, and 26 points from MFCCs."
    miss = np.sqrt((decibels(rebuilt / speech.envelope)[speech.is_speech] ** 2).mean())
    heard = data.phones_heard(speech.with_envelope(rebuilt))
    caption = (
        f"Over the sentence, the curve misses the envelope by {miss:.1f} dB. "
        f"A recogniser names the right sound in {heard:.0f}% of the frames."
    )
    return Panel(Picture.of(figure, alt), caption, {f"from c0 … c{order}": sound})


def order_widget() -> Explorer:
    return Explorer(
        order_view, order=slider("Last coefficient", [0, 1, 2, 4, 8, 12, 16, 24, 40], 8)
    )


def recipes() -> pd.DataFrame:
    """The distance between the same two recordings, by several recipes that all go by one name."""
    source, target = (
        replace(one, recording=replace(one.recording, words=())) for one in data.pair()
    )
    speech = shared_stretches(source, target)[0].aligned()
    whole = Stretch(source, target, np.arange(len(source)), np.arange(len(target))).aligned()

    def paired(stretch: Stretch) -> Array:
        return np.array(
            [source.mel_cepstrum[stretch.source_frames], target.mel_cepstrum[stretch.target_frames]]
        )

    shorter = min(len(source), len(target))
    scores = {
        "c1 … c24, speech frames, lined up (ours)": frame_distortion(*paired(speech)),
        "… with c0 as well": frame_distortion(*np.pad(paired(speech), ((0, 0), (0, 0), (1, 0)))),
        "… with c1 … c12 only": frame_distortion(*paired(speech)[:, :, :13]),
        "… with the pauses as well": frame_distortion(*paired(whole)),
        "… not lined up": frame_distortion(
            source.mel_cepstrum[:shorter], target.mel_cepstrum[:shorter]
        ),
        "… without the 2 under the root": frame_distortion(*paired(speech)) / np.sqrt(2),
    }
    return pd.DataFrame(
        {"Recipe": scores.keys(), "MCD (dB)": [one.mean() for one in scores.values()]}
    )
