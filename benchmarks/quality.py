"""Every system and preset beside the peer, and the steps from `paper` to `best`.

Needs the neural and oracles extras, and the judge of similarity:

    pip install webrtcvad-wheels && pip install --no-deps resemblyzer
    python -m benchmarks.quality clean | noisy | steps
"""

import argparse
import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from benchmarks.judges import similarity, voice_prints
from benchmarks.peer import Peer
from benchmarks.timing import table_head, table_row
from vclab.corpora.catalogue import NOISE_FILES, load_corpus, noise_file
from vclab.corpora.corpus import Pair
from vclab.corpora.speakers import read_speaker, with_lips_if_filmed
from vclab.evaluation import measures
from vclab.evaluation.distortion import mcd
from vclab.evaluation.intervals import Estimate, bootstrap
from vclab.evaluation.words import grid_errors, whisper_errors
from vclab.experiments.ablations import ladder
from vclab.speech.features import Features, analyse, as_recording
from vclab.speech.files.media import load_recording
from vclab.speech.noise import add_noise
from vclab.speech.settings import Analysis
from vclab.support.parallel import map_processes, map_threads
from vclab.systems.conversion import Conversion
from vclab.systems.model import Model
from vclab.systems.presets import PRESETS, SYSTEMS, find_preset
from vclab.systems.rendering import with_target_pitch
from vclab.systems.training import fit

NOISES: dict[str, tuple[str | None, int]] = {
    "clean": (None, 0),
    **{f"white, {snr} dB": ("white", snr) for snr in (20, 10, 0)},
}
NOISES |= {f"{name}, 10 dB": (name, 10) for name in NOISE_FILES}


@functools.lru_cache(maxsize=2)
def training_speech(
    corpus_name: str, rate: int, parallel: bool
) -> tuple[list[Features], list[Features]]:
    corpus, analysis = load_corpus(corpus_name), Analysis(rate)
    if not parallel:
        return [], read_speaker(corpus.target_only_train, analysis)
    sources = with_lips_if_filmed(read_speaker(corpus.source_train, analysis))
    return sources, read_speaker(corpus.target_train, analysis)


def trained(method: str, preset: str, corpus: str, rate: int, **changes: Any) -> Model:
    speech = training_speech(corpus, rate, SYSTEMS[method].NEEDS_SOURCE)
    return fit(method, preset, find_preset(method, preset).changed(rate=rate, **changes), *speech)


def pooled(counts: Sequence[tuple[int, int]]) -> Estimate:
    errors, words = np.transpose(counts)
    return bootstrap(100 * errors / words, words)


class CleanTrial:
    """One direction of ARCTIC. The target's voice print is from the split that is not scored."""

    COLUMNS = ("MCD", "MCD, source's alignment", "MCD of the WAV", "Word errors (%)", "Similarity")

    def __init__(self, corpus_name: str, split: str) -> None:
        self.corpus = load_corpus(corpus_name)
        self.pairs: Sequence[Pair] = getattr(self.corpus, split)
        self.sources, self.targets = (
            [analyse(pair[side].load()) for pair in self.pairs] for side in (0, 1)
        )
        others = self.corpus.development if split == "test" else self.corpus.test
        self.prints = voice_prints([target.load() for _, target in others])

    def score(self, label: str, convert: Callable[[Features], Conversion]) -> None:
        conversions = map_threads(convert, self.sources)
        sounds = [one.recording for one in conversions]

        def distortions(index: int) -> list[float]:
            converted, target = conversions[index].features, self.targets[index]
            fixed = mcd(converted, target, aligned_by=self.sources[index])
            return [mcd(converted, target), fixed, mcd(analyse(sounds[index]), target)]

        own, fixed, heard = np.transpose(map_threads(distortions, range(len(sounds))))
        words, likeness = pooled(whisper_errors(sounds)), bootstrap(similarity(sounds, self.prints))
        table_row(
            label,
            f"{bootstrap(own):.2f}",
            f"{fixed.mean():.2f}",
            f"{bootstrap(heard):.2f}",
            f"{words:.1f}",
            f"{likeness:.3f}",
        )


