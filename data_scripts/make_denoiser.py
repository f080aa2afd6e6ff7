"""Train vclab/speech/denoiser.npz on the LibriSpeech speakers (CC BY 4.0). Needs the neural extra.

All of its noise is made here, so the recorded noises stay unheard, and fit for testing.
"""

import numpy as np
import soxr
import torch
from scipy import fft, ndimage
from tqdm import trange

from vclab.corpora.download import require
from vclab.corpora.librispeech import librispeech_speakers
from vclab.speech.denoising import BANDS, HEARING, SHIPPED, STEPS, relative_levels
from vclab.speech.spectrum import mel_triangles
from vclab.support.types import Array

UPDATES, BATCH, FRAMES = 3000, 12, 250
WIDTH, BINS = 2 * BANDS, HEARING.spectrum_bins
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


def one_noise(speech: Array, hiss: Array) -> Array:
    kind = random.choice(
        ["steady", "swelling", "babble", "knocks", "tones"], p=[0.3, 0.2, 0.3, 0.12, 0.08]
    )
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
    """Every utterance at two speeds, so that 28 speakers pass for many."""
    speakers = librispeech_speakers(require("LibriSpeech") / "LibriSpeech").values()
    sounds = [one.load().samples for said in speakers for one in said]
    return np.vstack(
        [
            at_unit_power(spectra(soxr.resample(sound, 100, random.integers(*speeds))))
            for speeds in ((86, 101), (100, 115))
            for sound in sounds
        ]
    )


def main() -> None:
    torch.manual_seed(0)
    speech = speech_bank()
    hiss = at_unit_power(spectra(random.normal(size=3_000_000).astype(np.float32)))
    layers = [torch.nn.Linear(3 * WIDTH, WIDTH) for _ in STEPS] + [torch.nn.Linear(WIDTH, BANDS)]
    parameters = [*torch.nn.ModuleList(layers).parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, UPDATES, pct_start=0.1)
    for _ in trange(UPDATES, desc="Denoiser"):
        noisy, clean = map(
            np.array, zip(*(example(speech, hiss) for _ in range(BATCH)), strict=True)
        )
        values = torch.from_numpy(np.array([relative_levels(one) for one in noisy]))
        for step, layer in zip(STEPS, layers, strict=False):
            before = torch.cat([values[:, :1].expand(-1, step, -1), values[:, :-step]], 1)
            after = torch.cat([values[:, step:], values[:, -1:].expand(-1, step, -1)], 1)
            values = values + layer(torch.cat([before, values, after], 2)).relu()
        # Magnitudes to the power 0.4 are about as loud as they sound.
        kept = (0.4 * torch.nn.functional.logsigmoid(layers[-1](values))).exp()
        error = kept * torch.from_numpy(noisy**0.2) - torch.from_numpy(clean**0.2)
        loss = (error**2 + error.clamp(max=0) ** 2).mean()  # losing speech costs double
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 0.1)
        optimiser.step()
        schedule.step()
    arrays = {
        f"w{n}": one.weight.detach().numpy().T.astype(np.float16) for n, one in enumerate(layers)
    }
    arrays |= {f"b{n}": one.bias.detach().numpy() for n, one in enumerate(layers)}
    np.savez_compressed(SHIPPED, allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
