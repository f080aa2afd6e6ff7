"""The experiments of the mapping paper, on ARCTIC both ways with the `paper` presets. Lesson 10."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from vclab.corpora.catalogue import load_corpus
from vclab.corpora.speakers import read_speaker
from vclab.evaluation import measures
from vclab.evaluation.distortion import mcd, paired_frames
from vclab.evaluation.judges import transcribe
from vclab.evaluation.words import count_errors
from vclab.experiments.runner import Outcome
from vclab.speech.features import Features, analyse
from vclab.speech.labelling import with_phone_times
from vclab.speech.phones import SILENCE
from vclab.speech.settings import Analysis
from vclab.support.extras import has_extra
from vclab.support.types import Array
from vclab.systems.codebook import observations
from vclab.systems.conversion import Conversion
from vclab.systems.papers.model_mapping import ModelMapping
from vclab.systems.papers.target_gmm import TargetGmm
from vclab.systems.presets import find_preset
from vclab.systems.si.unit_mixtures import UnitMixtures
from vclab.systems.si.units import PHONES, frame_contexts
from vclab.systems.training import fit
from vclab.systems.training_speech import TrainingSpeech

DIRECTIONS = {"bdl-slt": "arctic", "slt-bdl": "arctic-reversed"}
SIZES = (13760, 6880, 3440, 1720, 860, 430)  # the slowest first, so that the cores end together
PAPER_SIZE = 1720
ABLATIONS = ("no-si-model", "no-shift", "no-smoothing")


def cells(*, quick: bool) -> Iterator[partial[Outcome]]:
    """One cell for each direction, system and size. The quick run is a part of the whole one."""
    runs = [
        (system, size)
        for size in ([PAPER_SIZE] if quick else SIZES)
        for system in ("target-gmm", "model-mapping")
    ]
    runs += [] if quick else [(ablation, PAPER_SIZE) for ablation in ABLATIONS]
    for direction in [*DIRECTIONS][: 1 if quick else 2]:
        for system, size in [*runs, ("no-conversion", 0)]:
            yield partial(run, direction, system, size, 3 if quick else 20, has_extra("neural"))


def run(direction: str, system: str, size: int, count: int, with_words: bool) -> Outcome:
    """The paper fixes every setting, so only the test split is needed."""
    pairs = load_corpus(DIRECTIONS[direction]).test[:count]
    sources = with_phone_times([analyse(source.load()) for source, _ in pairs])
    convert, trained = _trained(direction, system, size)
    conversions = [convert(source) for source in sources]
    rows = []
    for (_, target_utterance), source, conversion in zip(pairs, sources, conversions, strict=True):
        target, converted = analyse(target_utterance.load()), conversion.features
        row: dict[str, Any] = {
            "split": "test",
            "direction": direction,
            "system": system,
            "mixtures": size,
            "mixtures_trained": trained,
            "utterance": target_utterance.path.stem,
            "mcd_db": mcd(converted, target),
            "jump_db": measures.jump_db(converted),
            "variance_ratio": measures.variance_ratio(converted, target),
            "f0_error_cents": measures.f0_error_cents(
                converted, target, paired_frames(source, target)
            ),
        }
        if source.recording.phones and "phones" in conversion.details:
            said = measures.frame_phones(source)
            row["phone_accuracy_percent"] = (
                100 * (conversion.details["phones"] == said)[said != SILENCE].mean()
            )
        rows.append(row)
    if with_words:
        counts = [
            count_errors(c.recording.text, transcribe(c.recording.samples)) for c in conversions
        ]
        for row, (errors, words) in zip(rows, counts, strict=True):
            row |= {"words": words, "wer_percent": 100 * errors / words}
    return Outcome(rows, {f"{direction}-{system}-{size}": conversions[0].recording})


@functools.lru_cache(maxsize=1)
def training_speech(direction: str) -> list[Features]:
    """The target's 300 training sentences, with automatic phone times."""
    return with_phone_times(
        read_speaker(load_corpus(DIRECTIONS[direction]).target_only_train, Analysis())
    )


def _trained(
    direction: str, system: str, size: int
) -> tuple[Callable[[Features], Conversion], int]:
    """A function that converts, and how many mixtures it really has."""
    if system == "no-conversion":
        return lambda source: Conversion(source, source, source.recording, {}), 0
    targets = training_speech(direction)
    if system == "target-gmm":
        model = fit(
            find_preset(system, "paper").changed(mixtures=size), TrainingSpeech([], targets)
        )
        assert isinstance(model.system, TargetGmm)
        phones = _commonest_phones(model.system, targets)

        def convert(source: Features) -> Conversion:
            conversion = model.convert(source)
            return replace(conversion, details={"phones": phones[conversion.details["mixtures"]]})

        return convert, len(phones)

    preset = find_preset("model-mapping", "paper").changed(
        sd_mixtures=size,
        shift="none" if system == "no-shift" else "mean",
        smooth=system != "no-smoothing",
    )
    model = fit(preset, TrainingSpeech([], targets))
    mapping = model.system
    assert isinstance(mapping, ModelMapping)
    if system == "no-si-model":  # the SD model recognises too, which leaves nothing to shift
        own = UnitMixtures.joined(
            {u: mapping.sd.of_unit(sd) for u, sd in enumerate(mapping.mapping_list)}
        )
        model = replace(model, system=replace(mapping, si=replace(mapping.si, mixtures=own)))
    return model.convert, len(mapping.owners)


def _commonest_phones(system: TargetGmm, targets: list[Features]) -> Array:
    """These mixtures have no labels, so each is named after the phone of most of its frames."""
    labelled = [target for target in targets if target.recording.phones]
    chosen = system.select(np.vstack([observations(target) for target in labelled]))
    votes = np.zeros((len(system.codebook.mixture), len(PHONES)))
    np.add.at(votes, (chosen, np.concatenate([frame_contexts(one)[:, 1] for one in labelled])), 1)
    return np.array(PHONES)[votes.argmax(axis=1)]
