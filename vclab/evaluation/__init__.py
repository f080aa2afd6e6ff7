"""Objective measures of converted speech."""

lazy from vclab.evaluation.checkup import check_folders
lazy from vclab.evaluation.distortion import frame_distortion, mcd
lazy from vclab.evaluation.intervals import estimate
lazy from vclab.evaluation.judges import naturalness, transcribe, voice_print
lazy from vclab.evaluation.measures import frame_phones, jump_db, variance_ratio
lazy from vclab.evaluation.words import word_errors

__all__ = [
    "check_folders",
    "estimate",
    "frame_distortion",
    "frame_phones",
    "jump_db",
    "mcd",
    "naturalness",
    "transcribe",
    "variance_ratio",
    "voice_print",
    "word_errors",
]
