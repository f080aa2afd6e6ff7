"""Lesson 08."""

import numpy as np

from vclab.display.style import BLUE, GREY, ORANGE, Picture, new_figure
from vclab.evaluation.distortion import frame_distortion, mcd
from vclab.evaluation.measures import jump_db
from vclab.speech.features import Features, analyse, as_recording
from vclab.speech.mlsa import excitation, mlsa_filter
from vclab.systems.model import Model
from vclab.teaching import data
from vclab.teaching.lessons.speech_as_numbers import vowel_frame
from vclab.teaching.panels import Panel
from vclab.teaching.plots import draw_frames, draw_pitch, draw_words
from vclab.teaching.widgets import Explorer, choice, slider, switch

EXCITATIONS = ("pulses and noise", "noise only", "pulses at 100 Hz", "pulses at 250 Hz")


def codebook_model(mixtures: int = 430) -> Model:
    return data.model("target-gmm", "paper", mixtures=mixtures)


def selection_view(mixtures: int = 430, smooth: bool = True, speaker: str = "source") -> Panel:
    speech = data.pair()[speaker == "target"]
    conversion = codebook_model(mixtures).adjusted(smooth=smooth).convert(speech)
    figure, (chosen, envelope, pitch) = new_figure(
        3, 1, height=5, sharex=True, height_ratios=[2, 3, 2]
    )
    chosen.plot(speech.times, conversion.details["mixtures"], ".", markersize=3)
    chosen.set_ylabel("Mixture")
    draw_words(chosen, speech)
    draw_frames(envelope, conversion.features.envelope, speech)
    envelope.set_xlabel("")
    draw_pitch(pitch, speech, "input", color=GREY)
    draw_pitch(pitch, conversion.features, "output", color=BLUE)
    pitch.legend(loc="upper left", bbox_to_anchor=(1, 1))
    alt = "The mixture chosen for each frame, and the envelope and the pitch that result."
    caption = (
        f"The envelope jumps by {jump_db(conversion.features):.1f} dB a frame. A recogniser names "
        f"the right sound in {data.phones_heard(conversion.features):.0f}% of the frames, "
        f"against {data.phones_heard(speech):.0f}% for the input."
    )
    sounds = {"input": speech.recording, "output": conversion.recording}
    return Panel(Picture.of(figure, alt), caption, sounds)


def selection_widget() -> Explorer:
    sizes = [4, 16, 100, 430, 1720]
    for size in sizes:  # now, so that the slider answers at once
        codebook_model(size)
    return Explorer(
        selection_view,
        mixtures=slider("Mixtures", sizes, 430),
        smooth=switch("Smooth with MLPG"),
        speaker=choice("Input", ["source", "target"]),
    )


def filter_view(kind: str = EXCITATIONS[0]) -> Panel:
    speech = data.pair()[1]
    contours = [speech.f0, *(np.full(len(speech), hertz) for hertz in (0.0, 100.0, 250.0))]
    f0 = contours[EXCITATIONS.index(kind)]
    source = excitation(f0, speech.analysis)
    output = mlsa_filter(source, speech.mel_cepstrum, speech.analysis)
    part = slice(start := vowel_frame(speech) * speech.analysis.hop_samples, start + 480)
    figure, grid = new_figure(1, 2, height=2.2)
    for axes, signal, title, colour in zip(
        grid, (source, output), ("Into the filter", "Out of it"), (ORANGE, BLUE), strict=True
    ):
        axes.plot(np.arange(480) / 16, signal[part], color=colour, linewidth=1)
        axes.set(title=title, xlabel="Time (ms)", ylabel="Amplitude")
    alt = "30 ms of excitation, and the ringing waveform that the filter makes of it."
    sound = as_recording(output, speech.recording)
    heard = analyse(sound)
    caption = (
        f"Analysed again, the sound is {mcd(heard, speech):.1f} dB from her and "
        f"{mcd(heard, data.pair()[0]):.1f} dB from him. A recogniser names the right sound in "
        f"{data.phones_heard(heard):.0f}% of the frames."
    )
    return Panel(Picture.of(figure, alt), caption, {"original": speech.recording, kind: sound})


def filter_widget() -> Explorer:
    return Explorer(filter_view, kind=choice("Excitation", EXCITATIONS))


def distance_moved(speech: Features, mixtures: int = 430) -> float:
    """The mean distortion, in dB, between each input frame and its replacement."""
    output = codebook_model(mixtures).map(speech).features
    return float(
        frame_distortion(output.mel_cepstrum, speech.mel_cepstrum)[speech.is_speech].mean()
    )
