"""One system in one trial: train it, convert, and score. Lesson 14."""

import traceback
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from vclab.corpora.corpus import Utterance
from vclab.experiments.conditions import CLEAN, Condition
from vclab.experiments.entrants import TARGET, Entrant
from vclab.experiments.runner import Outcome
from vclab.experiments.scorer import Scorer, as_written
from vclab.speech.pairing import paired_indices
from vclab.speech.recording import Recording
from vclab.support.errors import VclabError
from vclab.support.notices import muted
from vclab.systems.model import Model
from vclab.systems.training import fit, read_speech, training_split


@dataclass(frozen=True)
class Heat:
    """A cell for the runner. Whatever goes wrong in it stops no other."""

    entrant: Entrant
    scorer: Scorer
    conditions: Sequence[Condition]
    seed: int
    place: Path  # of its sounds

    def __call__(self) -> Outcome:
        trial, label, outcome = self.scorer.trial, self.entrant.label, Outcome([])
        failed = f"Failed: {label} on {trial.training.name}"
        try:
            model = self._trained()
        except Exception as error:  # a user's class may raise anything
            return Outcome([], failures=[f"{failed}: {described(error)}"])
        for condition, (source, target) in product(self.conditions, trial.held_out):
            try:
                if label != TARGET:
                    sound = as_written(self._sound(model, source, condition))
                    scores = self.scorer.scores(sound, source, target)
                elif target:
                    sound = as_written(target.load())
                    scores = self.scorer.judged(sound, target.text or source.text, source)
                else:
                    continue
            except Exception as error:
                outcome.failures.append(f"{failed}, {source.path.stem}: {described(error)}")
                continue
            folder = self.place if condition.label == CLEAN else self.place / condition.label
            stem = (folder / source.path.stem).as_posix()
            row = {"system": label, "sentence": source.path.stem, "pair": trial.training.name}
            row |= {"condition": condition.label, "audio": f"audio/{stem}.wav"}
            outcome.rows.append(row | {name: np.asarray(x).item() for name, x in scores.items()})
            outcome.sounds[stem] = sound
        return outcome

    def _trained(self) -> Model | None:
        if (preset := self.entrant.preset) is None:
            return None
        speakers = training_split(self.scorer.trial.training, preset)
        return fit(preset, read_speech(preset, *speakers, self.entrant.lips))

    def _sound(self, model: Model | None, source: Utterance, condition: Condition) -> Recording:
        if files := self.entrant.files:
            if not (found := [files[j] for _, j in paired_indices([source], files)]):
                raise VclabError("its folder has no file of that name.")
            return min(found, key=lambda take: take.path.stem != source.path.stem).load()
        # The seed follows the sentence, so every system hears the same mixture.
        heard = condition.applied(
            source.load(), zlib.crc32(f"{self.seed} {source.path.stem!a}".encode())
        )
        with muted():  # about noise, which the condition has added
            return model.convert(heard).recording if model else heard


def described(error: Exception) -> str:
    """One line, with the place in the user's own code where that is not vclab's error."""
    if isinstance(error, VclabError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    where = f"in {place.name}, {Path(place.filename).name} line {place.lineno}"
    return f"{type(error).__name__}: {error} ({where})"