def clean(options: argparse.Namespace) -> None:
    trial = CleanTrial(options.corpus, options.split)
    table_head("System", *trial.COLUMNS)
    if not options.only:
        trial.score("source, unconverted", lambda one: Conversion(one, one, one.recording, {}))
        real = [one.recording for one in trial.targets]
        likeness = bootstrap(similarity(real, trial.prints))
        table_row(
            "real target", "", "", "", f"{pooled(whisper_errors(real)):.1f}", f"{likeness:.3f}"
        )
    if not options.only or "peer" in options.only:
        peer = Peer(
            *(
                [one.path for one in x]
                for x in (trial.corpus.source_train, trial.corpus.target_train)
            )
        )
        paths = {source.path.name: source.path for source, _ in trial.pairs}

        def by_peer(source: Features) -> Conversion:
            cepstrum, samples = peer.convert(paths[source.recording.name])
            return Conversion(
                source,
                source.with_mel_cepstrum(cepstrum),
                as_recording(samples, source.recording),
                {},
            )

        trial.score("peer: nnmnkwii joint GMM, with global variance", by_peer)
    for method, presets in PRESETS.items():
        for preset in presets:
            if not options.only or f"{method}:{preset}" in options.only:
                trial.score(
                    f"`{method}`, {preset}", trained(method, preset, options.corpus, 16000).convert
                )


def noisy_row(label: str, model: Model, noise: str, split: str) -> None:
    kind, snr_db = NOISES[noise]
    sound: Any = load_recording(noise_file(kind)) if kind in NOISE_FILES else kind
    rows, sounds = [], []
    for seed, pair in enumerate(getattr(load_corpus("grid"), split), start=100 * (split == "test")):
        source, target = (analyse(utterance.load(), model.analysis) for utterance in pair)
        heard = (
            add_noise(source.recording, sound, snr_db=snr_db, seed=seed)
            if kind
            else source.recording
        )
        result = model.convert(heard)
        outputs = result.features, analyse(result.recording, model.analysis)
        sounds.append(result.recording)
        reference = with_target_pitch(source, model.voice) if model.rendering.map_pitch else source
        rows.append(
            [
                *(mcd(one, target, aligned_by=source) for one in outputs),
                100 * measures.voicing_error(result.features, source),
                100 * measures.gross_pitch_error(result.features, reference),
                measures.pause_level_db(result.features, source),
            ]
        )
    own, heard_again, voicing, pitch, pauses = np.transpose(rows)
    words = pooled(map_processes(grid_errors, sounds))
    table_row(
        label,
        f"{bootstrap(own):.2f}",
        f"{bootstrap(heard_again):.2f}",
        f"{words:.0f}",
        f"{voicing.mean():.0f}",
        f"{pitch.mean():.0f}",
        f"{pauses.mean():.0f}",
    )


NOISY_COLUMNS = (
    "MCD",
    "MCD of the WAV",
    "Word errors (%)",
    "Voicing errors (%)",
    "Pitch errors (%)",
    "Pauses (dB)",
)


def noisy(options: argparse.Namespace) -> None:
    table_head("Noise; preset", *NOISY_COLUMNS)
    models = {preset: trained("nmf", preset, "grid", 8000) for preset in ("paper", "best")}
    for noise in NOISES:
        for preset, model in models.items():
            noisy_row(f"{noise}; {preset}", model, noise, options.split)
    default = trained("nmf", "best", "grid", 16000)
    for noise in ("clean", "white, 0 dB"):
        noisy_row(f"{noise}; best at 16 kHz", default, noise, options.split)


def steps(options: argparse.Namespace) -> None:
    table_head("`nmf`, GRID in white noise at 0 dB", *NOISY_COLUMNS)
    for step, changes in ladder("nmf").items():
        noisy_row(
            step, trained("nmf", "paper", "grid", 8000, **changes), "white, 0 dB", options.split
        )
    trial = CleanTrial(options.corpus, options.split)
    table_head("`nmf`, clean", *trial.COLUMNS)
    unfocused = trained(
        "nmf", "best", options.corpus, 16000, focus_when_clean=False, source_detail=0
    )
    trial.score("best, without focus and source detail", unfocused.convert)
    for method in ("joint-gmm", "model-mapping"):
        table_head(f"`{method}`", *trial.COLUMNS)
        for step, changes in [*ladder(method).items()][1:-1]:  # `clean` has the two ends
            trial.score(step, trained(method, "paper", options.corpus, 16000, **changes).convert)


if __name__ == "__main__":
    parts = {"clean": clean, "noisy": noisy, "steps": steps}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--corpus", choices=["arctic", "arctic-reversed"], default="arctic")
    parser.add_argument("--split", choices=["test", "development"], default="test")
    parser.add_argument("--only", nargs="*", metavar="METHOD:PRESET", help="or peer")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)
