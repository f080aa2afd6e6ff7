"""The steps from each `paper` preset to its `best` one. Each adds to those before. Lesson 12."""

from typing import Any

from vclab.systems.presets import PRESETS

# A step names the settings that it moves to their values in the `best` preset.
STEPS = {
    "nmf": {
        "mix in the log domain": ["log_domain"],
        "mel bands with context": [
            "mel_bands",
            "audio_neighbours",
            "audio_decay",
            "flattening",
            "sparsity",
        ],
        "smoothing": ["smoothing_seconds"],
        "wider, mean-free lips; β by SNR": ["lip_step", "remove_lip_mean", "lip_weight"],
        "voicing from exemplars": ["exemplar_voicing"],
        "focus and source detail, if clean": ["focus_when_clean", "source_detail"],
        "the target's pitch and variance": ["map_pitch", "aperiodicity", "global_variance"],
    },
    "joint-gmm": {
        "the target's pitch and variance": ["map_pitch", "aperiodicity", "global_variance"],
        "deltas and MLPG": ["deltas"],
        "four small mixtures": [
            "mixtures",
            "iterations",
            "least_frames",
            "ensemble",
            "source_floor",
            "trusted_band",
        ],
        "realignment": ["realign"],
        "phone evidence": ["phone_dimensions"],
        "pull towards real frames": ["exemplar_share"],
        "source detail": ["source_detail"],
    },
    "model-mapping": {
        "the source's prosody; WORLD": [
            "prosody",
            "vocoder",
            "map_pitch",
            "aperiodicity",
            "global_variance",
        ],
        "a classifier; no transcripts": ["si_model", "use_transcripts"],
        "soft match of posteriors": ["match", "neighbours", "sd_mixtures", "iterations"],
        "source detail": ["source_detail"],
    },
}


def ladder(method: str) -> dict[str, dict[str, Any]]:
    """Each step's name → all the changes to the `paper` preset so far."""
    best = PRESETS[method]["best"]
    values = vars(best.settings) | vars(best.rendering)
    rungs: dict[str, dict[str, Any]] = {"paper": {}}
    names: list[str] = []
    for step, settings in STEPS[method].items():
        names += settings
        rungs[f"+ {step}"] = {name: values[name] for name in names}
    return rungs
