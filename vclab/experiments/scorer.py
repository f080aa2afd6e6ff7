"""Every measure of one sound, taken on the WAV file that a user would get. Lesson 14."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from vclab.corpora.corpus import Utterance
from vclab.evaluation import judges, measures
from vclab.evaluation.distortion import mean_distortion, paired_frames, without_band_edge
from vclab.evaluation.words import count_errors, grid_errors
from vclab.experiments.trials import Trial
from vclab.speech.features import Features, analyse
from vclab.speech.files.media import load_recording, save_recording
from vclab.speech.pairing import Stretch
from vclab.speech.recording import Recording
from vclab.speech.settings import Analysis
from vclab.support.parallel import keep_usable
from vclab.support.types import Array

PRINT_SENTENCES = 12  # of the target's training speech, for its voice print
TOKENS = 2  # of each word, where speakers share only words


@dataclass(frozen=True, eq=False)
class Scorer:
    trial: Trial
    analysis: Analysis
    use_judges: bool

    def scores(
        self, sound: Recording, source: Utterance, target: Utterance | None
    ) -> dict[str, Any]:
        """`sound` says what `source` says. Without a target or word tokens, there is no MCD."""
        row: dict[str, Any] = {}
        if target or self.trial.word_tokens:
            heard = without_band_edge(analyse(replace(sound, words=source.words), self.analysis))
            # Words are paired by the clean source, so that all systems meet the same frames.
            guide = _analysed(source, self.analysis) if self.trial.word_tokens else heard
            wanted, frames = self.reference(guide, target)
            row["mcd_db"] = mean_distortion(heard, wanted, frames)
            row["pitch_error_cents"] = measures.f0_error_cents(heard, wanted, frames)
            row["voicing_errors_percent"] = 100 * measures.voicing_error(heard, wanted, frames)
        return row | self.judged(sound, source.text or (target.text if target else ""), source)

    def judged(self, sound: Recording, text: str, clean: Utterance) -> dict[str, Any]:
        """The judges' part. With no `text`, what the recogniser hears in `clean` stands in."""
        row: dict[str, Any] = {}
        if self.use_judges:
            row["similarity"] = self.similarity(sound)
            row["naturalness"] = judges.naturalness(_for_judges(sound))
        return row | self.word_errors(sound, text, clean)

    def similarity(self, sound: Recording) -> float:
        return float(judges.voice_print(_for_judges(sound)) @ self._target_print)

    def word_errors(self, sound: Recording, text: str, clean: Utterance) -> dict[str, Any]:
        row: dict[str, Any] = {}
        if self.trial.training.name.startswith("grid:"):
            errors, words = grid_errors(replace(sound, text=text))
        elif self.use_judges:
            row["heard"] = judges.transcribe(_for_judges(sound))
            row["transcript"] = "given" if text else "recognised"
            errors, words = count_errors(
                text or judges.transcribe(_for_judges(clean.load())), row["heard"]
            )
        else:
            return row
        return row | {
            "words": words,
            "word_errors_percent": 100 * errors / words if words else np.nan,
        }

    def reference(
        self, guide: Features, target: Utterance | None
    ) -> tuple[Features, measures.Alignment]:
        """The target's features, and the frames that DTW pairs with those of `guide`."""
        if not self.trial.word_tokens:
            assert target
            wanted = _analysed(target, self.analysis)
            return wanted, paired_frames(guide, wanted)
        wanted, tokens = self._tokens
        pairs = [
            Stretch(guide, wanted, guide.frames_of(word), frames).aligned()
            for word in guide.recording.words
            for frames in tokens.get(word.label, [])[:TOKENS]
        ]
        rows, columns = zip(*((one.source_frames, one.target_frames) for one in pairs), strict=True)
        return wanted, (np.concatenate(rows), np.concatenate(columns))

    @functools.cached_property
    def _tokens(self) -> tuple[Features, dict[str, list[Array]]]:
        """The target's spare sentences end to end, and the frames of each word in them."""
        said, start = [_analysed(one, self.analysis) for one in self.trial.word_tokens], 0
        tokens: dict[str, list[Array]] = {}
        for one in said:
            for word in one.recording.words:
                tokens.setdefault(word.label, []).append(start + one.frames_of(word))
            start += len(one)
        joined = said[0].with_envelope(np.vstack([one.envelope for one in said]))
        return joined.with_f0(np.concatenate([one.f0 for one in said])), tokens

    @functools.cached_property
    def _target_print(self) -> Array:
        said = self.trial.training.target_train[:PRINT_SENTENCES]
        prints = keep_usable(lambda one: _for_judges(one.load()), said, "Reading")
        mean = np.mean([judges.voice_print(samples) for samples in prints], axis=0)
        return mean / np.linalg.norm(mean)


def as_written(sound: Recording) -> Recording:
    """The sound after a trip through a WAV file."""
    with TemporaryDirectory() as folder:
        save_recording(sound, path := Path(folder) / "sound.wav")
        return replace(sound, samples=load_recording(path).samples, video=None)


def _for_judges(sound: Recording) -> Array:
    return sound.resampled(judges.RATE).samples


def _analysed(utterance: Utterance, analysis: Analysis) -> Features:
    return without_band_edge(analyse(utterance.load(), analysis))
