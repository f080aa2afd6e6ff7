"""Train vclab/speech/denoiser.npz on the LibriSpeech speakers (CC BY 4.0). Needs the neural extra.

It takes about 40 minutes on one core that has bfloat16. All of its noise is made here,
so the recorded noises stay unheard, and fit for testing.
"""

import numpy as np
import soxr
import torch
from scipy import fft, ndimage
from tqdm import trange

from vclab.corpora.download import require
from vclab.corpora.librispeech import librispeech_speakers
from vclab.speech.denoising import HEARING
from vclab.speech.mask_network import BANDS, LAYERS, SHIPPED, logits, relative_levels
from vclab.speech.spectrum import mel_triangles
from vclab.support.types import Array

UPDATES, BATCH, FRAMES = 11_000, 7, 220
BINS = HEARING.spectrum_bins
TRIANGLES = mel_triangles(BINS, BANDS, HEARING.warping).astype(np.float32)
TO_BANDS = TRIANGLES / TRIANGLES.sum(axis=0)
random = np.random.default_rng(0)


def spectra(samples: Array) -> Array:
    length = HEARING.window_samples
    frames = np.lib.stride_tricks.sliding_window_view(samples, length)[:: HEARING.hop_samples]
    return fft.rfft(frames * np.hanning(length).astype(np.float32))


def excerpt(bank: Array) -> Array:
    start = random.integers(len(bank) - FRAMES)
    return bank[start : start + FRAMES]


def wander(count: int, knots: int | np.integer, decibels: float) -> Array:
    """Gains that vary smoothly over time or frequency, (count,)."""
    curve = np.interp(np.linspace(0, knots, count), range(knots + 1), random.normal(size=knots + 1))
    return (10 ** (decibels * curve / 20)).astype(np.float32)


def colour(decibels: float, slope: float = 0) -> Array:
    mel_order = np.sqrt(np.linspace(0, 1, BINS)) * 99
    tilt = np.maximum(np.arange(BINS), 3).astype(np.float32) ** (-slope / 2)
    return wander(100, random.integers(2, 12), decibels)[mel_order.astype(int)] * tilt


def at_unit_power(sound: Array) -> Array:
    return sound / np.sqrt(np.mean(np.abs(sound) ** 2) + 1e-20)


def notes() -> Array:
    """The samples of a few level tones with overtones, which start sharply and die away."""
    sound = np.zeros((FRAMES - 1) * HEARING.hop_samples + HEARING.window_samples, np.float32)
    for start in random.integers(len(sound), size=random.integers(3, 12)):
        part = sound[start : start + 8000]
        seconds = np.arange(len(part), dtype=np.float32) / HEARING.rate
        hertz = 100 * 2 ** random.uniform(0, 6) * np.arange(1, random.integers(2, 6))
        waves = np.sin(np.outer(seconds, 2 * np.pi * hertz[hertz < 7900]).astype(np.float32))
        part += waves @ random.random(waves.shape[1]) * np.exp(-seconds * random.uniform(6, 40))
    return sound


def one_noise(speech: Array, hiss: Array) -> Array:
    kinds = {"steady": 28, "swelling": 16, "babble": 30, "knocks": 10, "tones": 6, "notes": 10}
    kind = random.choice([*kinds], p=np.divide([*kinds.values()], 100))
    if kind == "notes":
        return spectra(notes()) * colour(5)
    if kind == "babble":
        talkers = sum(at_unit_power(excerpt(speech)) for _ in range(random.integers(4, 12)))
        echo = np.sqrt(ndimage.uniform_filter1d(np.abs(talkers) ** 2, 20, axis=0).clip(0))
        return (talkers + random.uniform(0, 1.5) * echo * excerpt(hiss)) * colour(5)
    noise = excerpt(hiss) * colour(random.uniform(0, 8), random.uniform(-0.5, 2.2))
    if kind == "swelling":
        return noise * wander(FRAMES, random.integers(1, 25), random.uniform(1, 5))[:, None]
    if kind == "knocks":
        hits = random.random(FRAMES) ** 150
        decay = np.exp(-np.arange(40) / random.uniform(0.5, 9))
        ringing = wander(BINS, 80, random.uniform(0, 12))
        return noise * np.convolve(hits, decay)[:FRAMES, None].astype(np.float32) * ringing
    return noise * wander(BINS, 120, 14) if kind == "tones" else noise


def example(speech: Array, hiss: Array) -> tuple[Array, Array]:
    """The band powers of some noisy speech, and of the speech alone."""
    clean = at_unit_power(excerpt(speech) * colour(4))
    if random.random() < 0.4:  # a margin with noise alone
        clean[: random.integers(FRAMES // 2)] = 0
    parts = [at_unit_power(one_noise(speech, hiss)) for _ in range(random.integers(1, 4))]
    noise = at_unit_power(np.sum([random.uniform(0.2, 1) * part for part in parts], axis=0))
    snr_db = random.uniform(-5, 15) if random.random() < 0.75 else random.uniform(15, 40)
    noisy = clean + noise * np.float32(10 ** (-snr_db / 20))
    return np.abs(noisy) ** 2 @ TO_BANDS, np.abs(clean) ** 2 @ TO_BANDS


def speech_bank() -> Array:
    """Every utterance at four speeds, so that 28 speakers pass for many."""
    speakers = librispeech_speakers(require("LibriSpeech") / "LibriSpeech").values()
    sounds = [one.load().samples for said in speakers for one in said]
    return np.vstack(
        [
            at_unit_power(spectra(soxr.resample(sound, 100, random.integers(*speeds))))
            for speeds in ((80, 92), (92, 100), (100, 108), (108, 122))
            for sound in sounds
        ]
    )


def main() -> None:
    torch.manual_seed(0)
    speech = speech_bank()
    hiss = at_unit_power(spectra(random.normal(size=3_000_000).astype(np.float32)))
    layers = [torch.nn.Linear(one.frames * one.cells * one.inputs, one.outputs) for one in LAYERS]

    def apply(number: int, values: torch.Tensor) -> torch.Tensor:
        layer, step = LAYERS[number], LAYERS[number].step or 1
        outputs = torch.nn.functional.conv2d(
            values.permute(0, 3, 1, 2),
            layers[number].weight.view(layer[:4]).permute(0, 3, 1, 2),
            layers[number].bias,
            padding=(step * (layer.frames // 2), layer.cells // 2),
            dilation=(step, 1),
        ).permute(0, 2, 3, 1)
        return values + outputs.relu() if layer.step else outputs

    inner = [one.weight for one in layers[1:-1]]
    others = [layers[0].weight, layers[-1].weight, *(one.bias for one in layers)]
    optimisers = (
        torch.optim.Muon(inner, 0.012, weight_decay=0.03, momentum=0.9),
        torch.optim.AdamW(others, 2e-3, (0.9, 0.98), fused=True),
    )
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(one, lambda n: min((n + 1) / 50, 1 - n / UPDATES))
        for one in optimisers
    ]
    for _ in trange(UPDATES, desc="Denoiser"):
        noisy, clean = map(
            np.array, zip(*(example(speech, hiss) for _ in range(BATCH)), strict=True)
        )
        levels = torch.from_numpy(np.array([relative_levels(one) for one in noisy]))
        with torch.autocast("cpu", torch.bfloat16):
            odds = logits(levels, apply)
        # Magnitudes to the power 0.4 are about as loud as they sound.
        kept = (0.4 * torch.nn.functional.logsigmoid(odds.float())).exp()
        error = kept * torch.from_numpy(noisy**0.2) - torch.from_numpy(clean**0.2)
        (error**2 + 0.5 * error.clamp(max=0) ** 2).mean().backward()  # lost speech costs more
        torch.nn.utils.clip_grad_norm_(inner + others, 0.1)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    arrays = {}
    for n, (layer, trained) in enumerate(zip(LAYERS, layers, strict=True)):
        arrays[f"w{n}"] = trained.weight.detach().view(layer[:4]).half().numpy()
        arrays[f"b{n}"] = trained.bias.detach().numpy()
    np.savez_compressed(SHIPPED, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
